// The time ruler. Its zero is the first thing that the page shows.

import { formatTime } from "page/format.js";
/** @import { Page } from "page/page.js" */
/** @import { Surface } from "page/surface.js" */
/** @import { Viewport } from "page/viewport.js" */

/** @typedef {{ step: number, times: number[] }} Ticks */

/**
 * Round times, far enough apart for their labels.
 * @param {Viewport} viewport
 * @returns {Ticks}
 */
export function ticksOf({ from, to, span, width }) {
  const digits = Math.max(0, Math.log10(Math.max(to, 1) / span));
  const least = Math.max(((80 + 7 * digits) / width) * span, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
  const times = [];
  for (let count = Math.max(0, Math.floor(from / step)); count * step <= to; count++)
    times.push(count * step);
  return { step, times };
}

/**
 * @param {Page} page
 * @param {Surface} surface
 * @param {Ticks} ticks
 */
export function drawRuler({ viewport, theme }, surface, { step, times }) {
  const { context, width, height } = surface;
  surface.clear(theme.panel);
  surface.fill(theme.line, 0, height - 1, width, 1);
  context.font = `11px ${theme.fontFamily}`;
  for (const time of times) {
    const x = viewport.xOf(time);
    surface.fill(theme.line, x, 5, 1, height - 5);
    for (let fifth = 1; fifth < 5 && step >= 5; fifth++) {
      surface.fill(theme.line, viewport.xOf(time + (step * fifth) / 5), height - 4, 1, 3);
    }
    const label = time === 0 ? "0" : formatTime(time, step, viewport.to);
    if (x + 5 + context.measureText(label).width > width) break;
    context.fillStyle = theme.muted;
    context.fillText(label, surface.snap(x + 5), 15);
  }
}
