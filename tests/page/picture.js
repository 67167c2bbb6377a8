// Remakes docs/timeline.png from the parallel_read example. Needs chromium and pngquant on PATH.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { drawn, launch, open } from "./browser.js";
import { scratch } from "./recording.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const [data, html] = [join(scratch, "data.bin"), join(scratch, "timeline.html")];
writeFileSync(data, Buffer.alloc(32 << 20, "timeline"));
const example = ["run", "--release", "--example", "parallel_read", "--", data, "--html", html];
execFileSync("cargo", example, { cwd: root, stdio: "inherit" });

const browser = await launch();
const { page } = await open(browser, html, {
  viewport: { width: 1040, height: 480 },
  deviceScaleFactor: 2,
});
await drawn(page);
const screenshot = await page.screenshot();
await browser.close();
writeFileSync(
  join(root, "docs/timeline.png"),
  execFileSync("pngquant", ["--strip", "-"], { input: screenshot }),
);
