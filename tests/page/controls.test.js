// Zooms, pans, searches and clicks in a page from `nvtx view`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { IS_FIREFOX } from "./browser.js";
import { WHITE, colorAt, doubleClick, place, reloadAt, show, text, tooltipAt } from "./look.js";
import { BLUE, GREEN, RED, TWO_CALLS } from "./two-calls.js";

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
  await doubleClick(page, await place(page, "left", 80));
  await page.locator("#shown", { hasText: "35.0 ms" }).waitFor();
  await page.keyboard.press("f");
  await page.locator("#shown", { hasText: "46.7 ms" }).waitFor();
});

test(
  "two fingers that spread to twice the distance halve the span",
  { skip: IS_FIREFOX },
  async (t) => {
    const page = await show(t, TWO_CALLS, { hasTouch: true });
    const screen = await page.context().newCDPSession(page);
    /** @param {number} distance */
    const fingers = (distance) => [500, 500 + distance].map((x, id) => ({ x, y: 400, id }));
    await screen.send("Input.dispatchTouchEvent", {
      type: "touchStart",
      touchPoints: fingers(100),
    });
    await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: fingers(200) });
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    assert.equal(await text(page, "#shown"), "51.0 ms");
  },
);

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
    /^first read call #1 End to end 45.0 ms Work 1 task, 1 thread Child calls 1 Longest wait 12.0 ms Critical path .* Last task chunk on left chunk task/,
  );
  assert.notEqual(await colorAt(page, arrowhead), WHITE);
  assert.equal(await colorAt(page, await place(page, "main", 30)), RED);
  assert.equal(await colorAt(page, await place(page, "right", 42)), GREEN);
  for (const lane of ["main", "left"])
    assert.notEqual(await colorAt(page, await place(page, lane, 90)), BLUE);

  await page.mouse.click(...(await place(page, "main", 30, 1)));
  assert.match(
    await text(page, "#selection"),
    /^prefetch call #2 End to end 24.0 ms Work 1 task, 1 thread/,
  );
  assert.notEqual(await colorAt(page, await place(page, "main", 30)), RED);
  await page.keyboard.press("Escape");
  assert.equal(await colorAt(page, await place(page, "left", 90)), BLUE);
});

test(
  "the theme follows the system until it is switched, and pixels are the screen's",
  { skip: IS_FIREFOX },
  async (t) => {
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
  },
);

test("Escape cancels a drag, and leaves the selection", async (t) => {
  const page = await show(t, TWO_CALLS);
  const point = await place(page, "left", 30);
  await page.mouse.click(...point);
  await page.keyboard.press("w");
  const ruler = await page.locator("#ruler").boundingBox();
  assert(ruler);
  for (const y of [ruler.y + 10, point[1]]) {
    await page.mouse.move(1000, y);
    await page.mouse.down();
    await page.mouse.move(500, y, { steps: 3 });
    await page.keyboard.press("Escape");
    await page.mouse.move(400, y);
    await page.mouse.up();
    assert.equal(await text(page, "#shown"), "68.0 ms");
    assert.equal(await colorAt(page, [point[0] + 100, point[1]]), RED);
    assert.match(await text(page, "#selection"), /chunk task Duration 31.0 ms/);
  }
});

test("keys alone select a range, follow its call and measure a gap", async (t) => {
  const page = await show(t, TWO_CALLS);
  /** @param {...string} keys */
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    return text(page, "#selection");
  };
  const ring = () =>
    page.locator("#lanes").evaluate((lanes) => getComputedStyle(lanes, "::after").borderTopWidth);
  for (let presses = 0; (await ring()) !== "2px"; presses++) {
    assert(presses < 20, "the lanes never get a ring");
    await page.keyboard.press("Tab");
  }
  assert.match(await press("Enter"), /first read range Duration 40.0 ms/);
  assert.match(await press("n"), /^first read call .* chunk task .* Thread left/);
  assert.match(await press("n", "n"), /^first read call .* chunk task .* Thread right/);
  assert.match(
    await press("ArrowUp", "m", "ArrowRight"),
    /^From chunk Gap 20.0 ms second read call/,
  );
  assert.match(await press("ArrowUp", "ArrowUp"), /^From chunk Gap 15.0 ms .* second read range/);
  assert.equal(await press("Escape"), "");
});

test("letter keys work on a layout that is not Latin", async (t) => {
  const page = await show(t, TWO_CALLS);
  await page.locator("body").dispatchEvent("keydown", { key: "ц", code: "KeyW" });
  assert.equal(await text(page, "#shown"), "68.0 ms");
});

test("a reload returns to the zoom, selection, search and table", async (t) => {
  const page = await show(t, TWO_CALLS);
  await page.fill("#query", "read");
  await page.getByRole("button", { name: "Calls" }).click();
  await page.getByRole("button", { name: "Start" }).click();
  await doubleClick(page, await place(page, "left", 80));
  const seen = async () => [
    await page.inputValue("#query"),
    ...(await Promise.all(
      ["#scale", "#selection", "#matches", "#panel"].map((part) => text(page, part)),
    )),
    await colorAt(page, await place(page, "main", 50)),
  ];
  const before = await seen();
  await reloadAt(page, /from=.*select=.*search=read&table=Calls&sort=Start/);
  assert.deepEqual(await seen(), before);
  assert.equal(await text(page, "#shown"), "35.0 ms");

  await page.evaluate(
    () => (location.hash = "from=x&to=1e999&select=99&follow=-3&table=<b>&top=z"),
  );
  await page.locator("#shown-of", { hasText: "whole trace" }).waitFor();
  assert.deepEqual([await text(page, "#selection"), await text(page, "#panel")], ["", ""]);
});
