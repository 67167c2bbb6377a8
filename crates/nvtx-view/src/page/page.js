// What the page shows and what is selected. Every change ends in one frame being drawn.

import { drawArrows } from "page/arrows.js";
import { Bars } from "page/bars.js";
import { NONE } from "page/columns.js";
import { Tooltip, showSelection } from "page/details.js";
import { byId } from "page/dom.js";
import { clamp, counted, formatDuration } from "page/format.js";
import { Gutter } from "page/gutter.js";
import { FOLD_HEIGHT, Layout, isFolded } from "page/layout.js";
import { Overview } from "page/overview.js";
import { Rows } from "page/rows.js";
import { drawRuler, ticksOf } from "page/ruler.js";
import { Surface } from "page/surface.js";
import { Theme, watchTheme } from "page/theme.js";
import { indicesWhere, isMark } from "page/trace.js";
import { Viewport } from "page/viewport.js";
import { workOf } from "page/work.js";
/** @import { Line } from "page/bars.js" */
/** @import { Band } from "page/layout.js" */
/** @import { Trace } from "page/trace.js" */
/** @import { Work } from "page/work.js" */

/**
 * In CSS pixels from the top left of the lanes.
 * @typedef {{ x: number, y: number }} Point
 */

export class Page {
  scrollTop = 0;
  selected = NONE;
  hovered = NONE;
  /** @type {Point | undefined} */
  pointer;
  /** That of the call that was clicked. @type {Work | undefined} */
  work;
  /** @type {Rows | undefined} */
  matches;
  surface = new Surface(byId("lanes"));
  #ruler = new Surface(byId("ruler"));
  #tooltip = new Tooltip();
  #bars;
  #gutter;
  #frameRequested = false;

  /** @param {Trace} trace */
  constructor(trace) {
    this.trace = trace;
    this.rows = new Rows(
      trace,
      indicesWhere(trace.items.count, () => true),
    );
    this.theme = new Theme(trace);
    this.layout = new Layout(trace, this.surface.host.clientHeight);
    this.viewport = new Viewport(trace.items.last, () => this.#redraw());
    /** @type {Overview} */
    this.overview = new Overview(this, byId("overview"));
    this.#bars = new Bars(this);
    this.#gutter = new Gutter(this);

    // A resized canvas is blank, so this cannot wait for the next frame.
    new ResizeObserver(() => this.#resize()).observe(this.surface.host);
    this.#watchPixelRatio();
    watchTheme(byId("theme"), () => {
      this.theme = new Theme(trace);
      showSelection(this);
      this.#redraw();
    });
    this.#resize();
  }

  /** What stands out while all else is dimmed. */
  get lit() {
    return this.work?.rows ?? this.matches;
  }

  get maxScroll() {
    return Math.max(0, Math.floor(this.layout.height - this.surface.height));
  }

  /** @param {number} top */
  scrollTo(top) {
    this.scrollTop = Math.round(clamp(top, 0, this.maxScroll));
    this.#redraw();
  }

  /** @param {Band} band */
  toggle(band) {
    this.layout.toggle(band);
    this.scrollTo(Math.min(this.scrollTop, band.top));
  }

  /** @param {Point | undefined} point */
  pointAt(point) {
    this.pointer = point;
    if ((point ? this.hit(point).item : NONE) === this.hovered) this.#tooltip.update(this);
    else this.#redraw();
  }

  /**
   * @param {number} item or `NONE`
   * @param {boolean} withCall whether its call's work lights up
   */
  select(item, withCall) {
    const call = item !== NONE && withCall ? this.trace.items.call[item] : NONE;
    if (call !== this.work?.call) this.work = call === NONE ? undefined : workOf(this.trace, call);
    this.selected = item;
    showSelection(this);
    this.#redraw();
  }

  /** @param {Rows | undefined} matches */
  showMatches(matches) {
    this.matches = matches;
    this.select(NONE, false);
  }

  /** Unfolds, scrolls, pans and zooms, as little as lets `item` be seen. @param {number} item */
  reveal(item) {
    const { trace, layout, viewport, surface } = this;
    const [lane, row] = [trace.lanes[trace.items.lane[item]], trace.items.row[item]];
    layout.reveal(lane, row);
    // The footer may just have grown.
    this.#resize();
    const top = layout.topOf(lane, row);
    if (top < this.scrollTop || top + layout.rowHeight > this.scrollTop + surface.height)
      this.scrollTo(top - surface.height / 2);

    const [start, end] = [trace.items.start[item], Math.min(trace.items.end[item], viewport.most)];
    const tooThin = end > start && viewport.xOf(end) - viewport.xOf(start) < 6;
    const span = tooThin ? (end - start) * 12 : Math.max(viewport.span, (end - start) * 1.2);
    if (tooThin || start < viewport.from || end > viewport.to)
      viewport.show((start + end - span) / 2, (start + end + span) / 2, true);
  }

  frameSelection() {
    const { items, calls } = this.trace;
    if (this.work) {
      const [start, duration] = [calls.start[this.work.call], calls.duration[this.work.call]];
      this.viewport.frame(start, duration === NONE ? Infinity : start + duration);
    } else if (this.selected !== NONE) {
      this.viewport.frame(items.start[this.selected], items.end[this.selected]);
    }
  }

  /**
   * What is at a point.
   * @param {Point} point
   * @returns {{ band: Band | undefined, depth: number, item: number }}
   */
  hit({ x, y }) {
    const { layout, viewport } = this;
    const band = layout.between(y + this.scrollTop, y + this.scrollTop).at(0);
    const depth = band ? layout.depthAt(band, y + this.scrollTop) : NONE;
    if (!band?.lane || depth < 0 || depth >= band.shown) return { band, depth, item: NONE };
    const slack = ((band.lane.hasMarks && depth === 0 ? 6 : 3) / viewport.width) * viewport.span;
    return {
      band,
      depth,
      item: this.rows.nearest(band.lane.firstRow + depth, viewport.timeAt(x), slack),
    };
  }

  /** A window that moves to another screen may keep its size. */
  #watchPixelRatio() {
    const onChange = () => {
      this.#resize();
      this.#watchPixelRatio();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", onChange, {
      once: true,
    });
  }

