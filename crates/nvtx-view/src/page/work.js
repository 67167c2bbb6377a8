// What a call caused: its own ranges and tasks, and those of the calls made inside it.

import { NONE } from "page/columns.js";
import { Rows } from "page/rows.js";
import { indicesWhere } from "page/trace.js";
/** @import { Trace } from "page/trace.js" */

/** @typedef {ReturnType<typeof workOf>} Work */

const [UNKNOWN, INSIDE, OUTSIDE] = [0, 1, 2];

/**
 * For each call, whether it is `root` or was made inside it. Each is visited once, however deep.
 * @param {Int32Array} parents
 * @param {number} root
 */
function familyOf(parents, root) {
  const family = new Uint8Array(parents.length);
  family[root] = INSIDE;
  for (let call = 0; call < parents.length; call++) {
    let known = call;
    while (known !== NONE && family[known] === UNKNOWN) known = parents[known];
    const verdict = known === NONE ? OUTSIDE : family[known];
    for (let step = call; step !== known; step = parents[step]) family[step] = verdict;
  }
  return family;
}

/**
 * @param {Trace} trace
 * @param {number} call
 */
export function workOf(trace, call) {
  const { items, calls, tasks } = trace;
  const family = familyOf(calls.parent, call);
  /** @param {number} owner */
  const belongs = (owner) => owner !== NONE && family[owner] === INSIDE;
  return {
    call,
    childCalls: indicesWhere(family.length, belongs).length - 1,
    rows: new Rows(
      trace,
      indicesWhere(items.count, (item) => belongs(items.call[item])),
    ),
    tasks: indicesWhere(tasks.call.length, (task) => belongs(tasks.call[task])),
  };
}
