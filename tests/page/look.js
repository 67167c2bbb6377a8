// What the tests look at: only what a person can see.

import assert from "node:assert/strict";
import { after } from "node:test";
import { IS_FIREFOX, drawn, launch, loaded, open } from "./browser.js";
/** @import { TestContext } from "node:test" */
/** @import { BrowserContextOptions, Page } from "playwright-core" */

export const MS = 1e6;
export const WHITE = "ffffff";

const browser = await launch();
after(() => browser.close());

/**
 * Opens a page for one test, which then fails if the page logs, throws or requests anything.
 * @param {TestContext} test
 * @param {string} file
 * @param {BrowserContextOptions} [options]
 */
export async function show(test, file, options) {
  const { page, problems } = await open(browser, file, options);
  test.after(async () => {
    await drawn(page);
    await page.close();
    assert.deepEqual(problems, []);
  });
  return page;
}

/**
 * Where a time is in a lane's row, while all of a 100 ms trace is in view.
 * @param {Page} page
 * @param {string} lane
 * @param {number} millis
 * @returns {Promise<[number, number]>}
 */
export async function place(page, lane, millis, row = 0) {
  const lanes = await page.locator("#lanes").boundingBox();
  const name = await page.locator(`.lane[aria-label*="${lane}"]`).boundingBox();
  assert(lanes && name);
  return [lanes.x + ((millis + 1) / 102) * lanes.width, name.y + 8 + 24 * row];
}

/** @param {Page} page @param {[number, number]} point */
export async function colorAt(page, point) {
  await drawn(page);
  return page
    .locator("#lanes canvas")
    .evaluate((/** @type {HTMLCanvasElement} */ canvas, [x, y]) => {
      const box = canvas.getBoundingClientRect();
      const copy = new OffscreenCanvas(1, 1).getContext("2d");
      copy?.drawImage(
        canvas,
        Math.round((box.x - x) * devicePixelRatio),
        Math.round((box.y - y) * devicePixelRatio),
      );
      const [red, green, blue] = copy?.getImageData(0, 0, 1, 1).data ?? [];
      return ((red << 16) | (green << 8) | blue).toString(16).padStart(6, "0");
    }, point);
}

/** @param {Page} page @param {string} selector */
export async function text(page, selector) {
  await drawn(page);
  return (await page.locator(selector).isVisible())
    ? (await page.innerText(selector)).replace(/\s+/g, " ")
    : "";
}

/**
 * The open table's rows, with durations and times as their exact nanoseconds.
 * @param {Page} page
 * @returns {Promise<Record<string, string>[]>}
 */
export async function rowsOf(page) {
  return page.locator("#panel").evaluate((panel) => {
    const titles = Array.from(panel.querySelectorAll("th"), (head) => head.textContent);
    return Array.from(panel.querySelectorAll("tbody tr"), (row) => {
      const cells = Array.from(row.querySelectorAll("td"), (cell) =>
        cell.className === "text" ? cell.title : cell.title.replace(/ ns$/, ""),
      );
      return Object.fromEntries(cells.map((cell, at) => [titles[at], cell]));
    });
  });
}

/**
 * Waits until the address has caught up, and loads it afresh.
 * @param {Page} page
 * @param {RegExp} address
 */
export async function reloadAt(page, address) {
  await page.waitForFunction((source) => new RegExp(source).test(location.hash), address.source);
  await page.reload();
  await loaded(page);
}

/**
 * Firefox's driver makes two single clicks of it.
 * @param {Page} page
 * @param {[number, number]} point
 */
export async function doubleClick(page, point) {
  await page.mouse.dblclick(...point);
  if (IS_FIREFOX) await page.locator("#lanes").dispatchEvent("dblclick");
}

/** @param {Page} page @param {[number, number]} point */
export async function tooltipAt(page, point) {
  await page.mouse.move(...point);
  return text(page, "#tooltip");
}
