// Reads the tables that `tables/` writes. Items are ranges and marks, in order of start, and then
// the operations of GPUs, likewise.

import { NONE, readIndices, readLarge, readLines, readLinesLazily } from "page/columns.js";
import { readLaunches, readRanks, readSteps } from "page/figures.js";
import { readTracks } from "page/tracks.js";
/** @import { Lane } from "page/tracks.js" */

/** @typedef {Awaited<ReturnType<typeof readTrace>>} Trace */

export const [PUSHED, STARTED, KERNELS, TRANSFERS] = [0, 1, 2, 3];
export const OUTCOMES = ["error", "panic", "cancelled"];

/** By item, the starts and ends of the stretches in which its thread ran tasks of other calls. */
async function readThefts() {
  const [start, duration] = [await readLarge("theft.start"), await readLarge("theft.duration")];
  /** @type {Map<number, [number, number][]>} */
  const thefts = new Map();
  (await readIndices("theft.item")).forEach((item, at) => {
    /** @type {[number, number]} */
    const theft = [start[at], start[at] + duration[at]];
    if (!thefts.get(item)?.push(theft)) thefts.set(item, [theft]);
  });
  return thefts;
}

/** @param {Lane[]} lanes */
async function readItems(lanes) {
  const [lane, row] = [await readIndices("item.lane"), await readIndices("item.row")];
  const [start, end] = [await readLarge("item.start"), await readLarge("item.duration")];
  let marks = 0;
  for (let item = 0; item < start.length; item++) {
    const { firstRow, hasMarks, process } = lanes[lane[item]];
    if (row[item] === NONE) marks++;
    row[item] += firstRow + Number(hasMarks);
    process.end = Math.max(process.end, start[item] + Math.max(end[item], 0));
    end[item] = end[item] === NONE ? Infinity : start[item] + end[item];
  }
  return {
    count: start.length,
    marks,
    lane,
    row,
    start,
    /** Infinite for a range that never closed. */
    end,
    notOwn: await readLarge("item.not_own"),
    offCpu: await readLarge("item.off_cpu"),
    preempted: await readLarge("item.preempted"),
    starter: await readIndices("item.starter"),
    site: await readIndices("item.site"),
    call: await readIndices("item.call"),
    payload: await readLinesLazily("item.payload"),
    fields: await readLinesLazily("item.fields"),
    task: new Int32Array(start.length).fill(NONE),
    thefts: await readThefts(),
  };
}

async function readCalls() {
  return {
    index: await readLarge("call.index"),
    parent: await readIndices("call.parent"),
    item: await readIndices("call.item"),
    face: await readIndices("call.face"),
    start: await readLarge("call.start"),
    cutShort: await readIndices("call.cut_short"),
    tasks: await readIndices("call.tasks"),
    duration: await readLarge("call.duration"),
    threads: await readIndices("call.threads"),
    busy: await readLarge("call.busy"),
    wait: await readLarge("call.wait"),
    maxWait: await readLarge("call.max_wait"),
    cpu: await readLarge("call.cpu"),
    lastTask: await readIndices("call.last_task"),
  };
}

/** @param {Int32Array} taskOfItem is filled in */
async function readTasks(taskOfItem) {
  const start = await readLarge("task.start");
  const tasks = {
    start,
    call: await readIndices("task.call"),
    wait: await readLarge("task.wait"),
    submitter: await readIndices("task.submitter"),
    /** The range of its run or first poll. */
    item: new Int32Array(start.length).fill(NONE),
  };
  const runTask = await readIndices("run.task");
  (await readIndices("run.item")).forEach((item, run) => {
    const task = runTask[run];
    taskOfItem[item] = task;
    if (tasks.item[task] === NONE) tasks.item[task] = item;
  });
  return tasks;
}