  #resize() {
    for (const surface of [this.surface, this.#ruler, this.overview.surface]) surface.measure();
    this.viewport.width = this.surface.width;
    this.scrollTop = Math.min(this.scrollTop, this.maxScroll);
    this.#draw();
  }

  #redraw() {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame(() => {
      this.#frameRequested = false;
      this.viewport.advance();
      this.#draw();
    });
  }

  #draw() {
    const { surface, viewport, theme, lit, work } = this;
    const bands = this.layout.between(this.scrollTop, this.scrollTop + surface.height);
    const ticks = ticksOf(viewport);
    this.hovered = this.pointer ? this.hit(this.pointer).item : NONE;

    surface.clear(theme.paper);
    for (const time of ticks.times)
      surface.fill(theme.grid, viewport.xOf(time), 0, 1, surface.height);
    const lines = bands.flatMap((band) => this.#drawBand(band));
    this.#bars.draw(this.rows, lines, lit ? "dimmed" : "plain");
    if (lit) this.#bars.draw(lit, lines, "lit");
    if (work) drawArrows(this, work);
    this.#outline(this.hovered, 1);
    this.#outline(this.selected, 2);

    drawRuler(this, this.#ruler, ticks);
    this.overview.draw();
    this.#gutter.update(bands);
    this.#tooltip.update(this);
    surface.host.style.cursor = this.hovered === NONE ? "" : "pointer";
    const { last } = this.trace.items;
    const whole = viewport.from <= 0 && viewport.to >= last;
    byId("shown").textContent = formatDuration(whole ? last : viewport.span);
    byId("shown-of").textContent = whole ? "whole trace" : `of ${formatDuration(last)}`;
  }

  /**
   * Draws what lies behind a band's rows, and returns those that are on screen.
   * @param {Band} band
   */
  #drawBand(band) {
    const { surface, layout, theme, scrollTop } = this;
    const { lane } = band;
    const bottom = band.top + band.height - scrollTop;
    if (!lane) surface.fill(theme.grid, 0, band.top - scrollTop, surface.width, band.height);
    surface.fill(theme.line, 0, bottom - 1, surface.width, 1);
    /** @type {Line[]} */
    const lines = [];
    if (!lane) return lines;
    if (isFolded(band)) {
      surface.context.font = `11px ${theme.fontFamily}`;
      surface.context.fillStyle = theme.accent;
      surface.context.fillText(
        `Show ${counted(lane.rows - band.shown, "more row")}`,
        12,
        bottom - FOLD_HEIGHT / 2,
      );
    }
    const last = Math.min(layout.depthAt(band, scrollTop + surface.height), band.shown - 1);
    for (let depth = Math.max(layout.depthAt(band, scrollTop), 0); depth <= last; depth++) {
      lines.push({
        row: lane.firstRow + depth,
        top: layout.topAt(band, depth) - scrollTop,
        marks: lane.hasMarks && depth === 0,
      });
    }
    return lines;
  }

  /**
   * @param {number} item or `NONE`
   * @param {number} weight
   */
  #outline(item, weight) {
    if (item === NONE) return;
    const { trace, layout, viewport, surface } = this;
    const { context } = surface;
    const [lane, row] = [trace.lanes[trace.items.lane[item]], trace.items.row[item]];
    if (row - lane.firstRow >= layout.shownOf(lane)) return;
    const reach = isMark(trace, item) ? 7 : 0;
    const [left, right] = [
      viewport.xOf(trace.items.start[item]) - reach,
      viewport.xOf(trace.items.end[item]) + reach,
    ].map((x) => surface.snap(clamp(x, -8, surface.width + 8)));
    const top = surface.snap(layout.topOf(lane, row) - this.scrollTop);
    context.strokeStyle = this.theme.ink;
    context.lineWidth = weight;
    context.beginPath();
    context.roundRect(
      left - weight / 2,
      top - weight / 2,
      Math.max(right - left, 1) + weight,
      layout.rowHeight - 1 + weight,
      3,
    );
    context.stroke();
  }
}
