// Loads the trace and starts the page.

import { totalsOf } from "./details.js";
import { byId } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { Page } from "./page.js";
import { listenToPointers } from "./pointer.js";
import { Search } from "./search.js";
import { readTrace } from "./trace.js";

try {
  const trace = await readTrace();
  byId("totals").textContent = totalsOf(trace);
  byId("hint-calls").hidden = trace.calls.index.length === 0;
  if (trace.items.count === 0) {
    byId("notice").textContent = "This trace has no ranges and no marks.";
  } else {
    const page = new Page(trace);
    listenToPointers(page);
    listenToKeys(page, new Search(page));
    byId("notice").hidden = true;
  }
} catch (error) {
  byId("notice").textContent =
    `This page cannot be shown: ${error instanceof Error ? error.message : error}.`;
} finally {
  document.body.setAttribute("aria-busy", "false");
}
