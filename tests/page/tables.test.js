// The panel's tables, against `nvtx report`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { MS, place, rowsOf, show, text } from "./look.js";
import { Recording, report } from "./recording.js";
import { TWO_CALLS } from "./two-calls.js";
/** @import { Page } from "playwright-core" */
/** @import { Thread } from "./recording.js" */

/** Recursion, stolen time, awaits, child calls, templates, errors and unclosed ranges, by chance. */
function tangle() {
  const recording = new Recording("tangle");
  let [seed, now, calls, ids] = [7, 0, 0, 0];
  /** @param {number} count */
  const below = (count) => (seed = (seed * 48271) % 0x7fffffff) % count;
  const tick = () => (now += 1 + below(40_000));
  const threads = [1, 2, 3].map((tid) => recording.thread(1, tid, `worker-${tid}`));
  /** @type {{ id: number, call: number }[]} */
  const queue = [];

  /** @param {Thread} thread @param {object} attributes @param {() => void} inside */
  const pushed = (thread, attributes, inside) => {
    recording.add(thread, tick(), "push", attributes);
    inside();
    recording.add(thread, tick(), "pop", below(9) ? {} : { fields: { outcome: "error" } });
  };
  /** @param {Thread} thread @param {number} id @param {() => void} inside */
  const entered = (thread, id, inside) => {
    recording.link(thread, tick(), "enter", id);
    inside();
    recording.link(thread, tick(), "exit", id);
  };
  /** @param {Thread} thread @param {number} depth */
  const runJob = (thread, depth) => {
    const job = queue.shift();
    if (job)
      entered(thread, job.id, () =>
        pushed(thread, { name: "task" }, () => work(thread, job.call, depth + 1)),
      );
  };
  /** @param {Thread} thread @param {number} call @param {number} depth */
  function work(thread, call, depth) {
    for (let steps = depth > 4 ? 0 : below(4); steps > 0; steps--) {
      const [choice, deeper] = [below(7), () => work(thread, call, depth + 1)];
      if (choice === 0) pushed(thread, { name: "descend" }, deeper);
      if (choice === 1) pushed(thread, { name: `step#${below(99)}` }, deeper);
      if (choice === 2 && call) queue.push({ id: recording.submit(thread, tick(), call), call });
      if (choice === 3) runJob(thread, depth);
      if (choice === 4) {
        pushed(thread, { name: `call ${below(2)}` }, () => {
          recording.call(thread, now, ++calls);
          work(thread, calls, depth + 1);
        });
      }
      if (choice >= 5) {
        const id = ++ids;
        recording.add(thread, tick(), "start", { id, name: "fetch" });
        entered(thread, recording.async(thread, now, call), deeper);
        if (below(150)) recording.add(thread, tick(), "end", { id });
      }
    }
  }
  for (let round = 0; round < 100; round++) work(threads[below(3)], 0, 0);
  while (queue.length > 0) runJob(threads[below(3)], 2);
  return { page: recording.view(), file: recording.file };
}

const TANGLE = tangle();

/**
 * Compares the open table with the report, for the whole trace and for three windows.
 * @param {Page} page
 * @param {string[]} flags
 * @param {Record<string, string>} columns the report's name for each of the table's
 */
async function assertSameAsReport(page, flags, columns) {
  await page.check("#in-view");
  for (const keys of ["", "w", "wwd", "wwaaaaaaaaaaaa"]) {
    const before = await page.innerText("#flags");
    await page.keyboard.type(keys);
    if (keys)
      await page
        .locator("#flags")
        .filter({ hasNotText: new RegExp(`^${before}$`) })
        .waitFor();
    while (await page.locator("#panel > button").isVisible()) await page.click("#panel > button");
    const [shown, window] = await settled(page);
    const expected = report(TANGLE.file, ...flags, ...window.split(" ").filter(Boolean));
    const [ours, theirs] = [
      shown.map((row) =>
        Object.keys(columns)
          .map((title) => row[title] || "0")
          .join(),
      ),
      expected.map((row) =>
        Object.values(columns)
          .map((name) => row[name] || "0")
          .join(),
      ),
    ];
    assert(theirs.length > 3, `too little in ${window}`);
    assert.deepEqual(ours.sort(), theirs.sort(), window);
  }
}

