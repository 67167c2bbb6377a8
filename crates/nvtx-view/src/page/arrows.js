// An arrow from where each task or kernel of the selection was set off to where it first ran.

import { NONE } from "page/columns.js";
import { clamp } from "page/format.js";
/** @import { Scene } from "page/scene.js" */
/** @import { Lane } from "page/tracks.js" */

/** More would hide the ranges, so beyond this an even sample is drawn. */
const MOST_ARROWS = 64;

/** @typedef {{ item: number, lane: number, time: number }} Arrow to an item, from a lane at a time */

/** @param {Scene} scene */
export function drawArrows(scene) {
  const { trace, selected, hovered, work } = scene;
  const { tasks, launches, items } = trace;
  /** @param {number} task */
  const ofTask = (task) => ({
    item: tasks.item[task],
    lane: tasks.wait[task] === NONE ? NONE : tasks.submitter[task],
    time: tasks.start[task] - tasks.wait[task],
  });
  /** @param {number} item */
  const ofLaunch = (item) => ({
    item,
    lane: launches.lane[item - launches.first],
    time: launches.time[item - launches.first],
  });
  if (work) drawSample(scene, work.tasks, ofTask);
  if (work) drawSample(scene, work.gpu, ofLaunch);
  for (const item of [selected, hovered].filter((item) => item !== NONE)) {
    const isLit = work?.rows.nearest(items.row[item], items.start[item], 0) === item;
    const task = item === selected || isLit ? items.task[item] : NONE;
    const arrow = item >= launches.first ? ofLaunch(item) : work && task !== NONE && ofTask(task);
    if (arrow && isInView(scene, arrow)) drawArrow(scene, arrow, true);
  }
}

/** @param {Scene} scene @param {Arrow} arrow */
function isInView({ trace, viewport }, { item, lane, time }) {
  return (
    item !== NONE &&
    lane !== NONE &&
    trace.items.start[item] >= viewport.from &&
    time <= viewport.to
  );
}

/**
 * @param {Scene} scene
 * @param {Int32Array} members
 * @param {(member: number) => Arrow} arrowOf
 */
function drawSample(scene, members, arrowOf) {
  let count = 0;
  for (let at = 0; at < members.length; at++)
    count += Number(isInView(scene, arrowOf(members[at])));
  const stride = Math.ceil(count / MOST_ARROWS);
  for (let at = 0, seen = 0; at < members.length; at++) {
    const arrow = arrowOf(members[at]);
    if (isInView(scene, arrow) && seen++ % stride === 0) drawArrow(scene, arrow, false);
  }
}

/**
 * The row of the innermost range that the submitter was in, of those that can be seen.
 * @param {Scene} scene
 * @param {Lane} lane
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
 * @param {Scene} scene
 * @param {Arrow} arrow
 * @param {boolean} strong
 */
function drawArrow(scene, { item, lane, time: submitted }, strong) {
  const { trace, viewport, layout, surface, theme, scrollTop } = scene;
  const { items, lanes } = trace;
  const { context } = surface;
  const submitter = lanes[lane];
  // A canvas loses its way among coordinates that are very far out.
  /** @param {number} value */
  const near = (value) => clamp(value, -3e4, 3e4);
  const middle = (layout.rowHeight - 1) / 2 - scrollTop;
  const [x0, x1] = [near(viewport.xOf(submitted)), near(viewport.xOf(items.start[item]))];
  const from = layout.topOf(submitter, submittingRow(scene, submitter, submitted));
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
