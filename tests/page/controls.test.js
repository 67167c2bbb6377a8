// Zooms, pans, searches and clicks in a page from `nvtx view`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MS, WHITE, colorAt, place, show, text, tooltipAt } from "./look.js";
import { Recording } from "./recording.js";

const [RED, GREEN, BLUE] = ["d34538", "395930", "6048c2"];

/** 100 ms: a red call with a task and a green child call, then a blue call. */
function twoCalls() {
  const recording = new Recording("two-calls");
  const [main, left, right] = ["main", "left", "right"].map((name, index) =>
    recording.thread(7, 7 + index, name),
  );
  /** @param {string} name @param {string} color */
  const named = (name, color) => ({ domain: "io", name, color: `0xFF${color}` });
  recording.range(main, [0, 40 * MS], named("first read", RED), () => {
    recording.call(main, 0, 1);
    const job = recording.submit(main, 2 * MS, 1);
    recording.task(left, job, [14 * MS, 45 * MS], {
      ...named("chunk", RED),
      payload: 4096,
      payload_type: "u64",
    });
    recording.range(main, [20 * MS, 38 * MS], named("prefetch", GREEN), () => {
      recording.call(main, 20 * MS, 2);
      recording.task(
        right,
        recording.submit(main, 21 * MS, 2),
        [25 * MS, 44 * MS],
        named("chunk", GREEN),
      );
    });
  });
  recording.range(main, [60 * MS, 100 * MS], named("second read", BLUE), () => {
    recording.call(main, 60 * MS, 3);
    recording.task(
      left,
      recording.submit(main, 61 * MS, 3),
      [65 * MS, 95 * MS],
      named("chunk", BLUE),
    );
  });
  return recording.view();
}
const TWO_CALLS = twoCalls();

test("ranges lie in their threads' lanes, in their colours", async (t) => {
  const page = await show(t, TWO_CALLS);
  assert.equal(await text(page, "#totals"), "6 ranges · 3 calls · 3 threads");
  assert.equal(await text(page, "#gutter"), "main 7 left 8 right 9");
  assert.equal(await text(page, "#faults"), "");
  assert.equal(await colorAt(page, await place(page, "main", 30)), RED);
  assert.equal(await colorAt(page, await place(page, "main", 36, 1)), GREEN);
  assert.equal(await colorAt(page, await place(page, "left", 90)), BLUE);
  assert.equal(await colorAt(page, await place(page, "left", 55)), WHITE);
  assert.equal(
    await tooltipAt(page, await place(page, "left", 30)),
    "chunk task Duration 31.0 ms Queue wait 12.0 ms Payload 4096 Start 14.000 000 ms Domain io Thread left Call first read #1",
  );
  assert.equal(await tooltipAt(page, await place(page, "left", 55)), "");
});

test("keys, buttons and the wheel zoom around the pointer", async (t) => {
  const page = await show(t, TWO_CALLS);
  assert.equal(await text(page, "#scale"), "100 ms whole trace");
  const point = await place(page, "right", 42);
  await page.mouse.move(...point);
  await page.keyboard.press("w");
  assert.equal(await text(page, "#scale"), "68.0 ms of 100 ms");
  await page.keyboard.down("Control");
  for (let notch = 0; notch < 5; notch++) await page.mouse.wheel(0, -120);
  await page.keyboard.up("Control");
  assert.equal(await text(page, "#shown"), "15.2 ms");
  assert.match(await text(page, "#tooltip"), /^chunk task Duration 19.0 ms/);
  await page.click("#zoom-out");
  assert.equal(await text(page, "#shown"), "30.3 ms");
  await page.keyboard.press("0");
  assert.equal(await text(page, "#shown-of"), "whole trace");
});

test("a drag on the ruler zooms to that span, and one on the lanes pans", async (t) => {
  const page = await show(t, TWO_CALLS);
  const [[from], [to], [, y]] = [
    await place(page, "main", 0),
    await place(page, "main", 51),
    await place(page, "main", 0),
  ];
  const ruler = await page.locator("#ruler").boundingBox();
  assert(ruler);
  /** @param {number} start @param {number} end @param {number} height */
  const drag = async (start, end, height) => {
    await page.mouse.move(start, height);
    await page.mouse.down();
    await page.mouse.move(end, height, { steps: 4 });
    await page.mouse.up();
  };
  await drag(from, to, ruler.y + 10);
  assert.equal(await text(page, "#shown"), "51.0 ms");
  assert.equal(await tooltipAt(page, [1150, y]), "");
  await drag(1000, 400, y);
  assert.equal(await text(page, "#selection"), "");
  assert.match(await tooltipAt(page, [1150, y]), /^second read/);
  for (let press = 0; press < 5; press++) await page.keyboard.press("ArrowLeft");
  assert.match(await tooltipAt(page, [600, y]), /^first read/);
});

