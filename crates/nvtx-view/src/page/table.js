// A table that sorts by any column. Only its first rows have elements.

import { element } from "page/dom.js";
import { formatCount, formatDuration, formatTime } from "page/format.js";

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {keyof typeof FORMATS} kind
 * @property {(row: number) => string | number} value a number below 0 stands for none
 */

/**
 * @typedef {object} Sheet
 * @property {number} count of rows
 * @property {Column[]} columns
 * @property {string} sort as `Order` has it, unless the user has chosen
 * @property {(row: number) => (() => void) | undefined} lead shows the row's place, if it has one
 * @property {string} empty what stands for no rows
 * @property {boolean} [isOfWholeTrace] whether it takes no window
 */

/** @typedef {string} Order a column's title, after a `-` if the largest comes first */

export const ROWS_AT_ONCE = 100;

const FORMATS = {
  text: String,
  count: formatCount,
  duration: formatDuration,
  /** @param {number} nanos @param {number} largest in its column, so that all have one unit */
  time: (nanos, largest) => formatTime(nanos, Math.max(largest / 1e5, 1), largest),
  ratio: (/** @type {number} */ ratio) => ratio.toFixed(2),
};

/**
 * @param {string} title
 * @param {Column["kind"]} kind
 * @param {Column["value"]} value
 * @returns {Column}
 */
export const column = (title, kind, value) => ({ title, kind, value });

/**
 * The first `limit` rows in this order, without sorting the others.
 * @param {number} count
 * @param {Column["value"]} value
 * @param {1 | -1} sign
 * @param {number} limit
 */
function firstRows(count, value, sign, limit) {
  /** @type {{ row: number, key: string | number }[]} */
  let best = [];
  /** @type {string | number | undefined} */
  let worst;
  const trim = () => {
    best.sort((a, b) => (a.key < b.key ? -sign : a.key > b.key ? sign : a.row - b.row));
    best = best.slice(0, limit);
  };
  for (let row = 0; row < count; row++) {
    const key = value(row);
    if (worst !== undefined && (sign > 0 ? key >= worst : key <= worst)) continue;
    if (best.push({ row, key }) < 2 * limit) continue;
    trim();
    worst = best[limit - 1].key;
  }
  trim();
  return best.map(({ row }) => row);
}

/**
 * @param {Column} column
 * @param {number} row
 * @param {number} largest
 */
function cell({ kind, value }, row, largest) {
  const own = value(row);
  const isGiven = typeof own === "string" || own >= 0;
  const made = element(
    "td",
    typeof own === "string" ? own : isGiven ? FORMATS[kind](own, largest) : "",
  );
  made.className = kind;
  if (isGiven) made.title = kind === "duration" || kind === "time" ? `${own} ns` : String(own);
  return made;
}

/**
 * @param {Sheet} sheet
 * @param {Order} wanted
 * @param {number} limit
 * @param {(order: Order) => void} onSort
 */
export function tableOf({ count, columns, sort, lead }, wanted, limit, onSort) {
  /** @param {Order} order */
  const columnOf = (order) => columns.find(({ title }) => title === order.replace(/^-/, ""));
  const order = columnOf(wanted) ? wanted : sort;
  const [sorted, isFalling] = [columnOf(order) ?? columns[0], order.startsWith("-")];

  const heads = columns.map((column) => {
    const { title, kind } = column;
    const button = Object.assign(element("button", title), { name: title });
    const falls = column === sorted ? !isFalling : kind !== "text" && kind !== "time";
    button.addEventListener("click", () => onSort(falls ? `-${title}` : title));
    const head = Object.assign(element("th", button), { className: kind });
    if (column === sorted) head.setAttribute("aria-sort", isFalling ? "descending" : "ascending");
    return head;
  });
  const shown = firstRows(count, sorted.value, isFalling ? -1 : 1, limit);
  const largest = columns.map(({ value }) =>
    shown.reduce((most, row) => Math.max(most, Number(value(row))), 0),
  );
  const rows = shown.map((row) => {
    const [cells, show] = [columns.map((column, at) => cell(column, row, largest[at])), lead(row)];
    const line = element("tr", ...cells);
    if (!show) return line;
    const button = element("button", ...cells[0].childNodes);
    cells[0].append(Object.assign(button, { name: `row ${button.textContent}` }));
    line.addEventListener("click", () => {
      // The focus marks the row that is shown.
      button.focus({ preventScroll: true });
      show();
    });
    return line;
  });
  return element("table", element("thead", element("tr", ...heads)), element("tbody", ...rows));
}
