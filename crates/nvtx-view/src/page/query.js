// What a search means: a part of a name in any case, or a field's value as `--where` takes it.

import { inOrder, indicesWhere } from "page/trace.js";
/** @import { Trace } from "page/trace.js" */

const CONDITION = /^([^=!<>]+?)\s*(==?|!=|<=?|>=?)\s*(.+)$/;
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/** @type {Record<string, (order: number) => boolean>} */
const OPERATORS = {
  "=": (order) => order === 0,
  "==": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

/**
 * @param {string} line names and values in turn, each followed by a tab
 * @returns {[string, string][]}
 */
export function fieldsIn(line) {
  return Array.from(line.matchAll(/([^\t]*)\t([^\t]*)\t/g), ([, name, value]) => [name, value]);
}

/** @param {string} line @param {string} name */
function valueIn(line, name) {
  for (let at = 0; at < line.length;) {
    const middle = line.indexOf("\t", at);
    const end = line.indexOf("\t", middle + 1);
    if (middle - at === name.length && line.startsWith(name, at))
      return line.slice(middle + 1, end);
    at = end + 1;
  }
}

/**
 * Numbers go by value. A number and a text have no order, which is NaN.
 * @param {string} own
 * @param {string} wanted
 */
function compare(own, wanted) {
  if (own === wanted) return 0;
  if (NUMBER.test(own) !== NUMBER.test(wanted)) return NaN;
  if (!NUMBER.test(own)) return own < wanted ? -1 : 1;
  // A double cannot tell two long ids apart.
  const difference = Number(own) - Number(wanted);
  const isWhole = difference === 0 && /^-?\d+ -?\d+$/.test(`${own} ${wanted}`);
  return isWhole ? Number(BigInt(own) - BigInt(wanted)) : difference;
}

/**
 * For each item whether it meets the condition, unless no item has such a field.
 * @param {Trace} trace
 * @param {string} query
 */
function meeting({ items }, query) {
  const [, name, operator, given] = CONDITION.exec(query) ?? [];
  if (!name) return;
  const wanted = given.replace(/^"(.*)"$|^'(.*)'$/, "$1$2");
  const meets = new Uint8Array(items.count);
  let isKnown = false;
  (name === "payload" ? items.payload : items.fields).forEachGiven((line, item) => {
    const own = name === "payload" ? line : valueIn(line, name);
    if (own === undefined) return;
    isKnown = true;
    meets[item] = Number(OPERATORS[operator](compare(own, wanted)));
  });
  return isKnown ? meets : undefined;
}

/** @type {WeakMap<Trace, string[]>} */
const LOWER_CASE_NAMES = new WeakMap();

/**
 * The items that `query` finds.
 * @param {Trace} trace
 * @param {string} query
 */
export function find(trace, query) {
  const { site, count } = trace.items;
  const meets = meeting(trace, query);
  if (meets)
    return inOrder(
      trace,
      indicesWhere(count, (item) => meets[item]),
    );
  const names = LOWER_CASE_NAMES.get(trace) ?? trace.sites.name.map((name) => name.toLowerCase());
  LOWER_CASE_NAMES.set(trace, names);
  const part = query.toLowerCase();
  const hits = names.map((name) => name.includes(part));
  return inOrder(
    trace,
    indicesWhere(count, (item) => hits[site[item]]),
  );
}
