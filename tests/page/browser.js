// Opens pages in the headless Chromium that is on PATH, or that CHROMIUM names.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */

export function launch() {
  const folders = (process.env["PATH"] ?? "").split(delimiter);
  const executablePath =
    process.env["CHROMIUM"] ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
  if (!executablePath) throw new Error("there is no chromium on PATH; install it, or set CHROMIUM");
  const offline = [
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  return chromium.launch({ executablePath, args: ["--disable-gpu", ...offline] });
}

/**
 * Opens a page and waits until it has loaded. `problems` gathers what it logs, throws or requests.
 * @param {Browser} browser
 * @param {string} file
 * @param {BrowserContextOptions} options
 */
export async function open(browser, file, options = {}) {
  const page = await browser.newPage({
    viewport: { width: 1200, height: 700 },
    reducedMotion: "reduce",
    offline: true,
    ...options,
  });
  const url = pathToFileURL(file).href;
  /** @type {string[]} */
  const problems = [];
  page.on("console", (message) => problems.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => problems.push(`thrown: ${error.stack}`));
  page.on(
    "request",
    (request) => request.url() === url || problems.push(`request: ${request.url()}`),
  );
  await page.goto(url, { timeout: 120_000 });
  await page.waitForSelector("body[aria-busy=false]", { timeout: 120_000 });
  return { page, problems };
}

/** Waits until what was asked for has been drawn. @param {Page} page */
export function drawn(page) {
  return page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}
