// What is in view and what is selected. It tells its listeners of each change, and draws nothing.

import { NONE } from "page/columns.js";
import { byId } from "page/dom.js";
import { clamp } from "page/format.js";
import { Layout, rowAt } from "page/layout.js";
import { Rows } from "page/rows.js";
import { Surface } from "page/surface.js";
import { Theme } from "page/theme.js";
import { indicesWhere } from "page/trace.js";
import { Viewport } from "page/viewport.js";
import { workOf } from "page/work.js";
/** @import { Band } from "page/layout.js" */
/** @import { Trace } from "page/trace.js" */
/** @import { Work } from "page/work.js" */

/**
 * In CSS pixels from the top left of the lanes.
 * @typedef {{ x: number, y: number }} Point
 */

/** @typedef {"look" | "view" | "selection"} Change each implies those before it */

export class Scene {
  scrollTop = 0;
  selected = NONE;
  hovered = NONE;
  /** The item that a gap is measured from. */
  anchor = NONE;
  /** @type {Point | undefined} */
  pointer;
  /** What the selection set in motion. @type {Work | undefined} */
  work;
  /** @type {Rows | undefined} */
  matches;
  surface = new Surface(byId("lanes"));
  /** @type {Record<Change, (() => void)[]>} */
  #listeners = { look: [], view: [], selection: [] };

  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.rows = new Rows(
      trace,
      indicesWhere(trace.items.count, () => true),
    );
    this.theme = new Theme(trace);
    this.layout = new Layout(trace, this.rows, this.surface.host.clientHeight);
    this.viewport = new Viewport(trace.length, () => this.tell("view"));
  }

  /**
   * @param {Change} change
   * @param {() => void} listener
   */
  listen(change, listener) {
    this.#listeners[change].push(listener);
  }

  /** @param {Change} change */
  tell(change) {
    for (const listener of this.#listeners[change]) listener();
    if (change !== "look") this.tell(change === "view" ? "look" : "view");
  }

  /** What stands out while all else is dimmed. */
  get lit() {
    return this.work?.rows ?? this.matches;
  }

  get maxScroll() {
    return Math.max(0, Math.floor(this.layout.height - this.surface.height));
  }

  /** The time between the anchor and the selection, or with `overlaps`, the time that they share. */
  get gap() {
    if (this.anchor === NONE || this.selected === NONE || this.anchor === this.selected) return;
    const { start, end } = this.trace.items;
    const earlierEnd = Math.min(end[this.anchor], end[this.selected], this.trace.length);
    const laterStart = Math.max(start[this.anchor], start[this.selected]);
    const [from, to] = [Math.min(earlierEnd, laterStart), Math.max(earlierEnd, laterStart)];
    return { from, to, overlaps: laterStart < earlierEnd };
  }

  /** @param {number} top */
  scrollTo(top) {
    this.scrollTop = Math.round(clamp(top, 0, this.maxScroll));
    this.tell("view");
  }

  /** @param {Band} band */
  toggle(band) {
    this.layout.toggle(band);
    this.scrollTo(Math.min(this.scrollTop, band.top));
  }

  /** @param {Point | undefined} point */
  pointAt(point) {
    this.pointer = point;
    this.tell("look");
  }

  /**
   * @param {number} item or `NONE`
   * @param {boolean | Work} work whether its own work lights up, or which does
   */
  select(item, work) {
    if (item === NONE || work === false) this.work = undefined;
    else this.work = work === true ? workOf(this.trace, item, this.work) : work;
    this.selected = item;
    if (item === NONE) this.anchor = NONE;
    this.tell("selection");
    // The footer has just taken its room from the lanes.
    this.keepSelectionInView();
  }

  keepSelectionInView() {
    const { trace, layout, surface, selected: item } = this;
    if (item === NONE) return;
    const top = layout.topOf(trace.lanes[trace.items.lane[item]], trace.items.row[item]);
    const lowest = top + layout.rowHeight + 4 - surface.height;
    if (lowest > this.scrollTop || top < this.scrollTop)
      this.scrollTo(Math.min(Math.max(lowest, this.scrollTop), top));
  }

  /** Measures from the selection to each later one, or stops that. */
  toggleAnchor() {
    this.anchor = this.anchor === this.selected ? NONE : this.selected;
    this.tell("selection");
  }

  /** @param {Rows | undefined} matches */
  showMatches(matches) {
    this.matches = matches;
    this.select(NONE, false);
  }

  /**
   * Selects `item`, and unfolds, scrolls, pans and zooms as little as lets it be seen.
   * @param {number} item
   * @param {boolean | Work} work as for `select`
   * @param {boolean} inTime whether to pan and zoom
   */
  goTo(item, work, inTime = true) {
    const { trace, layout, viewport, surface, scrollTop } = this;
    const [lane, row] = [trace.lanes[trace.items.lane[item]], trace.items.row[item]];
    layout.reveal(lane, row);
    this.select(item, work);
    const top = layout.topOf(lane, row);
    if (top < scrollTop || top + layout.rowHeight > scrollTop + surface.height)
      this.scrollTo(top - surface.height / 2);
    if (!inTime) return;

    const [start, end] = [trace.items.start[item], Math.min(trace.items.end[item], viewport.most)];
    const tooThin = end > start && viewport.xOf(end) - viewport.xOf(start) < 6;
    const span = tooThin ? (end - start) * 12 : Math.max(viewport.span, (end - start) * 1.2);
    if (tooThin || start < viewport.from || end > viewport.to)
      viewport.show((start + end - span) / 2, (start + end + span) / 2, true);
  }

  frameSelection() {
    const { start, end } = this.trace.items;
    if (this.work) this.viewport.frame(this.work.start, this.work.end);
    else if (this.selected !== NONE) this.viewport.frame(start[this.selected], end[this.selected]);
  }

  /**
   * What is at a point. What is lit comes first, however thin.
   * @param {Point} point
   * @returns {{ band: Band | undefined, depth: number, item: number }}
   */
  hit({ x, y }) {
    const { layout, viewport } = this;
    const band = layout.between(y + this.scrollTop, y + this.scrollTop).at(0);
    const depth = band ? layout.depthAt(band, y + this.scrollTop) : NONE;
    const row = band ? rowAt(band, depth) : NONE;
    if (row === NONE) return { band, depth, item: NONE };
    const slack = ((band?.lane?.hasMarks && depth === 0 ? 6 : 3) / viewport.width) * viewport.span;
    const time = viewport.timeAt(x);
    const lit = this.lit?.nearest(row, time, slack) ?? NONE;
    return { band, depth, item: lit === NONE ? this.rows.nearest(row, time, slack) : lit };
  }
}
