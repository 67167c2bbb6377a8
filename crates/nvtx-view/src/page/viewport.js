// The span of time that is in view.

import { clamp } from "page/format.js";

const GLIDE_MS = 160;

export class Viewport {
  /** In CSS pixels. */
  width = 1;
  /** @type {Record<"from" | "to" | "goalFrom" | "goalTo" | "began", number> | undefined} */
  #glide;
  #onChange;

  /**
   * @param {number} length the trace's
   * @param {() => void} onChange
   */
  constructor(length, onChange) {
    const margin = Math.max(length / 100, 1);
    this.least = this.from = -margin;
    this.most = this.to = Math.max(length, 10) + margin;
    // Narrower than this, a double could no longer tell neighbouring pixels apart.
    this.narrowest = Math.max(10, length * 1e-11);
    this.#onChange = onChange;
  }

  get span() {
    return this.to - this.from;
  }

  /** @param {number} time */
  xOf(time) {
    return ((time - this.from) / this.span) * this.width;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + (x / this.width) * this.span;
  }

  /** Where the view will come to rest, so that repeated keys add up. */
  get #goal() {
    return this.#glide ? [this.#glide.goalFrom, this.#glide.goalTo] : [this.from, this.to];
  }

  /**
   * @param {number} from
   * @param {number} to
   * @param {boolean} glide
   */
  show(from, to, glide) {
    const span = clamp(to - from, this.narrowest, this.most - this.least);
    const goalFrom = clamp((from + to - span) / 2, this.least, this.most - span);
    const goalTo = goalFrom + span;
    if (glide && !matchMedia("(prefers-reduced-motion: reduce)").matches) {
      this.#glide = { from: this.from, to: this.to, goalFrom, goalTo, began: performance.now() };
    } else {
      [this.from, this.to, this.#glide] = [goalFrom, goalTo, undefined];
    }
    this.#onChange();
  }

  showAll() {
    this.show(this.least, this.most, true);
  }

  /**
   * Shows a span with a little room around it.
   * @param {number} start
   * @param {number} end
   */
  frame(start, end) {
    const until = Math.min(end, this.most);
    const room = until > start ? (until - start) / 12 : this.span / 20;
    this.show(start - room, until + room, true);
  }

  /**
   * @param {number} factor above 1 zooms in
   * @param {number} x stays where it is
   * @param {boolean} glide
   */
  zoom(factor, x, glide) {
    const [from, to] = this.#goal;
    const span = clamp((to - from) / factor, this.narrowest, this.most - this.least);
    const start = from + (x / this.width) * (to - from - span);
    this.show(start, start + span, glide);
  }

  /**
   * @param {number} pixels toward later times
   * @param {boolean} glide
   */
  pan(pixels, glide) {
    const [from, to] = this.#goal;
    const shift = (pixels / this.width) * (to - from);
    this.show(from + shift, to + shift, glide);
  }

  /** Moves a glide on by one frame. */
  advance() {
    if (!this.#glide) return;
    const { from, to, goalFrom, goalTo, began } = this.#glide;
    const eased = 1 - (1 - Math.min((performance.now() - began) / GLIDE_MS, 1)) ** 3;
    if (eased === 1) {
      [this.from, this.to, this.#glide] = [goalFrom, goalTo, undefined];
      return this.#onChange();
    }
    // The eye takes equal ratios of the span for equal steps.
    const ratio = (goalTo - goalFrom) / (to - from);
    const part = Math.abs(ratio - 1) < 1e-3 ? eased : (ratio ** eased - 1) / (ratio - 1);
    this.from = from + (goalFrom - from) * part;
    this.to = to + (goalTo - to) * part;
    this.#onChange();
  }
}
