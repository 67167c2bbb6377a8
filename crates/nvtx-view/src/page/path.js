// The critical path of the selected call: a line under the work and the waits that decided its end.

import { NONE } from "page/columns.js";
import { clamp, formatDuration } from "page/format.js";
import { firstWhere } from "page/trace.js";
/** @import { Scene } from "page/scene.js" */
/** @import { Trace } from "page/trace.js" */

const KINDS = ["running", "queued", "on a GPU"];
const [QUEUED, ON_GPU] = [1, 2];

/**
 * The first step of a call's path, and the one after its last.
 * @param {Trace} trace
 * @param {number} call
 */
function stepsOf({ steps }, call) {
  return [call, call + 1].map((one) =>
    firstWhere(steps.call.length, (step) => steps.call[step] >= one),
  );
}

/**
 * As "3 ms running, 1 ms queued"; empty if it has no path.
 * @param {Trace} trace
 * @param {number} call
 */
export function describePath(trace, call) {
  const [[first, end], totals] = [stepsOf(trace, call), KINDS.map(() => 0)];
  for (let step = first; step < end; step++)
    totals[trace.steps.kind[step]] += trace.steps.duration[step];
  return KINDS.flatMap((kind, at) =>
    totals[at] > 0 ? [`${formatDuration(totals[at])} ${kind}`] : [],
  ).join(", ");
}

/** @param {Scene} scene */
export function drawPath({ trace, work, viewport, layout, surface, theme, scrollTop }) {
  if (!work || work.call === NONE) return;
  const { steps, items, lanes } = trace;
  const [first, end] = stepsOf(trace, work.call);
  const [solid, dashed] = [new Path2D(), new Path2D()];
  let lastY = NaN;
  for (let step = first; step < end; step++) {
    const [from, to] = [steps.start[step], steps.start[step] + steps.duration[step]];
    if (to < viewport.from || from > viewport.to) continue;
    const onGpu =
      steps.kind[step] === ON_GPU ? work.gpu.find((item) => items.end[item] === to) : undefined;
    const item = onGpu ?? steps.item[step];
    if (item === NONE) continue;
    const top = layout.topOf(lanes[items.lane[item]], items.row[item]) - scrollTop;
    const y = clamp(top + layout.rowHeight - 1, -9, surface.height + 9);
    const [left, right] = [from, to].map((time) =>
      clamp(viewport.xOf(time), -9, surface.width + 9),
    );
    const path = steps.kind[step] === QUEUED ? dashed : solid;
    path.moveTo(left, y);
    path.lineTo(right, y);
    dashed.moveTo(left, Number.isNaN(lastY) ? y : lastY);
    dashed.lineTo(left, y);
    lastY = y;
  }
  const { context } = surface;
  context.strokeStyle = theme.alert;
  context.lineWidth = 4;
  context.stroke(solid);
  context.lineWidth = 1.5;
  context.setLineDash([4, 3]);
  context.stroke(dashed);
  context.setLineDash([]);
}
