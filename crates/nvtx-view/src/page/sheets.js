// The tables that the panel offers, each for a window of the trace.

import { NONE } from "page/columns.js";
import { counted } from "page/format.js";
import { fieldsIn } from "page/query.js";
import { ranksSheet } from "page/ranks.js";
import { Summary, holds } from "page/summary.js";
import { column } from "page/table.js";
import {
  KERNELS,
  OUTCOMES,
  TRANSFERS,
  PUSHED,
  STARTED,
  indicesWhere,
  isMark,
  nameOf,
  nameOfCall,
  threadOf,
} from "page/trace.js";
/** @import { Scene } from "page/scene.js" */
/** @import { Figures, Window } from "page/summary.js" */
/** @import { Sheet } from "page/table.js" */
/** @import { Trace } from "page/trace.js" */

/** @type {WeakMap<Trace, Summary>} */
const SUMMARIES = new WeakMap();

/**
 * @param {Trace} trace
 * @param {Window} window
 * @param {number[]} kinds
 */
function summarize(trace, window, kinds) {
  const summary = SUMMARIES.get(trace) ?? new Summary(trace);
  SUMMARIES.set(trace, summary);
  return summary.of(window, kinds);
}

/** @param {Figures[]} rows */
function spreadOf(rows) {
  /** @param {string} title @param {(figures: Figures) => number} of */
  const figure = (title, of) =>
    column(title, "duration", (row) => (rows[row].count > 0 ? of(rows[row]) : NONE));
  return [
    figure("Mean", ({ sum, count }) => Math.floor(sum / count)),
    figure("Median", ({ median }) => median),
    figure("p99", ({ p99 }) => p99),
    figure("Max", ({ max }) => max),
  ];
}

/**
 * @param {Scene} scene
 * @param {Window} window
 * @returns {Sheet}
 */
function names(scene, window) {
  const { groups } = scene.trace;
  const rows = summarize(scene.trace, window, [PUSHED, STARTED]);
  /** @param {string} title @param {"errors" | "unclosed"} figure */
  const ifAny = (title, figure) =>
    rows.some((row) => row[figure] > 0) ? [column(title, "count", (row) => rows[row][figure])] : [];
  const isStarted = (/** @type {Figures} */ { group }) => groups.kind[group] === STARTED;
  const kind = column("Kind", "text", (row) => (isStarted(rows[row]) ? "start/end" : "pushed"));
  return {
    count: rows.length,
    columns: [
      column("Name", "text", (row) => groups.name[rows[row].group] || "(unnamed)"),
      column("Domain", "text", (row) => groups.domain[rows[row].group]),
      ...(rows.some(isStarted) ? [kind] : []),
      column("Count", "count", (row) => rows[row].count),
      column("Inclusive", "duration", (row) => rows[row].inclusive),
      column("Exclusive", "duration", (row) => rows[row].own),
      ...spreadOf(rows),
      ...ifAny("Errors", "errors"),
      ...ifAny("Unclosed", "unclosed"),
    ],
    sort: "-Inclusive",
    lead: (row) => () => scene.goTo(rows[row].item, false),
    empty: "No range lies wholly in it.",
  };
}

/**
 * @param {Scene} scene
 * @param {Window} window
 * @returns {Sheet}
 */
function slowestCalls(scene, window) {
  const { trace } = scene;
  const { start, duration, index, tasks, threads, busy, maxWait, cpu, face } = trace.calls;
  const rows = indicesWhere(
    start.length,
    (call) => duration[call] !== NONE && holds(window, start[call], start[call] + duration[call]),
  );
  /** @param {ArrayLike<number>} figures */
  const of = (figures) => (/** @type {number} */ row) => figures[rows[row]];
  return {
    count: rows.length,
    columns: [
      column("Name", "text", (row) => nameOfCall(trace, rows[row])),
      column("Call", "count", of(index)),
      column("Start", "time", of(start)),
      column("End to end", "duration", of(duration)),
      column("Tasks", "count", of(tasks)),
      column("Threads", "count", of(threads)),
      column("Parallelism", "ratio", (row) => busy[rows[row]] / (duration[rows[row]] || 1)),
      column("Longest wait", "duration", of(maxWait)),
      ...(cpu.some((time) => time !== NONE) ? [column("CPU", "duration", of(cpu))] : []),
    ],
    sort: "-End to end",
    lead: (row) => {
      if (face[rows[row]] === NONE) return;
      return () => {
        scene.goTo(face[rows[row]], true, false);
        scene.frameSelection();
      };
    },
    empty: "No call lies wholly in it.",
  };
}

