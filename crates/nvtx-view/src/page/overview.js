// The whole trace in one strip: how many lanes are busy, what is lit, and what is in view.

import { Surface } from "page/surface.js";
/** @import { Scene } from "page/scene.js" */
/** @import { Rows } from "page/rows.js" */

const BINS = 1024;

export class Overview {
  #scene;
  #load;
  /** @type {{ rows: Rows, load: Float64Array } | undefined} */
  #lit;

  /**
   * @param {Scene} scene
   * @param {HTMLElement} host
   */
  constructor(scene, host) {
    this.#scene = scene;
    this.surface = new Surface(host);
    const outermost = scene.trace.lanes.filter((lane) => lane.rows > Number(lane.hasMarks));
    this.#load = this.#loadOf(
      scene.rows,
      outermost.map((lane) => lane.firstRow + Number(lane.hasMarks)),
    );
  }

  /** @param {number} x */
  timeAt(x) {
    const { least, most } = this.#scene.viewport;
    return least + (x / this.surface.width) * (most - least);
  }

  /**
   * For each bin, how many of `which` rows are busy on average. Even a mark counts a little.
   * @param {Rows} rows
   * @param {Iterable<number>} which
   */
  #loadOf({ bounds, start, end }, which) {
    const { least, most } = this.#scene.viewport;
    const scale = BINS / (most - least);
    const [load, rises] = [new Float64Array(BINS + 1), new Int32Array(BINS + 2)];
    for (const row of which) {
      for (let slot = bounds[row]; slot < bounds[row + 1]; slot++) {
        const left = (start[slot] - least) * scale;
        const right = Math.min((end[slot] - least) * scale, BINS);
        const first = Math.floor(left);
        const last = Math.floor(right);
        if (first === last) {
          load[first] += right - left + 1e-9;
          continue;
        }
        load[first] += first + 1 - left;
        load[last] += right - last;
        rises[first + 1]++;
        rises[last]--;
      }
    }
    for (let bin = 0, level = 0; bin < BINS; bin++) load[bin] += level += rises[bin];
    return load.subarray(0, BINS);
  }

  draw() {
    const { viewport, theme, lit, trace } = this.#scene;
    const { surface } = this;
    const { context, width, height } = surface;
    surface.clear(theme.panel);
    const [left, right] = [viewport.from, viewport.to].map(
      (time) => ((time - viewport.least) / (viewport.most - viewport.least)) * width,
    );
    const zoomed = right - left < width - 1;
    if (zoomed) {
      context.globalAlpha = 0.14;
      surface.fill(theme.accent, left, 0, right - left, height);
    }

    const peak = Math.max(...this.#load);
    context.globalAlpha = 0.35;
    this.#fillArea(
      this.#load,
      theme.muted,
      (load) => Math.max((load / peak) * (height - 9), 1),
      height - 4,
    );
    context.globalAlpha = 1;
    if (lit) {
      if (this.#lit?.rows !== lit) {
        this.#lit = { rows: lit, load: this.#loadOf(lit, new Int32Array(trace.rowCount).keys()) };
      }
      this.#fillArea(this.#lit.load, theme.accent, () => 3, height - 1);
    }
    surface.fill(theme.line, 0, height - 1, width, 1);
    if (!zoomed) return;
    for (const x of [left, right - 1]) surface.fill(theme.accent, x, 0, 1, height);
  }

  /**
   * @param {Float64Array} loads
   * @param {string} color
   * @param {(load: number) => number} heightOf
   * @param {number} floor
   */
  #fillArea(loads, color, heightOf, floor) {
    const { surface } = this;
    // As one path, bins that share a pixel do not darken it.
    surface.context.beginPath();
    loads.forEach((load, bin) => {
      if (load <= 0) return;
      const left = surface.snap((bin / BINS) * surface.width);
      const right = surface.snap(((bin + 1) / BINS) * surface.width);
      const height = surface.snap(heightOf(load));
      surface.context.rect(
        left,
        surface.snap(floor) - height,
        Math.max(right - left, 1 / surface.ratio),
        height,
      );
    });
    surface.context.fillStyle = color;
    surface.context.fill();
  }
}
