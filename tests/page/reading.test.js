// Whether what a page shows can be found and read.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MS, WHITE, colorAt, place, show, text, tooltipAt } from "./look.js";
import { Recording } from "./recording.js";

test("narrow lanes' names keep what differs, and can be widened", async (t) => {
  const recording = new Recording("names");
  const names = [
    "tokio-runtime-worker",
    "tokio-runtime-worker",
    "kvikio-io-pool-thread-10",
    "kvikio-io-pool-thread-11",
  ];
  names.forEach((name, at) =>
    recording.range(recording.thread(1, 101 + at, name), [0, MS], { name: "a" }),
  );
  const page = await show(t, recording.view(), { viewport: { width: 800, height: 500 } });

  assert.match(await text(page, "#gutter"), /^tok\S*… 101 tok\S*… 102 kvi\S*…10 kvi\S*…11$/);
  const spans = page.locator(".lane > span");
  assert(
    await spans.evaluateAll((all) => all.every((span) => span.scrollWidth <= span.clientWidth)),
  );
  const splitter = await page.locator("#splitter").boundingBox();
  assert(splitter);
  await page.mouse.move(splitter.x + 2, 300);
  await page.mouse.down();
  await page.mouse.move(300, 300, { steps: 2 });
  await page.mouse.up();
  assert.equal(
    await text(page, "#gutter"),
    names.map((name, at) => `${name} ${101 + at}`).join(" "),
  );
});

test("a click on a lit match selects it, and a new search starts from its first", async (t) => {
  const recording = new Recording("needles");
  const thread = recording.thread(1, 1, "main");
  for (let step = 0; step < 10_000; step++) {
    const name = { 2000: "needle", 3000: "pin", 8000: "needle", 9000: "pin" }[step] ?? "hay";
    recording.range(thread, [step * 1e4, (step + 1) * 1e4], { name });
  }
  const page = await show(t, recording.view());

  await page.fill("#query", "needle");
  const [x, y] = await place(page, "main", 80);
  await page.mouse.click(x + 1, y);
  assert.match(await text(page, "#selection"), /^needle range/);
  assert.equal(await text(page, "#matches"), "2 of 2");
  await page.keyboard.press("f");
  await page.fill("#query", "pin");
  await page.keyboard.press("Enter");
  assert.equal(await text(page, "#matches"), "1 of 2");
});

test("the footer does not cover the bar that was clicked", async (t) => {
  const recording = new Recording("tall");
  for (let tid = 1; tid <= 40; tid++)
    recording.range({ pid: 1, tid }, [0, 100 * MS], {
      name: `job ${tid}`,
      color: `0xFF00${tid + 10}00`,
    });
  const page = await show(t, recording.view());

  const lanes = await page.locator("#lanes").boundingBox();
  assert(lanes);
  const lowest = await page.locator(".lane").nth(-2).boundingBox();
  assert(lowest);
  await page.mouse.click(600, lowest.y + 12);
  const tid = Number(/^job (\d+)/.exec(await text(page, "#selection"))?.[1]);
  const [point, now] = [
    await place(page, `thread ${tid} `, 50),
    await page.locator("#lanes").boundingBox(),
  ];
  assert(now && now.height < lanes.height && point[1] + 15 <= now.y + now.height);
  assert.equal(await colorAt(page, point), `00${tid + 10}00`);
});

test("a dark colour stands out from the dark theme's paper", async (t) => {
  const recording = new Recording("blue");
  recording.range(recording.thread(1, 1, "main"), [0, 100 * MS], {
    name: "a",
    color: "0xFF0000FF",
  });
  const page = await show(t, recording.view());

  const point = await place(page, "main", 50);
  assert.equal(await colorAt(page, point), "0000ff");
  await page.click("#theme");
  /** @param {string} color as WCAG has it, with its 0.05 */
  const brightness = (color) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => {
      const channel = parseInt(color.slice(2 * at, 2 * at + 2), 16) / 255;
      return sum + weight * ((channel + 0.055) / 1.055) ** 2.4;
    }, 0.05);
  assert(brightness(await colorAt(page, point)) / brightness("14171c") >= 3);
});