/**
 * @param {Scene} scene
 * @param {Window} window
 * @returns {Sheet}
 */
function kernels(scene, window) {
  const { groups } = scene.trace;
  const rows = summarize(scene.trace, window, [KERNELS, TRANSFERS]);
  return {
    count: rows.length,
    columns: [
      column("Name", "text", (row) => groups.name[rows[row].group] || "(unnamed)"),
      column("Kind", "text", (row) => groups.domain[rows[row].group]),
      column("Count", "count", (row) => rows[row].count),
      column("Total", "duration", (row) => rows[row].sum),
      ...spreadOf(rows),
    ],
    sort: "-Total",
    lead: (row) => () => scene.goTo(rows[row].item, true),
    empty: "No work of a GPU lies wholly in it.",
  };
}

/**
 * Those without a time are in every window.
 * @param {Scene} scene
 * @param {Window} window
 * @returns {Sheet}
 */
function faults(scene, window) {
  const { trace } = scene;
  const { items, sites, failures } = trace;
  /** @type {[number, string][]} */
  const untimed = [
    [trace.lost, "lost event"],
    [trace.unmatchedPops, "unmatched pop"],
    [trace.unmatchedEnds, "unmatched end"],
  ];
  const rows = untimed.flatMap(([count, noun]) =>
    count > 0 ? [{ what: counted(count, noun), item: NONE }] : [],
  );
  /** @param {string} what @param {number} item */
  const add = (what, item) =>
    holds(window, items.start[item], items.end[item]) && rows.push({ what, item });
  for (let item = 0; item < items.count; item++) {
    if (items.end[item] === Infinity) add("unclosed", item);
    else if (sites.cutShort[items.site[item]] && !isMark(trace, item))
      add("cut short by exit", item);
  }
  failures.item.forEach((item, at) => add(OUTCOMES[failures.outcome[at]], item));
  /** @param {(item: number) => string} of */
  const text = (of) => (/** @type {number} */ row) =>
    rows[row].item === NONE ? "" : of(rows[row].item);
  /** @param {number} item */
  const errorOf = (item) =>
    fieldsIn(items.fields.at(item)).find(([name]) => name === "error")?.[1] ?? "";
  return {
    count: rows.length,
    columns: [
      column("Fault", "text", (row) => rows[row].what),
      column(
        "Name",
        "text",
        text((item) => nameOf(trace, item)),
      ),
      column(
        "Thread",
        "text",
        text((item) => threadOf(trace, item).name),
      ),
      column("Start", "time", (row) => items.start[rows[row].item] ?? NONE),
      column("Error", "text", text(errorOf)),
    ],
    sort: "Start",
    lead: (row) => (rows[row].item === NONE ? undefined : () => scene.goTo(rows[row].item, false)),
    empty: "Nothing went wrong in it.",
  };
}

/**
 * The tables that a trace has something for, by their names.
 * @param {Trace} trace
 * @returns {Map<string, (scene: Scene, window: Window) => Sheet>}
 */
export function sheetsOf({ calls, launches, ranks }) {
  const sheets = new Map([["Names", names]]);
  if (calls.start.length > 0) sheets.set("Calls", slowestCalls);
  if (launches.lane.length > 0) sheets.set("Kernels", kernels);
  if (ranks.name.length > 0) sheets.set("Ranks", ranksSheet);
  return sheets.set("Faults", faults);
}
