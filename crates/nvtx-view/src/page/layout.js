// Where lanes and rows lie, from top to bottom. Lengths are CSS pixels.

import { NONE } from "page/columns.js";
import { clamp, counted } from "page/format.js";
/** @import { Lane, Trace } from "page/trace.js" */

/**
 * A lane or a process's heading, as it is shown.
 * @typedef {object} Band
 * @property {Lane | undefined} lane none for a heading
 * @property {Band | undefined} heading
 * @property {string} name
 * @property {string} note
 * @property {number} shown how many of a lane's rows; for a heading, 1 if it is open
 * @property {number} top
 * @property {number} height
 */

const PADDING = 4;
const HEADING_HEIGHT = 26;
/** The line that says how many rows are folded away. */
export const FOLD_HEIGHT = 16;
/** One deep lane should not push all the others off the first screen. */
const ROWS_AT_FIRST = 12;

/** @param {Trace} trace */
function lanesByProcess({ lanes, tasks }) {
  const submitters = new Set(tasks.submitter);
  const used = lanes.filter((lane, index) => lane.rows > 0 || submitters.has(index));
  /** @type {Map<number, Lane[]>} */
  const processes = new Map();
  for (const lane of used.sort((a, b) => a.pid - b.pid || a.tid - b.tid)) {
    if (!processes.get(lane.pid)?.push(lane)) processes.set(lane.pid, [lane]);
  }
  return processes;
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
   * @param {number} room the height to fit into, if that can be done
   */
  constructor(trace, room) {
    const processes = lanesByProcess(trace);
    for (const [pid, lanes] of processes) {
      const threads = counted(lanes.filter((lane) => lane.tid !== NONE).length, "thread");
      const heading =
        processes.size > 1 ? this.#add(undefined, undefined, `process ${pid}`, threads) : undefined;
      for (const lane of lanes) {
        const tid = lane.name === `thread ${lane.tid}` ? "" : String(lane.tid);
        this.#add(lane, heading, lane.name, lane.tid === NONE ? "start/end" : tid);
      }
    }
    this.#arrange();
    if (this.height <= room) return;
    this.rowHeight = 19;
    this.#arrange();
    if (this.height <= room || this.#all.length === 1) return;
    for (const band of this.#all) if (band.shown > ROWS_AT_FIRST + 1) band.shown = ROWS_AT_FIRST;
    this.#arrange();
  }

  /**
   * @param {Lane | undefined} lane
   * @param {Band | undefined} heading
   * @param {string} name
   * @param {string} note
   */
  #add(lane, heading, name, note) {
    /** @type {Band} */
    const band = { lane, heading, name, note, shown: lane?.rows ?? 1, top: 0, height: 0 };
    this.#all.push(band);
    if (lane) this.#bandOfLane.set(lane, band);
    return band;
  }

  #arrange() {
    this.#open = this.#all.filter((band) => band.heading?.shown !== 0);
    this.height = 0;
    for (const band of this.#open) {
      const rows = Math.max(band.shown, 1) * this.rowHeight + (isFolded(band) ? FOLD_HEIGHT : 0);
      band.top = this.height;
      band.height = band.lane ? rows + 2 * PADDING : HEADING_HEIGHT;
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
    let [first, high] = [0, bands.length];
    while (first < high) {
      const middle = (first + high) >>> 1;
      if (bands[middle].top + bands[middle].height <= top) first = middle + 1;
      else high = middle;
    }
    while (high < bands.length && bands[high].top <= bottom) high++;
    return bands.slice(first, high);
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

/** @param {Band} band */
export function canFold({ lane }) {
  return !lane || lane.rows > 1 + Number(lane.hasMarks);
}
