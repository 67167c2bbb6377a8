// Puts a range, a mark or a call into words, for the tooltip and the footer.

import { NONE } from "page/columns.js";
import { byId, element } from "page/dom.js";
import { clamp, counted, formatCount, formatDuration, formatTime } from "page/format.js";
import { cssColor } from "page/theme.js";
import { isMark, nameOf } from "page/trace.js";
/** @import { Page } from "page/page.js" */
/** @import { Work } from "page/work.js" */

const CUT_SHORT = ", cut short by exit";
const LONGEST_FIELD = 200;

/**
 * @param {number} color
 * @param {string} name
 * @param {string} kind
 * @param {[string, string | false][]} facts those without a value are left out
 */
function card(color, name, kind, facts) {
  const swatch = element("i");
  swatch.style.background = cssColor(color);
  const entries = facts.flatMap(([term, value]) =>
    value ? [element("div", element("dt", term), element("dd", value))] : [],
  );
  return element(
    "section",
    element("h2", swatch, element("span", name), element("small", kind === name ? "" : kind)),
    element("dl", ...entries),
  );
}

/**
 * @param {string} line names and values in turn, each followed by a tab
 * @returns {[string, string][]}
 */
function fieldsIn(line) {
  return Array.from(line.matchAll(/([^\t]*)\t([^\t]*)\t/g), ([, name, value]) => [
    name,
    value.length > LONGEST_FIELD ? `${value.slice(0, LONGEST_FIELD)}…` : value || '""',
  ]);
}

/**
 * @param {Page} page
 * @param {number} item
 */
function itemCard({ trace, theme }, item) {
  const { items, sites, calls, tasks, lanes } = trace;
  const [site, call, task, starter] = [
    items.site[item],
    items.call[item],
    items.task[item],
    items.starter[item],
  ];
  const [start, end] = [items.start[item], items.end[item]];
  const stolen = items.stolen.get(item) ?? 0;
  const mark = isMark(trace, item);
  const opensCall = call !== NONE && calls.item[call] === item;
  const wait = task === NONE ? NONE : tasks.wait[task];
  const role =
    task === NONE ? "range" : tasks.item[task] === item ? "task" : "later poll of a task";
  const kind = mark ? "mark" : starter === NONE ? role : "start/end range";
  const owner =
    call === NONE || calls.item[call] === NONE ? "" : `${nameOf(trace, calls.item[call])} `;
  return card(mark ? theme.thinColorOf(site) : theme.colorOf(site), nameOf(trace, item), kind, [
    [
      "Duration",
      !mark &&
        (end === Infinity
          ? `unclosed after ${formatDuration(items.last - start)}`
          : formatDuration(end - start - stolen) + (sites.cutShort[site] ? CUT_SHORT : "")),
    ],
    ["Waited for other calls", stolen > 0 && formatDuration(stolen)],
    ["Queue wait", wait !== NONE && formatDuration(wait)],
    ["Payload", items.payload(item)],
    ...fieldsIn(items.fields(item)),
    [mark ? "Time" : "Start", formatTime(start, 1)],
    ["Domain", sites.domain(site) || "(default)"],
    ["Category", sites.category(site)],
    ["Thread", lanes[starter === NONE ? items.lane[item] : starter].name],
    [
      opensCall ? "Opens call" : "Call",
      call !== NONE && `${opensCall ? "" : owner}#${calls.index[call]}`,
    ],
  ]);
}

/**
 * @param {Page} page
 * @param {Work} work
 */
function callCard({ trace, theme }, { call, childCalls, rows, tasks }) {
  const { items, calls } = trace;
  const face = calls.item[call] === NONE ? rows.members[0] : calls.item[call];
  const threads = new Set();
  for (const item of rows.members)
    threads.add(items.starter[item] === NONE ? items.lane[item] : items.starter[item]);
  const { wait, stolen } = trace.tasks;
  const timed = tasks.filter((task) => wait[task] !== NONE);
  const waits = Float64Array.from(timed, (task) => wait[task] + stolen[task]).sort();
  const median = (waits[(waits.length - 1) >> 1] + waits[waits.length >> 1]) / 2;
  return card(theme.colorOf(items.site[face]), nameOf(trace, face), `call #${calls.index[call]}`, [
    [
      "End to end",
      calls.duration[call] === NONE
        ? "unfinished"
        : formatDuration(calls.duration[call]) + (calls.cutShort[call] ? CUT_SHORT : ""),
    ],
    ["Work", `${counted(tasks.length, "task")}, ${counted(threads.size, "thread")}`],
    ["Child calls", childCalls > 0 && formatCount(childCalls)],
    ["Median wait", waits.length > 1 && formatDuration(median)],
    ["Longest wait", waits.length > 0 && formatDuration(waits[waits.length - 1])],
  ]);
}

/** @param {Page} page */
export function showSelection(page) {
  const { selected, work } = page;
  const cards = [
    ...(work ? [callCard(page, work)] : []),
    ...(selected === NONE ? [] : [itemCard(page, selected)]),
  ];
  byId("selection").replaceChildren(...cards);
  byId("selection").hidden = cards.length === 0;
  byId("hint").hidden = cards.length > 0;
}

export class Tooltip {
  #box = byId("tooltip");
  #item = NONE;

  /** @param {Page} page */
  update(page) {
    const { hovered, pointer } = page;
    const box = this.#box;
    // The footer has the same to say of what is selected, and covers none of its work.
    box.hidden = hovered === NONE || hovered === page.selected;
    if (hovered !== NONE && hovered !== this.#item) box.replaceChildren(itemCard(page, hovered));
    this.#item = hovered;
    if (box.hidden || !pointer) return;
    const origin = page.surface.host.getBoundingClientRect();
    const x = clamp(origin.left + pointer.x + 14, 0, innerWidth - box.offsetWidth - 6);
    const below = origin.top + pointer.y + 18;
    const y =
      below + box.offsetHeight < innerHeight ? below : Math.max(below - 30 - box.offsetHeight, 0);
    box.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
  }
}

/** @param {import("page/trace.js").Trace} trace */
export function totalsOf({ items, calls, lanes }) {
  const threads = lanes.filter((lane) => lane.tid !== NONE);
  const processes = new Set(threads.map((lane) => lane.pid)).size;
  const parts = [
    counted(items.count - items.marks, "range"),
    items.marks > 0 && counted(items.marks, "mark"),
    calls.index.length > 0 && counted(calls.index.length, "call"),
    counted(threads.length, "thread"),
    processes > 1 && counted(processes, "process"),
  ];
  return parts.filter(Boolean).join(" · ");
}
