// Reads the tables that `tables.rs` writes. Items are ranges and marks, in order of start.

import { NONE, readLines, readLinesLazily, readNumbers } from "page/columns.js";

/**
 * A thread, or the start/end ranges of one domain in one process.
 * @typedef {object} Lane
 * @property {number} pid
 * @property {number} tid `NONE` for start/end ranges
 * @property {string} name
 * @property {boolean} hasMarks whether its first row holds marks
 * @property {number} firstRow rows are numbered through all lanes
 * @property {number} rows
 */

/** @typedef {Awaited<ReturnType<typeof readTrace>>} Trace */

/** @param {string} name */
const readIndices = (name) => readNumbers(name, Int32Array);

/** @param {string} name */
const readLarge = (name) => readNumbers(name, Float64Array);

async function readLanes() {
  const [pid, tid] = [await readLarge("lane.pid"), await readLarge("lane.tid")];
  const [marks, rows] = [await readIndices("lane.marks"), await readIndices("lane.rows")];
  let nextRow = 0;
  return (await readLines("lane.name")).map((name, index) => {
    /** @type {Lane} */
    const lane = {
      pid: pid[index],
      tid: tid[index],
      name: name || (tid[index] === NONE ? "default domain" : `thread ${tid[index]}`),
      hasMarks: marks[index] > 0,
      firstRow: nextRow,
      rows: marks[index] + rows[index],
    };
    nextRow += lane.rows;
    return lane;
  });
}

/** @param {Lane[]} lanes */
async function readItems(lanes) {
  const [lane, row] = [await readIndices("item.lane"), await readIndices("item.row")];
  const [start, end] = [await readLarge("item.start"), await readLarge("item.duration")];
  let [marks, last] = [0, 0];
  for (let item = 0; item < start.length; item++) {
    const { firstRow, hasMarks } = lanes[lane[item]];
    if (row[item] === NONE) marks++;
    row[item] += firstRow + Number(hasMarks);
    last = Math.max(last, start[item] + Math.max(end[item], 0));
    end[item] = end[item] === NONE ? Infinity : start[item] + end[item];
  }
  const stolen = await readLarge("stolen.duration");
  return {
    count: start.length,
    marks,
    /** The last time at which anything happened. */
    last,
    lane,
    row,
    start,
    /** Infinite for a range that never closed. */
    end,
    starter: await readIndices("item.starter"),
    site: await readIndices("item.site"),
    call: await readIndices("item.call"),
    payload: await readLinesLazily("item.payload"),
    fields: await readLinesLazily("item.fields"),
    task: new Int32Array(start.length).fill(NONE),
    /** By item, the time in which its thread ran tasks of other calls. */
    stolen: new Map(Array.from(await readIndices("stolen.item"), (item, at) => [item, stolen[at]])),
  };
}

export async function readTrace() {
  if (!document.getElementById("end")) throw new Error("the file is cut off");
  const lanes = await readLanes();
  const items = await readItems(lanes);
  const sites = {
    name: await readLines("site.name"),
    domain: await readLinesLazily("site.domain"),
    category: await readLinesLazily("site.category"),
    color: await readIndices("site.color"),
    cutShort: await readIndices("site.cut_short"),
  };
  const calls = {
    index: await readLarge("call.index"),
    parent: await readIndices("call.parent"),
    item: await readIndices("call.item"),
    start: await readLarge("call.start"),
    duration: await readLarge("call.duration"),
    cutShort: await readIndices("call.cut_short"),
  };
  const start = await readLarge("task.start");
  const tasks = {
    start,
    call: await readIndices("task.call"),
    wait: await readLarge("task.wait"),
    stolen: await readLarge("task.stolen"),
    submitter: await readIndices("task.submitter"),
    /** The range of its run or first poll. */
    item: new Int32Array(start.length).fill(NONE),
  };
  const runTask = await readIndices("run.task");
  (await readIndices("run.item")).forEach((item, run) => {
    const task = runTask[run];
    items.task[item] = task;
    if (tasks.item[task] === NONE) tasks.item[task] = item;
  });
  const rowCount = lanes.reduce((sum, lane) => sum + lane.rows, 0);
  return { lanes, rowCount, items, sites, calls, tasks };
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
 * @param {number} item
 */
export function isMark({ items, lanes }, item) {
  const lane = lanes[items.lane[item]];
  return lane.hasMarks && items.row[item] === lane.firstRow;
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
