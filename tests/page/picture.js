// Remakes docs/timeline.png, from the parallel_read example or from a given page.
// Usage: node picture.js [PAGE], with chromium and pngquant on PATH.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { drawn, launch, open } from "./browser.js";
import { scratch } from "./recording.js";

const WIDTH = 1040;
const root = fileURLToPath(new URL("../..", import.meta.url));

/** The file's name is relative, so that the page shows no path of this machine. */
function runExample() {
  writeFileSync(join(scratch, "data.bin"), Buffer.alloc(32 << 20, "timeline"));
  const cargo = ["run", "--release", "--manifest-path", join(root, "Cargo.toml")];
  const example = ["--example", "parallel_read", "--", "data.bin", "--html", "timeline.html"];
  execFileSync("cargo", [...cargo, ...example], { cwd: scratch, stdio: "inherit" });
  return join(scratch, "timeline.html");
}

const html = process.argv[2] ?? runExample();
const browser = await launch();
const { page } = await open(browser, html, {
  viewport: { width: WIDTH, height: 760 },
  deviceScaleFactor: 2,
});
const lastLane = await page.locator(".lane").last().boundingBox();
if (!lastLane) throw new Error("the page shows no lane");
const clip = { x: 0, y: 0, width: WIDTH, height: lastLane.y + lastLane.height };
await drawn(page);
const screenshot = await page.screenshot({ clip });
await browser.close();

const picture = execFileSync("pngquant", ["--strip", "-"], { input: screenshot });
if (picture.length > 150_000) throw new Error(`the picture is too large: ${picture.length} bytes`);
writeFileSync(join(root, "docs/timeline.png"), picture);