test("a double click glides to a range, and F to the whole of its call", async (t) => {
  const page = await show(t, TWO_CALLS, { reducedMotion: "no-preference" });
  await page.mouse.dblclick(...(await place(page, "left", 80)));
  await page.locator("#shown", { hasText: "35.0 ms" }).waitFor();
  await page.keyboard.press("f");
  await page.locator("#shown", { hasText: "46.7 ms" }).waitFor();
});

test("two fingers that spread to twice the distance halve the span", async (t) => {
  const page = await show(t, TWO_CALLS, { hasTouch: true });
  const screen = await page.context().newCDPSession(page);
  /** @param {number} distance */
  const fingers = (distance) => [500, 500 + distance].map((x, id) => ({ x, y: 400, id }));
  await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: fingers(100) });
  await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(200) });
  await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  assert.equal(await text(page, "#shown"), "51.0 ms");
});

test("a lane folds by its name, and unfolds where its rows were", async (t) => {
  const page = await show(t, TWO_CALLS);
  const nested = await place(page, "main", 36, 1);
  await page.getByRole("button", { name: "main" }).click();
  assert.equal(await colorAt(page, nested), WHITE);
  await page.mouse.click(...nested);
  assert.equal(await colorAt(page, nested), GREEN);
});

test("a search counts, lights and steps through its matches", async (t) => {
  const page = await show(t, TWO_CALLS);
  await page.keyboard.press("/");
  await page.keyboard.type("CHUNK");
  assert.equal(await text(page, "#matches"), "3 found");
  assert.equal(await colorAt(page, await place(page, "left", 40)), RED);
  assert.notEqual(await colorAt(page, await place(page, "main", 30)), RED);
  await page.keyboard.press("Enter");
  await page.click("#next");
  assert.equal(await text(page, "#matches"), "2 of 3");
  assert.match(await text(page, "#selection"), /Thread right/);
  await page.click("#previous", { clickCount: 2 });
  assert.equal(await text(page, "#matches"), "3 of 3");
  await page.fill("#query", "(.*");
  assert.equal(await text(page, "#matches"), "0 found");
  await page.keyboard.press("Escape");
  assert.equal(await colorAt(page, await place(page, "main", 30)), RED);
});

test("a click on a task lights its call's work and its child's, and dims the rest", async (t) => {
  const page = await show(t, TWO_CALLS);
  const [x, y] = await place(page, "left", 14);
  const arrowhead = /** @type {[number, number]} */ ([x - 5, y + 7]);
  assert.equal(await colorAt(page, arrowhead), WHITE);
  await page.mouse.click(...(await place(page, "left", 30)));
  assert.match(
    await text(page, "#selection"),
    /^first read call #1 End to end 45.0 ms Work 2 tasks, 3 threads Child calls 1 Median wait 8.00 ms Longest wait 12.0 ms chunk task/,
  );
  assert.notEqual(await colorAt(page, arrowhead), WHITE);
  assert.equal(await colorAt(page, await place(page, "main", 30)), RED);
  assert.equal(await colorAt(page, await place(page, "right", 42)), GREEN);
  for (const lane of ["main", "left"])
    assert.notEqual(await colorAt(page, await place(page, lane, 90)), BLUE);

  await page.mouse.click(...(await place(page, "main", 30, 1)));
  assert.match(
    await text(page, "#selection"),
    /^prefetch call #2 End to end 24.0 ms Work 1 task, 2 threads/,
  );
  assert.notEqual(await colorAt(page, await place(page, "main", 30)), RED);
  await page.keyboard.press("Escape");
  assert.equal(await colorAt(page, await place(page, "left", 90)), BLUE);
});

test("the theme follows the system until it is switched, and pixels are the screen's", async (t) => {
  const page = await show(t, TWO_CALLS, { colorScheme: "dark", deviceScaleFactor: 2 });
  const empty = await place(page, "left", 55);
  assert.equal(await colorAt(page, empty), "14171c");
  await page.click("#theme");
  assert.equal(await colorAt(page, empty), WHITE);
  const canvas = page.locator("#lanes canvas");
  assert.equal(
    await canvas.evaluate((/** @type {HTMLCanvasElement} */ it) => it.width / it.clientWidth),
    2,
  );
});
