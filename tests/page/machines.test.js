// GPUs, ranks and critical paths.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { MS, WHITE, colorAt, place, rowsOf, show, text, tooltipAt } from "./look.js";
import { Recording, nvtx, report, scratch } from "./recording.js";
import { TWO_CALLS } from "./two-calls.js";

/** As PyTorch's profiler writes it: 100 ms in which two ranges launch three kernels. */
function launches() {
  /** @param {string} cat @param {string} name @param {number} from @param {number} to @param {object} more */
  const span = (cat, name, from, to, more = {}) => ({
    ph: "X",
    cat,
    name,
    pid: 5,
    tid: 5,
    ts: from * 1000,
    dur: (to - from) * 1000,
    ...more,
  });
  /** @param {number} correlation @param {number} at @param {string} name @param {number} from @param {number} to */
  const kernel = (correlation, at, name, from, to) => [
    span("cuda_runtime", "cudaLaunchKernel", at, at + 1, { args: { correlation } }),
    span("kernel", name, from, to, { pid: 0, tid: 7, args: { correlation, device: 0, stream: 7 } }),
  ];
  const traceEvents = [
    span("user_annotation", "forward", 0, 20),
    ...kernel(1, 2, "void at::gemm<float>(float*)", 30, 50),
    ...kernel(2, 6, "relu", 55, 60),
    span("user_annotation", "backward", 25, 100),
    ...kernel(3, 26, "void at::gemm<float>(float*)", 65, 95),
  ];
  const file = join(scratch, "launches.json");
  writeFileSync(file, JSON.stringify({ traceEvents }));
  nvtx("view", file);
  return file;
}

test("a range's kernels are lit on their stream, with an arrow from each launch", async (t) => {
  const file = launches();
  const page = await show(t, file.replace(/json$/, "html"));
  const [own, other] = [await place(page, "stream 7", 48), await place(page, "stream 7", 93)];
  const [x, y] = await place(page, "stream 7", 30);
  const [color, arrowhead] = [
    await colorAt(page, own),
    /** @type {[number, number]} */ ([x - 5, y + 7]),
  ];
  assert.deepEqual([await colorAt(page, other), await colorAt(page, arrowhead)], [color, WHITE]);
  assert.match(
    await tooltipAt(page, own),
    /^gemm<…> kernel Duration 20.0 ms Launch delay 27.0 ms .* Launched in forward Whole name void at::gemm<float>\(float\*\)$/,
  );

  await page.mouse.click(...(await place(page, "thread 5", 15)));
  assert.match(await text(page, "#selection"), /^forward range .* On a GPU 25.0 ms in 2 kernels/);
  assert.equal(await colorAt(page, own), color);
  assert.notEqual(await colorAt(page, other), color);
  assert.notEqual(await colorAt(page, arrowhead), WHITE);

  await page.getByRole("button", { name: "Kernels" }).click();
  assert.deepEqual(
    (await rowsOf(page)).map((row) => [row["Count"], row["Total"], row["Median"], row["Max"]]),
    report(file, "--kind", "kernels").map((row) => [
      row["count"],
      row["total_ns"],
      row["median_ns"],
      row["max_ns"],
    ]),
  );
  await page.getByRole("button", { name: "gemm" }).click();
  assert.match(await text(page, "#selection"), /^gemm<…> kernel Duration 30.0 ms/);
});

test("a call's critical path runs under its last task", async (t) => {
  const page = await show(t, TWO_CALLS);
  const [x, y] = await place(page, "left", 42);
  await page.mouse.click(x, y);
  assert.match(await text(page, "#selection"), /Critical path 33.0 ms running, 12.0 ms queued/);
  assert.equal(await colorAt(page, [x, y + 19]), "e8590c");
  const [, other] = await place(page, "right", 42);
  assert.equal(await colorAt(page, [x, other + 20]), WHITE);
});

test("of 256 ranks, the one that the others wait for is named and in view", async (t) => {
  const recording = new Recording("ranks");
  for (let rank = 0; rank < 256; rank++) {
    const thread = recording.thread(1000 - rank, 1, "main");
    recording.add(thread, 0, "process", { rank, host: `node-${rank >> 3}`, name: "python" });
    for (const step of [0, 50 * MS]) {
      const ready = step + (rank === 200 ? 40 * MS : 20 * MS + 1000 * rank);
      recording.range(thread, [step, step + 50 * MS], { name: "step" }, () => {
        recording.range(thread, [step, ready], { name: "compute" });
        recording.range(thread, [ready, step + 50 * MS], { name: "all_reduce" });
      });
    }
  }
  const page = await show(t, recording.view());

  assert.match(await text(page, "#slow-rank"), /^The others wait for rank 200: .* in all_reduce$/);
  assert.match(
    (await page.getAttribute(".slow", "title")) ?? "",
    /^rank 200 · node-25 · python 800/,
  );
  // Each rank is a line of its own, on which the slow one still computes when the others wait.
  const colors = [];
  for (const rank of [199, 200, 201])
    colors.push(await colorAt(page, await place(page, `rank ${rank} `, 38)));
  assert(colors[0] === colors[2] && colors[0] !== colors[1], colors.join());
  assert.match(
    await tooltipAt(page, await place(page, "rank 201 ", 38)),
    /^all_reduce .* rank 201 /,
  );
  await page.keyboard.press("Enter");
  assert.match(await text(page, "#selection"), /^(step|compute) range/);

  await page.getByRole("button", { name: "Ranks" }).click();
  const [row] = await rowsOf(page);
  const expected = report(recording.file, "--kind", "ranks").find(
    ({ name }) => name === "all_reduce",
  );
  assert.deepEqual(
    [row["Name"], row["Count"], row["Last to arrive"], row["Times"], row["Lost to it"]],
    [
      "all_reduce",
      expected?.["count"],
      "200",
      expected?.["last_count"],
      expected?.["lost_to_last_ns"],
    ],
  );
  await page.click("#slow-rank");
  assert.match(await text(page, "#selection"), /^all_reduce range Duration 10.0 ms .* rank 200 /);
});
