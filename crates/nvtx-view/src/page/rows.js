// Items sorted into their rows. Within a row none overlap, so a search finds what is at any time,
// and drawing costs what the screen's width does, however many there are.

import { NONE } from "page/columns.js";
/** @import { Trace } from "page/trace.js" */

export class Rows {
  /**
   * @param {Trace} trace
   * @param {Int32Array} members items, in order of start
   */
  constructor({ items, rowCount }, members) {
    const { length } = members;
    const bounds = new Int32Array(rowCount + 1);
    for (let at = 0; at < length; at++) bounds[items.row[members[at]] + 1]++;
    for (let row = 0; row < rowCount; row++) bounds[row + 1] += bounds[row];

    this.members = members;
    /** Row `r` has the slots from `bounds[r]` up to `bounds[r + 1]`. The rest are by slot. */
    this.bounds = bounds;
    this.item = new Int32Array(length);
    this.site = new Int32Array(length);
    this.start = new Float64Array(length);
    this.end = new Float64Array(length);
    /** The summed durations in the row, up to and with this slot. */
    this.busy = new Float64Array(length);

    const free = bounds.slice();
    for (let at = 0; at < length; at++) {
      const item = members[at];
      const row = items.row[item];
      const slot = free[row]++;
      this.item[slot] = item;
      this.site[slot] = items.site[item];
      this.start[slot] = items.start[item];
      this.end[slot] = items.end[item];
      this.busy[slot] =
        (slot > bounds[row] ? this.busy[slot - 1] : 0) + items.end[item] - items.start[item];
    }
  }

  /**
   * The first slot from `low` that ends at `time` or later, or else `high`. Fastest if it is near.
   * @param {number} time
   * @param {number} low
   * @param {number} high
   */
  seek(time, low, high) {
    const { end } = this;
    let reach = 1;
    for (; low + reach <= high && end[low + reach - 1] < time; reach *= 2) low += reach;
    high = Math.min(high, low + reach - 1);
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (end[middle] < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * The item of `row` that is nearest to `time`, or `NONE` if that is further off than `slack`.
   * @param {number} row
   * @param {number} time
   * @param {number} slack
   */
  nearest(row, time, slack) {
    const [low, high] = [this.bounds[row], this.bounds[row + 1]];
    const slot = this.seek(time, low, high);
    const ahead = slot < high ? this.start[slot] - time : Infinity;
    const behind = slot > low ? time - this.end[slot - 1] : Infinity;
    if (Math.min(ahead, behind) > slack) return NONE;
    return this.item[ahead <= behind ? slot : slot - 1];
  }
}
