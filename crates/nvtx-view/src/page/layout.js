// Where lanes and rows lie, from top to bottom. Lengths are CSS pixels.

import { NONE } from "page/columns.js";
import { clamp, counted } from "page/format.js";
import { firstWhere, sitesOfRankRow } from "page/trace.js";
/** @import { Rows } from "page/rows.js" */
/** @import { Trace } from "page/trace.js" */
/** @import { Counter, Lane, Process } from "page/tracks.js" */

/**
 * A lane, a counter or a process's heading, as it is shown.
 * @typedef {object} Band
 * @property {Lane} [lane]
 * @property {Counter} [counter]
 * @property {Process} [process] if it is a heading
 * @property {Band} [heading]
 * @property {string} name
 * @property {string} note
 * @property {number} sample the row that a closed heading shows for its process, or `NONE`
 * @property {number} shown how many of a lane's rows; for a heading, 1 if it is open
 * @property {number} top
 * @property {number} height
 */

const PADDING = 4;
const HEADING_HEIGHT = 26;
const PLOT_HEIGHT = 44;
/** The line that says how many rows are folded away. */
export const FOLD_HEIGHT = 16;
/** One deep lane should not push all the others off the first screen. */
const ROWS_AT_FIRST = 12;
/** With more processes than this, each starts as one line, so that they can be compared. */
const OPEN_PROCESSES = 8;
const LANE_ORDER = ["start/end", "thread", "stream"];
const BY_NUMBER = new Intl.Collator("en", { numeric: true });

/** The processes that have anything to show, in order of rank. @param {Trace} trace */
function tracksByProcess({ processes, lanes, counters, tasks, launches }) {
  const submitters = new Set(tasks.submitter);
  for (const lane of launches.lane) submitters.add(lane);
  const used = lanes.filter((lane, index) => lane.rows > 0 || submitters.has(index));
  used.sort(
    (a, b) =>
      LANE_ORDER.indexOf(a.kind) - LANE_ORDER.indexOf(b.kind) ||
      (a.kind === "stream" ? BY_NUMBER.compare(a.name, b.name) : a.tid - b.tid),
  );
  const [lanesOf, countersOf] = [
    Map.groupBy(used, (lane) => lane.process),
    Map.groupBy(counters, (counter) => counter.process),
  ];
  // Those without a rank come last.
  return processes
    .filter((process) => lanesOf.has(process) || countersOf.has(process))
    .sort((a, b) => (a.rank >>> 0) - (b.rank >>> 0) || a.pid - b.pid)
    .map((process) => ({
      process,
      lanes: lanesOf.get(process) ?? [],
      counters: countersOf.get(process) ?? [],
    }));
}

/**
 * By process, the row of the ranges in which ranks wait for the slow one: there it differs from them.
 * @param {Trace} trace
 */
function waitingRows(trace) {
  const { items, lanes, ranks } = trace;
  /** @type {Map<Process, number>} */
  const rows = new Map();
  if (ranks.worst === NONE) return rows;
  const sites = sitesOfRankRow(trace, ranks.worst);
  for (let item = items.count - 1; item >= 0; item--)
    if (sites[items.site[item]]) rows.set(lanes[items.lane[item]].process, items.row[item]);
  return rows;
}

/**
 * Of the busiest thread, the outermost row that has more than one range.
 * @param {Lane[]} lanes
 * @param {Rows} rows
 */
function tellingRow(lanes, { bounds }) {
  /** @param {Lane} lane */
  const size = ({ firstRow, rows }) => bounds[firstRow + rows] - bounds[firstRow];
  const [lane] = lanes
    .filter((lane) => lane.rows > Number(lane.hasMarks))
    .sort((a, b) => size(b) - size(a));
  if (!lane) return NONE;
  const first = lane.firstRow + Number(lane.hasMarks);
  for (let row = first; row < lane.firstRow + lane.rows; row++)
    if (bounds[row + 1] - bounds[row] > 1) return row;
  return first;
}

export class Layout {
  /** @type {Band[]} */
  #all = [];
  /** @type {Map<Lane, Band>} */
  #bandOfLane = new Map();
  /** Those that no closed heading hides. @type {Band[]} */
  #open = [];
  height = 0;
  rowHeight = 24;
  /** Changes whenever a band moves. */
  version = 0;

