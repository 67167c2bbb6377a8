// The time ruler. Its zero is the first thing that the page shows.

import { CLOCK_FROM, formatTime } from "page/format.js";
/** @import { Scene } from "page/scene.js" */
/** @import { Surface } from "page/surface.js" */
/** @import { Viewport } from "page/viewport.js" */

/** @typedef {{ step: number, times: number[] }} Ticks */

const [SECOND, DAY] = [1e9, 86_400e9];
const CLOCK_STEPS = [10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 43_200];

/** @param {number} least @param {number} largest the time that chooses the labels' form */
function roundStep(least, largest) {
  const isClock = largest >= CLOCK_FROM && least > 5 * SECOND;
  const onClock = isClock && CLOCK_STEPS.find((seconds) => seconds * SECOND >= least);
  if (onClock) return onClock * SECOND;
  const unit = isClock ? DAY : 1;
  const power = unit * 10 ** Math.max(Math.floor(Math.log10(least / unit)), 0);
  return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}

/**
 * Round times, far enough apart for their labels.
 * @param {Viewport} viewport
 * @returns {Ticks}
 */
export function ticksOf({ from, to, span, width }) {
  const digits = Math.max(0, Math.log10(Math.max(to, 1) / span));
  const least = Math.max(((80 + 7 * digits) / width) * span, 1);
  const step = roundStep(least, to);
  const times = [];
  for (let count = Math.max(0, Math.floor(from / step)); count * step <= to; count++)
    times.push(count * step);
  return { step, times };
}

/**
 * @param {Scene} scene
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
