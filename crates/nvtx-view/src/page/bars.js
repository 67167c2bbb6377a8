// Draws the ranges and marks.
//
// Those with room for a label are drawn one by one. The rest are written as pixels into one line
// per row, which is then stretched to the row's height: that is what keeps a million ranges smooth.

import { element } from "page/dom.js";
import { formatDuration } from "page/format.js";
import { Labels } from "page/labels.js";
import { contextOf } from "page/surface.js";
import { cssColor, inkOn } from "page/theme.js";
import { nameOf, stolenFrom } from "page/trace.js";
/** @import { Scene } from "page/scene.js" */
/** @import { Rows } from "page/rows.js" */

/**
 * A row that is on screen.
 * @typedef {{ row: number, top: number, marks: boolean }} Line
 */

/** In CSS pixels, the narrowest range that is drawn by itself, and the room that a mark needs. */
const WIDE = 28;
const MARK_ROOM = 10;
const LABEL_INSET = 5;
/** The opacity of a pixel that its ranges hardly fill, out of 255. */
const FAINTEST = 150;
const DIMMED = 0.2;

/**
 * A colour as image data holds it, on a little-endian machine.
 * @param {number} color
 * @param {number} alpha
 */
function pixelOf(color, alpha) {
  return (alpha << 24) | ((color & 0xff) << 16) | (color & 0xff00) | (color >> 16);
}

/**
 * @param {Int32Array} strip
 * @param {number} left
 * @param {number} right
 * @param {number} pixel
 */
function paint(strip, left, right, pixel) {
  for (let x = Math.max(left, 0); x < Math.min(right, strip.length); x++) strip[x] = pixel;
}

