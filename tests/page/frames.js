// Measures how a large page loads, draws, searches and selects.
// Usage: node frames.js [RANGES [PIXEL_RATIO]]

import { statSync } from "node:fs";
import { drawn, launch, open } from "./browser.js";
import { Recording, addParallelReads } from "./recording.js";

const WORKERS = 8;
const FRAMES = 240;
const [ranges = 1e6, deviceScaleFactor = 1] = process.argv.slice(2).map(Number);

/**
 * Runs in the page. Zooms in and out again by a step each frame, and returns the frames' times.
 * @param {number} frames
 */
async function zoomInAndOut(frames) {
  const times = [];
  for (let frame = 0, last = await new Promise(requestAnimationFrame); frame < frames; frame++) {
    const wheel = {
      deltaY: frame < frames / 2 ? -7 : 7,
      ctrlKey: true,
      clientX: 900,
      clientY: 400,
      bubbles: true,
    };
    document.getElementById("lanes")?.dispatchEvent(new WheelEvent("wheel", wheel));
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  return times.sort((a, b) => a - b);
}

/**
 * @template T
 * @param {string} what
 * @param {() => Promise<T>} action
 */
async function timed(what, action) {
  const began = performance.now();
  const result = await action();
  console.log(`${what}: ${(performance.now() - began).toFixed(0)} ms`);
  return result;
}

const recording = new Recording("large");
addParallelReads(recording, {
  pid: 1,
  calls: Math.ceil(ranges / (1 + 4 * WORKERS)),
  workers: WORKERS,
});
const file = recording.view();
console.log(`size: ${(statSync(file).size / ranges).toFixed(1)} bytes a range`);

const browser = await launch();
const viewport = { width: 1600, height: 900 };
const { page, problems } = await open(browser, file, { viewport, deviceScaleFactor });
// By the page's own clock, which leaves out the making of a window.
await drawn(page);
console.log(`load: ${(await page.evaluate(() => performance.now())).toFixed(0)} ms`);

/** @param {string} what */
async function reportFrames(what) {
  const times = await page.evaluate(zoomInAndOut, FRAMES);
  const [median, high] = [0.5, 0.95].map((share) => times[Math.floor(share * FRAMES)].toFixed(1));
  console.log(`${what}: median ${median} ms, 95th percentile ${high} ms`);
}

await reportFrames("frames");
await timed("first table", () => page.keyboard.press("t").then(() => drawn(page)));
await page.check("#in-view");
for (const zoom of ["w", "w", "0"]) {
  const before = await page.innerText("#flags");
  await timed("table for a window", async () => {
    await page.keyboard.press(zoom);
    await page.waitForFunction(
      (old) => document.getElementById("flags")?.textContent !== old,
      before,
    );
  });
}
await page.keyboard.press("t");
await timed("select", () => page.mouse.click(900, 115).then(() => drawn(page)));
await timed("search", () => page.fill("#query", "read").then(() => drawn(page)));
await reportFrames("frames with matches lit");
await browser.close();
if (problems.length > 0) throw new Error(problems.join("\n"));