test("a duration follows a label with emoji as closely as any other", async (t) => {
  const recording = new Recording("emoji");
  const name = "👨‍👩‍👧‍👦🇩🇪 load";
  recording.range(recording.thread(1, 1, "main"), [0, 100 * MS], { name });
  const page = await show(t, recording.view());

  const gap = await page.evaluate(async () => {
    const { prototype } = CanvasRenderingContext2D;
    const { fillText } = prototype;
    /** @type {[string, number, number][]} */
    const drawn = [];
    prototype.fillText = function (label, x, y) {
      drawn.push([label, x, this.measureText(label).width]);
      fillText.call(this, label, x, y);
    };
    document.getElementById("theme")?.click();
    const at = drawn.findIndex(([label]) => label.endsWith("load"));
    return drawn[at + 1][1] - drawn[at][1] - drawn[at][2];
  });
  assert(Math.abs(gap - 7) < 2, String(gap));
});

test("a range has its source and CPU time, and only a first poll has a wait", async (t) => {
  const recording = new Recording("polls");
  const thread = recording.thread(1, 1, "main");
  recording.add(thread, 0, "cpu", { cpu: 0, preempted: 0 });
  const future = 2 ** 32 + 2 ** 30 + 1;
  recording.link(thread, 0, "submit", future);
  recording.add(thread, 10 * MS, "cpu", { cpu: 10 * MS, preempted: 0 });
  recording.task(
    thread,
    future,
    [10 * MS, 40 * MS],
    { name: "poll", file: "src/a.rs", line: 7 },
    () => recording.add(thread, 40 * MS, "cpu", { cpu: 20 * MS, preempted: 5 * MS }),
  );
  recording.task(thread, future, [60 * MS, 100 * MS], { name: "poll" });
  const page = await show(t, recording.view());

  assert.match(
    await tooltipAt(page, await place(page, "main", 20)),
    /^poll task Duration 30.0 ms On a CPU 10.0 ms Waiting 20.0 ms, 5.00 ms of it for a core Queue wait 10.0 ms .* Source src\/a.rs:7 /,
  );
  assert.match(
    await tooltipAt(page, await place(page, "main", 80)),
    /^poll later poll of a task Duration 40.0 ms Start/,
  );
});

test("a search by field compares values", async (t) => {
  const recording = new Recording("where");
  const thread = recording.thread(1, 1, "main");
  [9, 10, 4096].forEach((size, at) => {
    const fields = { size, cached: size < 10, path: `a ${at}` };
    recording.range(thread, [at, at + 1], {
      name: "read",
      fields,
      payload: at,
      payload_type: "u64",
    });
  });
  recording.range(thread, [5, 6], { name: "add, op = 1" });
  const page = await show(t, recording.view());

  const found = {
    "size>=10": 2,
    "cached = false": 2,
    "path != 'a 1'": 2,
    "payload < 1": 1,
    "size = 4.096e3": 1,
    "op = 1": 1,
  };
  for (const [query, count] of Object.entries(found)) {
    await page.fill("#query", query);
    assert.equal(await text(page, "#matches"), `${count} found`, query);
  }
});

test("a counter is a plot that loses no peak", async (t) => {
  const recording = new Recording("counter");
  const thread = recording.thread(1, 1, "main");
  recording.range(thread, [0, 100 * MS], { name: "run" });
  for (let step = 0; step <= 20_000; step++) {
    const value = step === 10_001 ? 100 : 2;
    recording.add(thread, 2_500 * step, "sample", { name: "queued", unit: "jobs", value });
  }
  const page = await show(t, recording.view());

  assert.equal(await text(page, "#gutter"), "main 1 queued counter");
  const [x, y] = await place(page, "queued", 25);
  const column = await Promise.all(
    [-1, 0, 1].map((step) => colorAt(page, [Math.floor(x) + step, y])),
  );
  assert(column.includes("2563d9"), column.join());
  assert.equal(await colorAt(page, await place(page, "queued", 75)), WHITE);
  assert.match(
    await tooltipAt(page, await place(page, "queued", 75)),
    /^queued counter Value 2 jobs Since 50.000 000 ms/,
  );
});

test("a site has one colour, and the first few sites share none", async (t) => {
  const recording = new Recording("colours");
  const thread = recording.thread(1, 1, "main");
  const names = ["step#1", "step#2", "load", "forward", "backward", "a", "b", "c", "d", "e"];
  names.forEach((name, at) =>
    recording.range(thread, [at * 10 * MS, (at + 1) * 10 * MS], { name }),
  );
  const page = await show(t, recording.view());

  const colors = [];
  for (const at of names.keys()) {
    const [x, y] = await place(page, "main", at * 10 + 9);
    colors.push(await colorAt(page, [x, y - 2]));
  }
  assert.equal(colors[0], colors[1]);
  assert.equal(new Set(colors).size, names.length - 1);
});
