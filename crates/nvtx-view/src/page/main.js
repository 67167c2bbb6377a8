// Loads the trace and starts the page.

import { keepAddress } from "page/address.js";
import { totalsOf } from "page/details.js";
import { byId } from "page/dom.js";
import { listenToKeys } from "page/keys.js";
import { Page } from "page/page.js";
import { Panel } from "page/panel.js";
import { listenToPointers } from "page/pointer.js";
import { pointOutSlowRank } from "page/ranks.js";
import { Scene } from "page/scene.js";
import { Search } from "page/search.js";
import { readTrace } from "page/trace.js";

try {
  const trace = await readTrace();
  byId("hint-calls").hidden = trace.calls.index.length === 0;
  if (trace.items.count === 0 && trace.counters.length === 0) {
    byId("notice").textContent = "This trace has no ranges and no marks.";
  } else {
    const scene = new Scene(trace);
    byId("totals").textContent = totalsOf(trace, scene.layout.bands);
    const page = new Page(scene);
    const [search, panel] = [new Search(scene), new Panel(scene)];
    listenToPointers(scene, page.overview);
    listenToKeys(scene, search, panel);
    pointOutSlowRank(scene);
    keepAddress({ scene, page, search, panel });
    byId("notice").hidden = true;
  }
} catch (error) {
  byId("notice").textContent =
    `This page cannot be shown: ${error instanceof Error ? error.message : error}.`;
} finally {
  document.body.setAttribute("aria-busy", "false");
}
