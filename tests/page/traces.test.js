// Pages from `nvtx view` for traces that are odd, large or empty.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { MS, WHITE, colorAt, place, show, text, tooltipAt } from "./look.js";
import { Recording, addParallelReads, scratch } from "./recording.js";

const HOSTILE = "</script><script>document.title='run'</script><img src=x onerror=alert(1)><!--";

test("markup in any name stays text", async (t) => {
  const recording = new Recording("hostile");
  const thread = recording.thread(1, 1, HOSTILE);
  recording.add(thread, 0, "name_category", { domain: HOSTILE, category: 1, name: HOSTILE });
  recording.range(thread, [0, 100 * MS], { name: HOSTILE, domain: HOSTILE, category: 1 });
  const page = await show(t, recording.view("--title", `</title></h1>${HOSTILE}`));

  await page.mouse.click(...(await place(page, "script", 50)));
  assert.equal((await text(page, "#selection")).split(HOSTILE).length - 1, 4);
  assert.equal(await page.title(), `</title></h1>${HOSTILE}`);
  await page.fill("#query", "</script><script>");
  assert.equal(await text(page, "#matches"), "1 found");
  await page.getByRole("button", { name: "Names" }).click();
  assert.equal((await text(page, "#panel")).split(HOSTILE).length - 1, 2);
  assert.equal(await page.locator("img, body script").count(), 0);
});

test("a range's fields are among its details, as text", async (t) => {
  const recording = new Recording("fields");
  const fields = { cached: false, path: "a\tb", empty: "", [HOSTILE]: HOSTILE };
  recording.range(recording.thread(1, 1, "main"), [0, 100 * MS], { name: "read", fields });
  const page = await show(t, recording.view());

  const details = await tooltipAt(page, await place(page, "main", 50));
  assert.ok(
    details.includes(`cached false path a\\tb empty "" ${HOSTILE} ${HOSTILE} Start`),
    details,
  );
});

test("start/end ranges, marks, unclosed ranges and processes are shown as such", async (t) => {
  const recording = new Recording("kinds");
  const [server, client] = [recording.thread(1, 1, "server"), recording.thread(2, 2, "client")];
  recording.add(server, 0, "start", { id: 1, domain: "http", name: "request" });
  recording.add(server, 10 * MS, "start", { id: 2, domain: "http", name: "stuck" });
  recording.add(server, 20 * MS, "mark", { name: "ready", payload: -0.5, payload_type: "f64" });
  recording.add(server, 100 * MS, "end", { id: 1 });
  recording.add(client, 0, "pop");
  recording.range(client, [50 * MS, 50 * MS], { name: "instant" });
  const page = await show(t, recording.view());

  assert.equal(await text(page, "#faults"), "1 unclosed range, 1 unmatched pop");
  assert.equal(
    await text(page, "#gutter"),
    "process 1 1 thread http start/end server 1 process 2 1 thread client 2",
  );
  assert.match(
    await tooltipAt(page, await place(page, "http", 50, 1)),
    /^stuck start\/end range Duration unclosed after 90.0 ms .* Process process 1 Thread server$/,
  );
  assert.match(
    await tooltipAt(page, await place(page, "server", 20)),
    /^ready mark Payload -0.5 Time 20.000 000 ms/,
  );
  assert.match(
    await tooltipAt(page, await place(page, "client", 50)),
    /^instant range Duration 0 ns/,
  );
  await page.getByRole("button", { name: "process 1" }).click();
  assert.equal(await text(page, "#gutter"), "process 1 1 thread process 2 1 thread client 2");
});

test("nanoseconds are exact a day into a trace", async (t) => {
  const recording = new Recording("long");
  const thread = recording.thread(1, 1, "main");
  recording.range(thread, [0, 5], { name: "dawn" });
  recording.range(thread, [86_400e9 + 1, 86_400e9 + 8], { name: "dusk" });
  const page = await show(t, recording.view());

  await page.fill("#query", "dusk");
  await page.keyboard.press("Enter");
  assert.match(await text(page, "#selection"), /Duration 7 ns Start 24:00:00.000 000 001 /);
  assert.equal(await text(page, "#shown-of"), "of 24 h 0 min");
});

test("a search reaches the last of 10,000 threads, and the bottom of 100,000 levels", async (t) => {
  const recording = new Recording("wide-and-deep");
  const deep = recording.thread(1, 1, "deep");
  for (let level = 1; level <= 100_000; level++) {
    recording.add(deep, level, "push", { name: `level ${level}.` });
    recording.call(deep, level, level);
  }
  for (let level = 1; level <= 100_000; level++) recording.add(deep, 200_000 + level, "pop");
  for (let tid = 2; tid <= 10_001; tid++)
    recording.range({ pid: 1, tid }, [tid, 300_000], { name: `job ${tid}.` });
  const page = await show(t, recording.view());

  await page.mouse.click(...(await place(page, "deep", 50)));
  assert.match(await text(page, "#selection"), /Child calls 99,999/);
  await page.fill("#query", "job 10001.");
  await page.keyboard.press("Enter");
  assert.match(await text(page, "#gutter"), /thread 10001$/);
  await page.fill("#query", "level 100000.");
  await page.keyboard.press("Enter");
  assert.match(await text(page, "#gutter"), /^deep 1 thread 2 /);
  assert.match(await text(page, "#selection"), /^level 100000. range Duration 100 µs/);
});

test("ranges far thinner than a pixel are drawn, and can be found", async (t) => {
  const recording = new Recording("dense");
  addParallelReads(recording, { pid: 1, calls: 4_000, workers: 4 });
  const page = await show(t, recording.view());

  for (const millis of [1, 33, 99])
    assert.notEqual(await colorAt(page, await place(page, "worker-3", millis, 2)), WHITE);
  await page.fill("#query", "checksum");
  await page.keyboard.press("Shift+Enter");
  assert.equal(await text(page, "#matches"), "16,000 of 16,000");
  assert.equal(await text(page, "#shown"), "336 µs");
});

test("an empty trace says so", async (t) => {
  const page = await show(t, new Recording("empty").view());
  assert.equal(await text(page, "#notice"), "This trace has no ranges and no marks.");
});

test("a page that was cut off says so", async (t) => {
  const cut = join(scratch, "cut.html");
  writeFileSync(cut, readFileSync(new Recording("whole").view()).subarray(0, -300));
  const page = await show(t, cut);

  assert.equal(await text(page, "#notice"), "This page cannot be shown: the file is cut off.");
});