export async function readTrace() {
  if (!document.getElementById("end")) throw new Error("the file is cut off");
  const { processes, lanes, counters } = await readTracks();
  const exits = processes.map((process) => process.end);
  processes.forEach((process) => (process.end = 0));
  const items = await readItems(lanes);
  for (const { process, times } of counters) process.end = Math.max(process.end, times.at(-1) ?? 0);
  const length = processes.reduce((last, process) => Math.max(last, process.end), 0);
  processes.forEach((process, at) => (process.end = Math.max(process.end, exits[at])));
  /** @param {string} name */
  const single = async (name) => (await readLarge(`trace.${name}`))[0];
  return {
    /** The last time at which anything is shown. */
    length,
    /** The time that `nvtx report` counts from. */
    zero: await single("zero"),
    unmatchedPops: await single("unmatched_pops"),
    unmatchedEnds: await single("unmatched_ends"),
    lost: await single("lost"),
    processes,
    lanes,
    counters,
    rowCount: lanes.reduce((sum, lane) => sum + lane.rows, 0),
    items,
    sites: {
      name: await readLines("site.name"),
      domain: await readLinesLazily("site.domain"),
      category: await readLinesLazily("site.category"),
      color: await readIndices("site.color"),
      cutShort: await readIndices("site.cut_short"),
      source: await readLinesLazily("site.source"),
      group: await readIndices("site.group"),
    },
    /** The rows of `nvtx report`. */
    groups: {
      name: await readLines("group.name"),
      domain: await readLines("group.domain"),
      kind: await readIndices("group.kind"),
    },
    recursion: {
      item: await readIndices("recursion.item"),
      outer: await readIndices("recursion.outer"),
    },
    failures: {
      item: await readIndices("failure.item"),
      outcome: await readIndices("failure.outcome"),
    },
    launches: await readLaunches(items.count),
    steps: await readSteps(),
    ranks: await readRanks(processes),
    calls: await readCalls(),
    tasks: await readTasks(items.task),
  };
}

/**
 * @param {Trace} trace
 * @param {number} item
 */
export function nameOf({ items, sites }, item) {
  return sites.name[items.site[item]] || "(unnamed)";
}

/**
 * @param {Trace} trace
 * @param {number} call
 */
export function nameOfCall(trace, call) {
  const face = trace.calls.face[call];
  return face === NONE ? "(hidden)" : nameOf(trace, face);
}

/**
 * @param {Trace} trace
 * @param {number} item
 */
export function isMark({ items, lanes }, item) {
  const lane = lanes[items.lane[item]];
  return lane.hasMarks && items.row[item] === lane.firstRow;
}

/**
 * The lane of the thread that it began on.
 * @param {Trace} trace
 * @param {number} item
 */
export function threadOf({ items, lanes }, item) {
  return lanes[items.starter[item] === NONE ? items.lane[item] : items.starter[item]];
}

/**
 * The time in which its thread ran tasks of other calls.
 * @param {Trace} trace
 * @param {number} item
 */
export function stolenFrom({ items }, item) {
  return items.thefts.get(item)?.reduce((sum, [start, end]) => sum + end - start, 0) ?? 0;
}

/**
 * For each site, whether its ranges count in a row of the ranks' table.
 * @param {Trace} trace
 * @param {number} row
 */
export function sitesOfRankRow({ sites, groups, ranks }, row) {
  return sites.group.map((group) =>
    Number(groups.name[group] === ranks.name[row] && groups.domain[group] === ranks.domain[row]),
  );
}

/**
 * The indices below `count` that pass `test`.
 * @param {number} count
 * @param {(index: number) => unknown} test
 */
export function indicesWhere(count, test) {
  const passed = new Int32Array(count);
  let length = 0;
  for (let index = 0; index < count; index++) if (test(index)) passed[length++] = index;
  return passed.slice(0, length);
}

/**
 * The first index below `count` that passes `test`, which all later ones pass too; or `count`.
 * @param {number} count
 * @param {(index: number) => boolean} test
 */
export function firstWhere(count, test) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * Sorts the operations of GPUs among the other items, by start.
 * @param {Trace} trace
 * @param {Int32Array} members in the order of all items
 */
export function inOrder({ items, launches }, members) {
  const isMixed = members[0] < launches.first && members[members.length - 1] >= launches.first;
  return isMixed ? members.sort((a, b) => items.start[a] - items.start[b] || a - b) : members;
}

/**
 * The range in which an operation of a GPU was launched, or `NONE`. PyTorch has the launch itself as
 * a range, which tells nothing.
 * @param {Trace} trace
 * @param {number} item
 */
export function launcherOf({ items, launches }, item) {
  const { owner, time, first } = launches;
  const isLaunch = owner[item] !== NONE && items.start[owner[item]] === time[item - first];
  return isLaunch && owner[owner[item]] !== NONE ? owner[owner[item]] : owner[item];
}
