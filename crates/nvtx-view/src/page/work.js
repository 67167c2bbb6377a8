// What a call caused: its own ranges, tasks and kernels, and those of the calls made inside it. Outside
// any call, a range has the kernels that it launched.

import { NONE } from "page/columns.js";
import { Rows } from "page/rows.js";
import { inOrder, indicesWhere, launcherOf } from "page/trace.js";
/** @import { Trace } from "page/trace.js" */

/**
 * @typedef {object} Work
 * @property {number} item one that leads to it
 * @property {number} call `NONE` for the GPU work of a range
 * @property {number} start
 * @property {number} end
 * @property {number} childCalls at any depth
 * @property {Rows} rows
 * @property {Int32Array} tasks
 * @property {Int32Array} gpu the items that ran on a GPU
 */

const [UNKNOWN, INSIDE, OUTSIDE] = [0, 1, 2];

/**
 * Says whether a node of a forest is `root` or lies under it. Each is visited once, however deep.
 * @param {Int32Array} parents
 * @param {number} root
 */
function familyOf(parents, root) {
  const family = new Uint8Array(parents.length);
  family[root] = INSIDE;
  for (let node = 0; node < parents.length; node++) {
    let known = node;
    while (known !== NONE && family[known] === UNKNOWN) known = parents[known];
    const verdict = known === NONE ? OUTSIDE : family[known];
    for (let step = node; step !== known; step = parents[step]) family[step] = verdict;
  }
  return (/** @type {number} */ node) => node !== NONE && family[node] === INSIDE;
}

/**
 * @param {Trace} trace
 * @param {(item: number) => boolean} belongs
 * @param {number} start
 * @param {number} end
 */
function gather(trace, belongs, start, end) {
  const { items, launches } = trace;
  const rows = new Rows(trace, inOrder(trace, indicesWhere(items.count, belongs)));
  const gpu = rows.members.filter((item) => item >= launches.first);
  return {
    rows,
    gpu,
    start,
    end: gpu.reduce((last, item) => Math.max(last, items.end[item]), end),
  };
}

/**
 * @param {Trace} trace
 * @param {number} item
 * @returns {Work | undefined}
 */
function launchedWith(trace, item) {
  const { items, launches } = trace;
  const range = item >= launches.first ? launcherOf(trace, item) : item;
  if (range === NONE || !launches.owner.includes(range)) return;
  const parts = gather(
    trace,
    familyOf(launches.owner, range),
    items.start[range],
    items.end[range],
  );
  return { item, call: NONE, childCalls: 0, tasks: new Int32Array(), ...parts };
}

/**
 * The work that `item` is a part of, if any.
 * @param {Trace} trace
 * @param {number} item
 * @param {Work | undefined} last is returned if it is the same
 * @returns {Work | undefined}
 */
export function workOf(trace, item, last) {
  const { items, calls, tasks } = trace;
  const call = items.call[item];
  if (call === NONE) return launchedWith(trace, item);
  if (call === last?.call) return last;
  const belongs = familyOf(calls.parent, call);
  const [start, duration] = [calls.start[call], calls.duration[call]];
  const end = duration === NONE ? Infinity : start + duration;
  return {
    item,
    call,
    childCalls: indicesWhere(calls.parent.length, belongs).length - 1,
    tasks: indicesWhere(tasks.call.length, (task) => belongs(tasks.call[task])),
    ...gather(trace, (item) => belongs(items.call[item]), start, end),
  };
}