export class Bars {
  #scene;
  #labels;
  #strips = contextOf(element("canvas"));
  #image = new ImageData(1, 1);

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
    this.#labels = new Labels(scene.surface.context);
  }

  /**
   * @param {Rows} rows
   * @param {Line[]} lines
   * @param {"plain" | "dimmed" | "lit"} look
   */
  draw(rows, lines, look) {
    const { surface, layout, theme } = this.#scene;
    const { context } = surface;
    const { width } = context.canvas;
    if (this.#image.width !== width || this.#image.height < lines.length) {
      this.#image = new ImageData(width, lines.length + 8);
      Object.assign(this.#strips.canvas, { width, height: this.#image.height });
    }
    const pixels = new Int32Array(this.#image.data.buffer).fill(0);
    const scans = lines.map((line, index) => {
      const strip = pixels.subarray(index * width, (index + 1) * width);
      return line.marks
        ? this.#scanMarks(rows, line.row, strip)
        : this.#scanRanges(rows, line.row, strip, look === "lit");
    });
    this.#strips.putImageData(this.#image, 0, 0);

    const dimmed = look === "dimmed";
    context.imageSmoothingEnabled = false;
    context.font = `12px ${theme.fontFamily}`;
    lines.forEach(({ row, top, marks }, index) => {
      const { alone, painted } = scans[index];
      const inset = marks ? 4 : 0;
      const [y, height] = [
        surface.snap(top + inset),
        surface.snap(layout.rowHeight - 1 - 2 * inset),
      ];
      context.globalAlpha = dimmed ? DIMMED : 1;
      if (painted)
        context.drawImage(this.#strips.canvas, 0, index, width, 1, 0, y, surface.width, height);
      for (const slot of alone) {
        if (marks) this.#drawMark(rows.item[slot], row, y + height / 2, dimmed);
        else this.#drawRange(rows.item[slot], y, height, dimmed);
      }
    });
    context.globalAlpha = 1;
  }

  /**
   * Paints a row's narrow ranges into `strip`, and returns the slots of the others.
   * @param {Rows} rows
   * @param {number} row
   * @param {Int32Array} strip
   * @param {boolean} lit whether even the thinnest must stand out
   */
  #scanRanges(rows, row, strip, lit) {
    const { viewport, theme, surface } = this.#scene;
    const { from, to } = viewport;
    const { start, end, site, busy } = rows;
    const scale = strip.length / viewport.span;
    const [wide, hairline] = [WIDE * surface.ratio, surface.hairline];
    const high = rows.bounds[row + 1];
    const alone = [];
    let painted = false;
    for (let slot = rows.seek(from, rows.bounds[row], high); slot < high && start[slot] <= to;) {
      const left = (start[slot] - from) * scale;
      const right = (end[slot] - from) * scale;
      // An unclosed range has no right edge, so it is always among these.
      if (right - left >= wide) {
        alone.push(slot++);
        continue;
      }
      painted = true;
      if (right - left >= hairline) {
        const gap = Number(right - left >= 4 * hairline);
        paint(
          strip,
          Math.round(left),
          Math.round(right) - gap,
          pixelOf(theme.colorOf(site[slot++]), 255),
        );
        continue;
      }
      // All that end in one hairline are drawn as one, the stronger the more of it they fill.
      const x = Math.floor(right / hairline) * hairline;
      const next = rows.seek(from + (x + hairline) / scale, slot + 1, high);
      const filled = Math.min(((busy[next - 1] - busy[slot]) * scale + right - left) / hairline, 1);
      const pixel = pixelOf(
        theme.thinColorOf(site[slot]),
        lit ? 255 : FAINTEST + (255 - FAINTEST) * filled,
      );
      paint(strip, x, x + (lit ? 2 : 1) * hairline, pixel);
      slot = next;
    }
    return { alone, painted };
  }

  /**
   * Paints a row's crowded marks into `strip`, and returns the slots of the others.
   * @param {Rows} rows
   * @param {number} row
   * @param {Int32Array} strip
   */
  #scanMarks(rows, row, strip) {
    const { viewport, theme, surface } = this.#scene;
    const { from, to } = viewport;
    const { start } = rows;
    const scale = strip.length / viewport.span;
    const room = (MARK_ROOM / viewport.width) * viewport.span;
    const [low, high] = [rows.bounds[row], rows.bounds[row + 1]];
    const alone = [];
    let painted = false;
    for (let slot = rows.seek(from, low, high); slot < high && start[slot] <= to;) {
      const time = start[slot];
      if (
        (slot === low || time - start[slot - 1] >= room) &&
        (slot + 1 === high || start[slot + 1] - time >= room)
      ) {
        alone.push(slot++);
        continue;
      }
      const x = Math.floor((time - from) * scale);
      paint(strip, x, x + surface.hairline, pixelOf(theme.thinColorOf(rows.site[slot]), 255));
      painted = true;
      slot = rows.seek(from + (x + surface.hairline) / scale, slot + 1, high);
    }
    return { alone, painted };
  }

  /**
   * @param {number} item
   * @param {number} y
   * @param {number} height
   * @param {boolean} dimmed
   */
  #drawRange(item, y, height, dimmed) {
    const { trace, surface, viewport, theme } = this.#scene;
    const { context } = surface;
    const [start, end] = [trace.items.start[item], trace.items.end[item]];
    const left = surface.snap(Math.max(viewport.xOf(start), -4));
    const right = surface.snap(Math.min(viewport.xOf(end), surface.width + 4)) - 1 / surface.ratio;
    const color = theme.colorOf(trace.items.site[item]);
    context.globalAlpha = dimmed ? DIMMED : 1;
    context.fillStyle = cssColor(color);
    context.beginPath();
    context.roundRect(left, y, right - left, height, 3);
    context.fill();
    if (end === Infinity) {
      context.fillStyle = theme.stripes;
      context.fill();
    }

    const x = Math.max(left, 0) + LABEL_INSET;
    const room = Math.min(right, surface.width) - x - 3;
    const name = nameOf(trace, item);
    const label = this.#labels.fit(name, room);
    if (!label) return;
    const baseline = surface.snap(y + height / 2 + 4);
    context.globalAlpha = dimmed ? 0.6 : 1;
    context.fillStyle = dimmed ? theme.muted : inkOn(color);
    context.fillText(label, x, baseline);
    if (label !== name) return;
    const offset = this.#labels.widthOf(name) + 7;
    const lasted = end - start - stolenFrom(trace, item);
    const length = end === Infinity ? "unclosed" : formatDuration(lasted);
    if (offset + this.#labels.widthOf(length) > room) return;
    context.globalAlpha *= 0.85;
    context.fillText(length, x + offset, baseline);
  }

  /**
   * @param {number} item
   * @param {number} row
   * @param {number} middle
   * @param {boolean} dimmed
   */
  #drawMark(item, row, middle, dimmed) {
    const { trace, surface, viewport, theme, rows } = this.#scene;
    const { context } = surface;
    const time = trace.items.start[item];
    const x = surface.snap(viewport.xOf(time));
    context.globalAlpha = dimmed ? DIMMED : 1;
    context.fillStyle = cssColor(theme.thinColorOf(trace.items.site[item]));
    context.beginPath();
    context.moveTo(x - 5, middle);
    context.lineTo(x, middle - 5);
    context.lineTo(x + 5, middle);
    context.lineTo(x, middle + 5);
    context.fill();

    // The label stops at the next of all marks, lit or not.
    const high = rows.bounds[row + 1];
    const next = rows.seek(time, rows.bounds[row], high) + 1;
    const limit = Math.min(
      next < high ? viewport.xOf(rows.start[next]) - 8 : Infinity,
      surface.width,
    );
    context.fillStyle = theme.ink;
    context.fillText(
      this.#labels.fit(nameOf(trace, item), limit - x - 8),
      x + 8,
      surface.snap(middle + 4),
    );
  }
}