/**
 * The table and its window, which may both still be following the keys.
 * @param {Page} page
 * @returns {Promise<[Record<string, string>[], string]>}
 */
async function settled(page) {
  const [window, rows] = [await page.innerText("#flags"), await rowsOf(page)];
  return window === (await page.innerText("#flags")) ? [rows, window] : settled(page);
}

test("time by name is the report's, in any window", async (t) => {
  const rows = report(TANGLE.file);
  for (const figure of ["stolen_ns", "unclosed", "errors"])
    assert(
      rows.some((row) => Number(row[figure]) > 0),
      `the trace has no ${figure}`,
    );
  const page = await show(t, TANGLE.page);
  await page.getByRole("button", { name: "Names" }).click();
  await assertSameAsReport(page, [], {
    Name: "name",
    Count: "count",
    Inclusive: "inclusive_ns",
    Exclusive: "exclusive_ns",
    Mean: "mean_ns",
    Median: "median_ns",
    p99: "p99_ns",
    Max: "max_ns",
    Errors: "errors",
    Unclosed: "unclosed",
  });
});

test("the calls are the report's, in any window", async (t) => {
  const page = await show(t, TANGLE.page);
  await page.getByRole("button", { name: "Calls" }).click();
  const durations = (await rowsOf(page)).map((row) => Number(row["End to end"]));
  assert.deepEqual(
    durations,
    [...durations].sort((a, b) => b - a),
  );
  await assertSameAsReport(page, ["--kind", "calls", "--slowest", "9999"], {
    Name: "name",
    Call: "index",
    "End to end": "duration_ns",
    Tasks: "tasks",
    Threads: "threads",
    "Longest wait": "max_wait_ns",
  });
});

test("a table sorts by any column, and a row leads to its place", async (t) => {
  const page = await show(t, TWO_CALLS);
  const names = async () => (await rowsOf(page)).map((row) => row["Name"]);
  await page.keyboard.press("t");
  assert.deepEqual(await names(), ["chunk", "first read", "second read", "prefetch"]);
  await page.keyboard.press("Enter");
  assert.match(await text(page, "#selection"), /^chunk task Duration 31.0 ms/);
  await page.getByRole("button", { name: "Max" }).click();
  await page.keyboard.press("Enter");
  assert.deepEqual(await names(), ["prefetch", "chunk", "first read", "second read"]);

  await page.getByRole("button", { name: "Calls" }).click();
  await page.keyboard.press("Escape");
  const row = page.locator("#panel").getByRole("button", { name: "prefetch" });
  const before = await row.boundingBox();
  await row.click();
  assert.deepEqual(await row.boundingBox(), before, "the details have moved the table");
  assert.match(await text(page, "#selection"), /^prefetch call #2/);
  assert.equal(await text(page, "#shown"), "28.0 ms");
  await page.getByRole("button", { name: "chunk on right" }).click();
  assert.match(await text(page, "#selection"), /chunk task .* Thread right/);
});

test("faults are listed, and an unclosed range lasts until its own process's end", async (t) => {
  const recording = new Recording("faults");
  const [short, long] = [recording.thread(1, 1, "short"), recording.thread(2, 2, "long")];
  recording.add(short, 0, "push", { name: "stuck" });
  recording.range(short, [5 * MS, 10 * MS], {
    name: "read",
    fields: { outcome: "error", error: "gone" },
  });
  recording.range(long, [0, 100 * MS], { name: "run" });
  recording.add(long, 0, "lost", { count: 3 });
  const page = await show(t, recording.view());

  await page.getByRole("button", { name: "Faults" }).click();
  assert.deepEqual(
    (await rowsOf(page)).map((row) => Object.values(row).join()),
    ["3 lost events,,,,", "unclosed,stuck,short,0,", "error,read,short,5000000,gone"],
  );
  await page.getByRole("button", { name: "unclosed" }).click();
  assert.match(await text(page, "#selection"), /^stuck range Duration unclosed after 10.0 ms/);
  await page.mouse.click(...(await place(page, "long", 50)));
  assert.match(await text(page, "#selection"), /^run range/);
});
