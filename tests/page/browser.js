// Opens pages in a headless browser on PATH: Chromium, or Firefox if NVTX_TEST_BROWSER says so.
// playwright-core stays at 1.58, since later ones send Firefox 153 a command that it lacks.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";
/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */

export const IS_FIREFOX = process.env["NVTX_TEST_BROWSER"] === "firefox";

/** @param {...string} names */
function program(...names) {
  const folders = (process.env["PATH"] ?? "").split(delimiter);
  const found = folders
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);
  if (!found) throw new Error(`there is no ${names[0]} on PATH`);
  return found;
}

export function launch() {
  if (IS_FIREFOX) {
    const executablePath = program("firefox", "firefox-esr");
    const firefoxUserPrefs = { "ui.prefersReducedMotion": 1, "ui.systemUsesDarkTheme": 0 };
    return firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs });
  }
  const offline = [
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  const executablePath = process.env["CHROMIUM"] ?? program("chromium");
  return chromium.launch({ executablePath, args: ["--disable-gpu", ...offline] });
}

/** Firefox cannot emulate these for one page. */
const NO_EMULATION = { reducedMotion: null, colorScheme: null, forcedColors: null, contrast: null };

/** @param {Page} page */
export function loaded(page) {
  return page.waitForSelector("body[aria-busy=false]", { timeout: 120_000 });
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
    ...(IS_FIREFOX ? NO_EMULATION : {}),
  });
  const url = pathToFileURL(file).href;
  /** @type {string[]} */
  const problems = [];
  page.on("console", (message) => problems.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => problems.push(`thrown: ${error.stack}`));
  page.on(
    "request",
    (request) =>
      request.url().startsWith(url) ||
      request.url().startsWith("data:") ||
      problems.push(`request: ${request.url()}`),
  );
  await page.goto(url, { timeout: 120_000 });
  await loaded(page);
  return { page, problems };
}

/** Waits until what was asked for has been drawn. @param {Page} page */
export function drawn(page) {
  return page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}
