// Draws the scene. Every change ends in one frame being drawn.

import { drawArrows } from "page/arrows.js";
import { Bars } from "page/bars.js";
import { NONE } from "page/columns.js";
import { Tooltip, showSelection } from "page/details.js";
import { byId } from "page/dom.js";
import { clamp, counted, formatDuration } from "page/format.js";
import { Gutter } from "page/gutter.js";
import { FOLD_HEIGHT, isFolded } from "page/layout.js";
import { Overview } from "page/overview.js";
import { drawPath } from "page/path.js";
import { drawPlot } from "page/plots.js";
import { drawRuler, ticksOf } from "page/ruler.js";
import { Surface } from "page/surface.js";
import { Theme, watchTheme } from "page/theme.js";
import { isMark } from "page/trace.js";
/** @import { Line } from "page/bars.js" */
/** @import { Band } from "page/layout.js" */
/** @import { Scene } from "page/scene.js" */

export class Page {
  #scene;
  #ruler = new Surface(byId("ruler"));
  #tooltip = new Tooltip();
  #bars;
  #gutter;
  #frameRequested = false;

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
    this.overview = new Overview(scene, byId("overview"));
    this.#bars = new Bars(scene);
    this.#gutter = new Gutter(scene);

    scene.listen("look", () => this.#redraw());
    scene.listen("selection", () => {
      showSelection(scene);
      this.resize();
    });
    // A resized canvas is blank, so this cannot wait for the next frame.
    new ResizeObserver(() => this.resize()).observe(scene.surface.host);
    this.#watchPixelRatio();
    watchTheme(byId("theme"), () => {
      scene.theme = new Theme(scene.trace);
      scene.tell("selection");
    });
    this.resize();
  }

  /** Fits the canvases to their room, and draws at once. */
  resize() {
    const scene = this.#scene;
    for (const surface of [scene.surface, this.#ruler, this.overview.surface]) surface.measure();
    scene.viewport.width = scene.surface.width;
    scene.scrollTop = Math.min(scene.scrollTop, scene.maxScroll);
    this.#draw();
  }

  /** A window that moves to another screen may keep its size. */
  #watchPixelRatio() {
    const onChange = () => {
      this.resize();
      this.#watchPixelRatio();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", onChange, {
      once: true,
    });
  }

  #redraw() {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame(() => {
      this.#frameRequested = false;
      this.#scene.viewport.advance();
      this.#draw();
    });
  }

  #draw() {
    const scene = this.#scene;
    const { surface, viewport, theme, lit, scrollTop } = scene;
    const bands = scene.layout.between(scrollTop, scrollTop + surface.height);
    const ticks = ticksOf(viewport);
    scene.hovered = scene.pointer ? scene.hit(scene.pointer).item : NONE;

    surface.clear(theme.paper);
    for (const time of ticks.times)
      surface.fill(theme.grid, viewport.xOf(time), 0, 1, surface.height);
    const lines = bands.flatMap((band) => this.#drawBand(band));
    this.#bars.draw(scene.rows, lines, lit ? "dimmed" : "plain");
    if (lit) this.#bars.draw(lit, lines, "lit");
    drawArrows(scene);
    this.#drawGap();
    this.#outline(scene.hovered, 1);
    this.#outline(scene.anchor, 1);
    this.#outline(scene.selected, 2);
    drawPath(scene);

    drawRuler(scene, this.#ruler, ticks);
    this.overview.draw();
    this.#gutter.update(bands);
    this.#tooltip.update(scene);
    surface.host.style.cursor = scene.hovered === NONE ? "" : "pointer";
    const { length } = scene.trace;
    const whole = viewport.from <= 0 && viewport.to >= length;
    byId("shown").textContent = formatDuration(whole ? length : viewport.span);
    byId("shown-of").textContent = whole ? "whole trace" : `of ${formatDuration(length)}`;
  }

  /**
   * Draws what lies behind a band's rows, and returns those that are on screen.
   * @param {Band} band
   * @returns {Line[]}
   */
  #drawBand(band) {
    const { surface, layout, theme, scrollTop } = this.#scene;
    const { lane, counter, process, sample } = band;
    const [top, bottom] = [band.top - scrollTop, band.top + band.height - scrollTop];
    if (process)
      surface.fill(process.isSlow ? theme.warning : theme.grid, 0, top, surface.width, band.height);
    if (counter) drawPlot(this.#scene, counter, top + 3, band.height - 7);
    surface.fill(theme.line, 0, bottom - 1, surface.width, 1);
    if (sample !== NONE && isFolded(band))
      return [{ row: sample, top: top + (band.height - layout.rowHeight) / 2, marks: false }];
    /** @param {string} text @param {string} color @param {number} baseline */
    const write = (text, color, baseline) => {
      Object.assign(surface.context, { font: `11px ${theme.fontFamily}`, fillStyle: color });
      surface.context.fillText(text, 12, baseline);
    };
    // The column of names has room for its start only.
    if (process) write(`${band.name.slice(0, 500)} · ${band.note}`, theme.muted, bottom - 9);
    if (!lane) return [];
    if (isFolded(band)) {
      const more = counted(lane.rows - band.shown, "more row");
      write(`Show ${more}`, theme.accent, bottom - FOLD_HEIGHT / 2);
    }
    const lines = [];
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

  #drawGap() {
    const { gap, viewport, surface, theme } = this.#scene;
    if (!gap) return;
    const [left, right] = [gap.from, gap.to].map((time) =>
      clamp(viewport.xOf(time), -2, surface.width + 2),
    );
    surface.context.globalAlpha = 0.14;
    surface.fill(theme.accent, left, 0, right - left, surface.height);
    surface.context.globalAlpha = 1;
    for (const x of [left, right]) surface.fill(theme.accent, x, 0, 1, surface.height);
  }

  /**
   * @param {number} item or `NONE`
   * @param {number} weight
   */
  #outline(item, weight) {
    if (item === NONE) return;
    const { trace, layout, viewport, surface, scrollTop, theme } = this.#scene;
    const { context } = surface;
    const [lane, row] = [trace.lanes[trace.items.lane[item]], trace.items.row[item]];
    if (row - lane.firstRow >= layout.shownOf(lane)) return;
    const reach = isMark(trace, item) ? 7 : 0;
    const [left, right] = [
      viewport.xOf(trace.items.start[item]) - reach,
      viewport.xOf(trace.items.end[item]) + reach,
    ].map((x) => surface.snap(clamp(x, -8, surface.width + 8)));
    const top = surface.snap(layout.topOf(lane, row) - scrollTop);
    context.strokeStyle = theme.ink;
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
