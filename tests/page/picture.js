// Remakes docs/timeline.png, from the parallel_read example or from a given page.
// Usage: node picture.js [PAGE], with chromium and pngquant on PATH.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { drawn, launch, open } from "./browser.js";
import { scratch } from "./recording.js";

const [WIDTH, HEIGHT] = [1040, 900];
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
  viewport: { width: WIDTH, height: HEIGHT },
  deviceScaleFactor: 2,
});
await page.getByRole("button", { name: "Calls" }).click();
await drawn(page);
const [last, lanes] = [
  await page.locator(".lane").last().boundingBox(),
  await page.locator("#lanes").boundingBox(),
];
if (!last || !lanes) throw new Error("the page shows no lane");
const spare = lanes.y + lanes.height - last.y - last.height;
await page.setViewportSize({ width: WIDTH, height: Math.ceil(HEIGHT - spare) });
await drawn(page);
const screenshot = await page.screenshot();
await browser.close();

const picture = execFileSync("pngquant", ["--strip", "-"], { input: screenshot });
if (picture.length > 150_000) throw new Error(`the picture is too large: ${picture.length} bytes`);
writeFileSync(join(root, "docs/timeline.png"), picture);
