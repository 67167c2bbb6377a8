// Draws a counter as steps: each value holds until the next sample, or until its process ends.

import { formatValue } from "page/format.js";
import { firstWhere } from "page/trace.js";
/** @import { Scene } from "page/scene.js" */
/** @import { Counter } from "page/tracks.js" */

const BLOCK = 128;

/** The least and the greatest finite value of any run of samples, found a block at a time. */
class Extremes {
  /** @param {Float64Array} values */
  constructor(values) {
    this.values = values;
    this.blocks = Array.from({ length: Math.floor(values.length / BLOCK) }, (_, block) =>
      this.#between(block * BLOCK, (block + 1) * BLOCK, []),
    );
    this.all = this.of(0, values.length);
  }

  /** @param {number} first @param {number} end */
  of(first, end) {
    return this.#between(first, end, this.blocks);
  }

  /** @param {number} first @param {number} end @param {number[][]} blocks */
  #between(first, end, blocks) {
    let [least, most] = [Infinity, -Infinity];
    for (let at = first; at < end;) {
      const block = at % BLOCK === 0 && at + BLOCK <= end ? blocks[at / BLOCK] : undefined;
      const value = this.values[at];
      if (block) [least, most] = [Math.min(least, block[0]), Math.max(most, block[1])];
      else if (Number.isFinite(value)) {
        least = Math.min(least, value);
        most = Math.max(most, value);
      }
      at += block ? BLOCK : 1;
    }
    return [least, most];
  }
}

/** @type {WeakMap<Counter, Extremes>} */
const EXTREMES = new WeakMap();

/**
 * The sample that holds at `time`; -1 before the first and after its process's end.
 * @param {Counter} counter
 * @param {number} time
 */
export function sampleAt({ times, process }, time) {
  return time > process.end ? -1 : firstWhere(times.length, (at) => times[at] > time) - 1;
}

/**
 * @param {Scene} scene
 * @param {Counter} counter
 * @param {number} top
 * @param {number} height
 */
export function drawPlot({ surface, viewport, theme }, counter, top, height) {
  const { times, values, process } = counter;
  const extremes = EXTREMES.get(counter) ?? new Extremes(values);
  EXTREMES.set(counter, extremes);
  const [floor, ceiling] = [Math.min(extremes.all[0], 0), Math.max(extremes.all[1], 0)];
  /** @param {number} value */
  const yOf = (value) =>
    surface.snap(top + height * (1 - (value - floor) / (ceiling - floor || 1)));
  const [area, line] = [new Path2D(), new Path2D()];
  const last = Math.min(viewport.xOf(process.end), surface.width);
  const after = (/** @type {number} */ time) => firstWhere(times.length, (at) => times[at] > time);

  // A pixel shows the whole span of the values in it, so that no peak is lost.
  for (let first = Math.max(after(viewport.from) - 1, 0); first < times.length;) {
    const x = Math.floor(Math.max(viewport.xOf(times[first]), -1));
    if (x > last) break;
    const end = Math.max(after(viewport.timeAt(x + 1)), first + 1);
    const [least, most] = extremes.of(Math.max(first - 1, 0), end);
    if (least <= most) line.rect(x, yOf(most), 1, yOf(least) - yOf(most) + 1);
    const next = end < times.length ? Math.floor(viewport.xOf(times[end])) : last;
    const [width, held] = [Math.min(next, last) - x, values[end - 1]];
    if (Number.isFinite(held)) {
      line.rect(x, yOf(held), width, 1);
      area.rect(x, Math.min(yOf(held), yOf(0)), width, Math.abs(yOf(0) - yOf(held)));
    }
    first = end;
  }
  const { context } = surface;
  context.fillStyle = theme.accent;
  context.globalAlpha = 0.16;
  context.fill(area);
  context.globalAlpha = 1;
  context.fill(line);
  context.font = `11px ${theme.fontFamily}`;
  context.fillStyle = theme.muted;
  context.fillText(`${formatValue(floor)} to ${formatValue(ceiling)} ${counter.unit}`, 5, top + 11);
}