  /**
   * @param {Trace} trace
   * @param {Rows} rows
   * @param {number} room the height to fit into, if that can be done
   */
  constructor(trace, rows, room) {
    const [processes, waiting] = [tracksByProcess(trace), waitingRows(trace)];
    for (const { process, lanes, counters } of processes) {
      const note = counted(lanes.filter((lane) => lane.kind === "thread").length, "thread");
      const sample = waiting.get(process) ?? tellingRow(lanes, rows);
      const heading =
        processes.length > 1 ? this.#add({ process, name: process.name, note, sample }) : undefined;
      for (const lane of lanes) {
        const tid = lane.name === `thread ${lane.tid}` || lane.tid === NONE ? "" : String(lane.tid);
        this.#add({
          lane,
          heading,
          name: lane.name,
          note: lane.kind === "start/end" ? lane.kind : tid,
        });
      }
      for (const counter of counters)
        this.#add({ counter, heading, name: counter.name, note: "counter" });
    }
    this.#arrange();
    if (this.height <= room) return;
    this.rowHeight = 19;
    this.#arrange();
    if (this.height <= room || this.#all.length === 1) return;
    for (const band of this.#all) {
      if (band.shown > ROWS_AT_FIRST + 1) band.shown = ROWS_AT_FIRST;
      if (band.process && processes.length > OPEN_PROCESSES) band.shown = 0;
    }
    this.#arrange();
  }

  /** Every band, hidden or not. */
  get bands() {
    return this.#all;
  }

  /** @param {Partial<Band> & Pick<Band, "name" | "note">} given */
  #add(given) {
    /** @type {Band} */
    const band = { sample: NONE, shown: given.lane?.rows ?? 1, top: 0, height: 0, ...given };
    this.#all.push(band);
    if (band.lane) this.#bandOfLane.set(band.lane, band);
    return band;
  }

  #arrange() {
    this.#open = this.#all.filter((band) => band.heading?.shown !== 0);
    this.height = 0;
    for (const band of this.#open) {
      const rows = Math.max(band.shown, 1) * this.rowHeight + (isFolded(band) ? FOLD_HEIGHT : 0);
      band.top = this.height;
      band.height = band.lane ? rows + 2 * PADDING : band.counter ? PLOT_HEIGHT : HEADING_HEIGHT;
      this.height += band.height;
    }
    this.version++;
  }

  /** The height of the line that holds a band's name. @param {Band} band */
  headHeight(band) {
    return band.lane ? this.rowHeight + 2 * PADDING - 1 : HEADING_HEIGHT - 1;
  }

  /** @param {Band} band */
  toggle(band) {
    if (band.lane) band.shown = isFolded(band) ? band.lane.rows : 1 + Number(band.lane.hasMarks);
    else band.shown = 1 - band.shown;
    this.#arrange();
  }

  /**
   * Unfolds whatever hides a row.
   * @param {Lane} lane
   * @param {number} row
   */
  reveal(lane, row) {
    const band = this.#bandOfLane.get(lane);
    if (band?.heading?.shown === 0) this.toggle(band.heading);
    if (band && row - lane.firstRow >= band.shown) this.toggle(band);
  }

  /**
   * The bands that lie between two heights.
   * @param {number} top
   * @param {number} bottom
   */
  between(top, bottom) {
    const bands = this.#open;
    return bands.slice(
      firstWhere(bands.length, (at) => bands[at].top + bands[at].height > top),
      firstWhere(bands.length, (at) => bands[at].top > bottom),
    );
  }

  /**
   * @param {Band} band
   * @param {number} depth counts the band's rows from 0
   */
  topAt(band, depth) {
    return band.top + PADDING + depth * this.rowHeight;
  }

  /**
   * Which of a band's rows is at height `y`. It may be one that the band does not have.
   * @param {Band} band
   * @param {number} y
   */
  depthAt(band, y) {
    return Math.floor((y - band.top - PADDING) / this.rowHeight);
  }

  /**
   * The top of a row, or of what stands for it while it is hidden.
   * @param {Lane} lane
   * @param {number} row
   */
  topOf(lane, row) {
    const band = this.#bandOfLane.get(lane);
    if (!band) return 0;
    if (band.heading?.shown === 0) return band.heading.top;
    return this.topAt(band, clamp(row - lane.firstRow, 0, band.shown));
  }

  /**
   * How many of a lane's rows can be seen.
   * @param {Lane} lane
   */
  shownOf(lane) {
    const band = this.#bandOfLane.get(lane);
    return band && band.heading?.shown !== 0 ? band.shown : 0;
  }
}

/** @param {Band} band */
export function isFolded({ lane, shown }) {
  return shown < (lane?.rows ?? 1);
}

/**
 * The row that a band shows at a depth, or `NONE`.
 * @param {Band} band
 * @param {number} depth
 */
export function rowAt({ lane, shown, sample }, depth) {
  if (!lane) return shown === 0 ? sample : NONE;
  return depth >= 0 && depth < shown ? lane.firstRow + depth : NONE;
}

/** @param {Band} band */
export function canFold({ lane, process }) {
  return lane ? lane.rows > 1 + Number(lane.hasMarks) : process !== undefined;
}
