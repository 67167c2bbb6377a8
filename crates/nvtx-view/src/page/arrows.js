// An arrow from where each task of the selected call was submitted to where it first ran.

import { NONE } from "page/columns.js";
import { clamp } from "page/format.js";
/** @import { Page } from "page/page.js" */
/** @import { Work } from "page/work.js" */

/** More would hide the ranges, so beyond this an even sample is drawn. */
const MOST_ARROWS = 64;

/**
 * @param {Page} page
 * @param {Work} work
 */
export function drawArrows(page, work) {
  const { trace, viewport, selected, hovered } = page;
  const { start, wait, item } = trace.tasks;
  /** @param {number} task */
  const inView = (task) =>
    item[task] !== NONE &&
    wait[task] !== NONE &&
    start[task] >= viewport.from &&
    start[task] - wait[task] <= viewport.to;

  let count = 0;
  for (let at = 0; at < work.tasks.length; at++) count += Number(inView(work.tasks[at]));
  const stride = Math.ceil(count / MOST_ARROWS);
  const chosen = [selected, hovered].map((one) => (one === NONE ? NONE : trace.items.task[one]));
  for (let at = 0, seen = 0; at < work.tasks.length; at++) {
    const task = work.tasks[at];
    if (!inView(task)) continue;
    const strong = task === chosen[0] || task === chosen[1];
    if (seen++ % stride === 0 || strong) drawArrow(page, task, strong);
  }
}

/**
 * The row of the innermost range that the submitter was in, of those that can be seen.
 * @param {Page} page
 * @param {import("page/trace.js").Lane} lane
 * @param {number} time
 */
function submittingRow({ rows, layout }, lane, time) {
  let low = lane.firstRow + Number(lane.hasMarks);
  let high = lane.firstRow + layout.shownOf(lane) - 1;
  if (high < low) return lane.firstRow;
  while (low < high) {
    const middle = (low + high + 1) >>> 1;
    if (rows.nearest(middle, time, 0) === NONE) high = middle - 1;
    else low = middle;
  }
  return low;
}

/**
 * @param {Page} page
 * @param {number} task
 * @param {boolean} strong
 */
function drawArrow(page, task, strong) {
  const { trace, viewport, layout, surface, theme, scrollTop } = page;
  const { tasks, items, lanes } = trace;
  const { context } = surface;
  const item = tasks.item[task];
  const submitted = tasks.start[task] - tasks.wait[task];
  const submitter = lanes[tasks.submitter[task]];
  // A canvas loses its way among coordinates that are very far out.
  /** @param {number} value */
  const near = (value) => clamp(value, -3e4, 3e4);
  const middle = (layout.rowHeight - 1) / 2 - scrollTop;
  const [x0, x1] = [near(viewport.xOf(submitted)), near(viewport.xOf(tasks.start[task]))];
  const from = layout.topOf(submitter, submittingRow(page, submitter, submitted));
  const to = layout.topOf(lanes[items.lane[item]], items.row[item]);
  // It leaves from the edge that faces the task, and so keeps off the label.
  const y0 = near(from + middle + (to < from ? -1 : 1) * ((layout.rowHeight - 1) / 2));
  const y1 = near(to + middle);
  const bend = clamp((x1 - x0) / 2, 16, 80);

  context.globalAlpha = strong ? 1 : 0.6;
  context.strokeStyle = context.fillStyle = theme.ink;
  context.lineWidth = strong ? 1.75 : 1;
  context.beginPath();
  context.moveTo(x0, y0);
  context.bezierCurveTo(x0, y0 + (y1 - y0) * 0.7, x1 - bend, y1, x1 - 5, y1);
  context.stroke();
  context.beginPath();
  context.arc(x0, y0, 2, 0, 2 * Math.PI);
  context.moveTo(x1, y1);
  context.lineTo(x1 - 6, y1 - 3.5);
  context.lineTo(x1 - 6, y1 + 3.5);
  context.fill();
  context.globalAlpha = 1;
}
