// Sums items up by name, with the arithmetic of `nvtx report`: what lies wholly in a window counts.

import { NONE } from "page/columns.js";
import { PUSHED, stolenFrom } from "page/trace.js";
/** @import { Trace } from "page/trace.js" */

/** @typedef {{ from: number, to: number }} Window */

/**
 * @typedef {object} Figures
 * @property {number} group
 * @property {number} item the longest, or else one that never closed
 * @property {number} count
 * @property {number} unclosed
 * @property {number} errors
 * @property {number} sum
 * @property {number} inclusive with no time counted twice
 * @property {number} own
 * @property {number} median
 * @property {number} p99
 * @property {number} max
 */

/**
 * One that never ended only has to start in it.
 * @param {Window} window
 * @param {number} start
 * @param {number} end
 */
export function holds({ from, to }, start, end) {
  return from <= start && (end === Infinity ? start : end) <= to;
}

/**
 * Puts the value of this rank in its place, with none larger before it, and returns it.
 * @param {Float64Array} values
 * @param {number} rank
 */
function select(values, rank) {
  for (let low = 0, high = values.length - 1; low < high;) {
    const pivot = values[low + Math.floor(Math.random() * (high - low + 1))];
    let [left, right] = [low, high];
    while (left <= right) {
      while (values[left] < pivot) left++;
      while (values[right] > pivot) right--;
      if (left > right) break;
      const value = values[left];
      values[left++] = values[right];
      values[right--] = value;
    }
    if (rank <= right) high = right;
    else if (rank >= left) low = left;
    else break;
  }
  return values[rank];
}

/** @param {Float64Array} durations are reordered */
function quantilesOf(durations) {
  const count = durations.length;
  if (count === 0) return { median: 0, p99: 0 };
  const half = count >> 1;
  const upper = select(durations, half);
  const lower = count % 2 ? upper : select(durations.subarray(0, half), half - 1);
  const p99 = select(durations.subarray(half), count - Math.floor(count / 100) - 1 - half);
  return { median: Math.floor((lower + upper) / 2), p99 };
}

export class Summary {
  #trace;
  /** Group `g` has the members from `bounds[g]` up to `bounds[g + 1]`, in order of start. */
  #bounds;
  #members;
  #durations;
  /** By lane, how far the ranges of the group at hand reach. */
  #reached;

  /** @param {Trace} trace */
  constructor(trace) {
    const { items, sites, groups } = trace;
    const bounds = new Int32Array(groups.kind.length + 2);
    // Marks have no group, and so come first.
    for (let item = 0; item < items.count; item++) bounds[sites.group[items.site[item]] + 1]++;
    for (let group = 1; group < bounds.length; group++) bounds[group] += bounds[group - 1];
    this.#members = new Int32Array(items.count);
    const free = bounds.slice();
    for (let item = items.count - 1; item >= 0; item--)
      this.#members[--free[sites.group[items.site[item]] + 1]] = item;
    this.#trace = trace;
    this.#bounds = bounds;
    this.#durations = new Float64Array(items.count);
    this.#reached = new Float64Array(trace.lanes.length);
  }

  /**
   * @param {Window} window
   * @param {number[]} kinds of groups
   */
  of(window, kinds) {
    const { groups, items, failures } = this.#trace;
    /** @type {(Figures | undefined)[]} */
    const all = Array.from(groups.kind, (kind, group) =>
      kinds.includes(kind) ? this.#sum(group, window) : undefined,
    );
    /** @param {number} item */
    const figuresOf = (item) =>
      items.end[item] !== Infinity && holds(window, items.start[item], items.end[item])
        ? all[this.#trace.sites.group[items.site[item]]]
        : undefined;
    failures.item.forEach((item, at) => {
      const figures = figuresOf(item);
      if (figures && failures.outcome[at] === 0) figures.errors++;
    });
    this.#takeOutRecursion(figuresOf);
    return all.flatMap((figures) => (figures && figures.item !== NONE ? [figures] : []));
  }

  /**
   * @param {number} group
   * @param {Window} window
   * @returns {Figures}
   */
  #sum(group, window) {
    const trace = this.#trace;
    const { start, end, notOwn, lane, thefts } = trace.items;
    const members = this.#members.subarray(this.#bounds[group], this.#bounds[group + 1]);
    const [durations, reached] = [this.#durations, this.#reached];
    let [count, unclosed, sum, own, covered, max, longest] = [0, 0, 0, 0, 0, -1, NONE];
    let isRobbed = false;
    for (let at = 0; at < members.length; at++) {
      const item = members[at];
      if (!holds(window, start[item], end[item])) continue;
      if (end[item] === Infinity) {
        unclosed++;
        if (longest === NONE) longest = item;
        continue;
      }
      const stolen = thefts.size > 0 ? stolenFrom(trace, item) : 0;
      const duration = end[item] - start[item] - stolen;
      isRobbed ||= stolen > 0;
      durations[count++] = duration;
      sum += duration;
      own += Math.min(end[item] - start[item] - notOwn[item], duration);
      covered += Math.max(end[item] - Math.max(start[item], reached[lane[item]]), 0);
      reached[lane[item]] = Math.max(reached[lane[item]], end[item]);
      if (duration <= max) continue;
      max = duration;
      longest = item;
    }
    this.#forgetReach(members);
    if (isRobbed) covered = this.#coverStretches(members, window);
    const inclusive = trace.groups.kind[group] === PUSHED ? covered : sum;
    const quantiles = quantilesOf(durations.subarray(0, count));
    return {
      group,
      item: longest,
      count,
      unclosed,
      errors: 0,
      sum,
      inclusive,
      own,
      max,
      ...quantiles,
    };
  }

  /** @param {Int32Array} members */
  #forgetReach(members) {
    if (members.length > this.#reached.length) this.#reached.fill(0);
    else for (const item of members) this.#reached[this.#trace.items.lane[item]] = 0;
  }

  /**
   * The time that ranges cover on their threads, when stolen time cuts some into stretches.
   * @param {Int32Array} members
   * @param {Window} window
   */
  #coverStretches(members, window) {
    const { start, end, lane, thefts } = this.#trace.items;
    const stretches = [];
    for (const item of members) {
      if (end[item] === Infinity || !holds(window, start[item], end[item])) continue;
      let from = start[item];
      for (const [to, next] of thefts.get(item) ?? []) {
        stretches.push({ from, to, lane: lane[item] });
        from = next;
      }
      stretches.push({ from, to: end[item], lane: lane[item] });
    }
    let covered = 0;
    for (const { from, to, lane } of stretches.sort((a, b) => a.from - b.from)) {
      covered += Math.max(to - Math.max(from, this.#reached[lane]), 0);
      this.#reached[lane] = Math.max(this.#reached[lane], to);
    }
    this.#forgetReach(members);
    return covered;
  }

  /**
   * An async function adds nothing while it is awaited by itself.
   * @param {(item: number) => Figures | undefined} figuresOf those that it counts in
   */
  #takeOutRecursion(figuresOf) {
    const { items, recursion } = this.#trace;
    /** How far the ranges around each one reach, of those that count. @type {Map<number, number>} */
    const reaches = new Map();
    recursion.item.forEach((item, at) => {
      const outer = recursion.outer[at];
      const reach = Math.max(reaches.get(outer) ?? 0, figuresOf(outer) ? items.end[outer] : 0);
      reaches.set(item, reach);
      const figures = figuresOf(item);
      if (figures)
        figures.inclusive -= Math.max(Math.min(items.end[item], reach) - items.start[item], 0);
    });
  }
}
