// Puts a range, a mark, a call or a counter's sample into words.

import { NONE } from "page/columns.js";
import { element } from "page/dom.js";
import { counted, formatCount, formatDuration, formatTime, formatValue } from "page/format.js";
import { describePath } from "page/path.js";
import { fieldsIn } from "page/query.js";
import { cssColor } from "page/theme.js";
import {
  KERNELS,
  isMark,
  launcherOf,
  nameOf,
  nameOfCall,
  stolenFrom,
  threadOf,
} from "page/trace.js";
/** @import { Scene } from "page/scene.js" */
/** @import { Trace } from "page/trace.js" */
/** @import { Counter } from "page/tracks.js" */
/** @import { Work } from "page/work.js" */

/** @typedef {[string, string | Node | false]} Fact one without a value is left out */

const CUT_SHORT = ", cut short by exit";
const LONGEST_FIELD = 200;

/**
 * @param {string} color
 * @param {string} name
 * @param {string} kind
 * @param {Fact[]} facts
 */
function card(color, name, kind, facts) {
  const swatch = element("i");
  swatch.style.background = color;
  const entries = facts.flatMap(([term, value]) => {
    if (!value) return [];
    const title = typeof value === "string" ? value : "";
    return [element("div", element("dt", term), Object.assign(element("dd", value), { title }))];
  });
  return element(
    "section",
    element("h2", swatch, element("span", name), element("small", kind === name ? "" : kind)),
    element("dl", ...entries),
  );
}

/**
 * @param {Trace} trace
 * @param {number} item a range
 * @returns {Fact[]}
 */
function timesOf(trace, item) {
  const { items, sites, tasks } = trace;
  const [start, end, task] = [items.start[item], items.end[item], items.task[item]];
  const wait = task !== NONE && tasks.item[task] === item ? tasks.wait[task] : NONE;
  /** @type {Fact} */
  const queued = ["Queue wait", wait !== NONE && formatDuration(wait)];
  if (end === Infinity) {
    const lasted = threadOf(trace, item).process.end - start;
    return [["Duration", `unclosed after ${formatDuration(lasted)}`], queued];
  }
  const [stolen, offCpu] = [stolenFrom(trace, item), items.offCpu[item]];
  const [waiting, preempted] = [Math.max(offCpu - stolen, 0), items.preempted[item]];
  const forACore = preempted > 0 ? `, ${formatDuration(preempted)} of it for a core` : "";
  const cutShort = sites.cutShort[items.site[item]] ? CUT_SHORT : "";
  return [
    ["Duration", formatDuration(end - start - stolen) + cutShort],
    ["On a CPU", offCpu !== NONE && formatDuration(end - start - offCpu)],
    ["Waiting", offCpu !== NONE && waiting > 0 && formatDuration(waiting) + forACore],
    ["Waited for other calls", stolen > 0 && formatDuration(stolen)],
    queued,
  ];
}

/**
 * @param {Trace} trace
 * @param {number} item
 */
function kindOf(trace, item) {
  const { items, tasks } = trace;
  const task = items.task[item];
  if (isMark(trace, item)) return "mark";
  if (items.starter[item] !== NONE) return "start/end range";
  return task === NONE ? "range" : tasks.item[task] === item ? "task" : "later poll of a task";
}

/**
 * @param {Trace} trace
 * @param {Work} work
 * @returns {Fact}
 */
function kernelsOf({ items, sites, groups }, { gpu }) {
  const kernels = gpu.filter((item) => groups.kind[sites.group[items.site[item]]] === KERNELS);
  const time = kernels.reduce((sum, item) => sum + items.end[item] - items.start[item], 0);
  return [
    "On a GPU",
    kernels.length > 0 && `${formatDuration(time)} in ${counted(kernels.length, "kernel")}`,
  ];
}

/**
 * @param {Scene} scene
 * @param {number} item an operation of a GPU
 */
function gpuCard({ trace, theme }, item) {
  const { items, sites, lanes, launches } = trace;
  const [site, owner, launch] = [items.site[item], launcherOf(trace, item), item - launches.first];
  return card(cssColor(theme.colorOf(site)), nameOf(trace, item), sites.domain.at(site), [
    ["Duration", formatDuration(items.end[item] - items.start[item])],
    ["Launch delay", launches.delay[launch] !== NONE && formatDuration(launches.delay[launch])],
    ...fieldsIn(items.fields.at(item)),
    ["Start", formatTime(items.start[item], 1)],
    ["Stream", lanes[items.lane[item]].name],
    ["Launched in", owner !== NONE && nameOf(trace, owner)],
    ["Whole name", sites.source.at(site)],
  ]);
}

/**
 * @param {Scene} scene
 * @param {number} item
 */
export function itemCard(scene, item) {
  const { trace, theme, work } = scene;
  if (item >= trace.launches.first) return gpuCard(scene, item);
  const { items, sites, calls } = trace;
  const [site, call, mark] = [items.site[item], items.call[item], isMark(trace, item)];
  const opensCall = call !== NONE && calls.item[call] === item;
  const owner =
    call === NONE || opensCall || calls.item[call] === NONE ? "" : nameOfCall(trace, call);
  const thread = threadOf(trace, item);
  /** @type {Fact[]} */
  const fields = fieldsIn(items.fields.at(item)).map(([name, value]) => [
    name,
    value.length > LONGEST_FIELD ? `${value.slice(0, LONGEST_FIELD)}…` : value || '""',
  ]);
  const color = mark ? theme.thinColorOf(site) : theme.colorOf(site);
  return card(cssColor(color), nameOf(trace, item), kindOf(trace, item), [
    ...(mark ? [] : timesOf(trace, item)),
    ...(work?.item === item && work.call === NONE ? [kernelsOf(trace, work)] : []),
    ["Payload", items.payload.at(item)],
    ...fields,
    [mark ? "Time" : "Start", formatTime(items.start[item], 1)],
    ["Domain", sites.domain.at(site) || "(default)"],
    ["Category", sites.category.at(site)],
    ["Source", sites.source.at(site)],
    ["Process", trace.processes.length > 1 && thread.process.name],
    ["Thread", thread.name],
    [opensCall ? "Opens call" : "Call", call !== NONE && `${owner} #${calls.index[call]}`.trim()],
  ]);
}

/**
 * @param {Scene} scene
 * @param {number} task or `NONE`
 */
function linkToTask(scene, task) {
  const item = task === NONE ? NONE : scene.trace.tasks.item[task];
  if (item === NONE) return false;
  const link = element(
    "button",
    `${nameOf(scene.trace, item)} on ${threadOf(scene.trace, item).name}`,
  );
  link.className = "link";
  link.addEventListener("click", () => {
    scene.goTo(item, true);
    scene.surface.host.focus();
  });
  return link;
}

/**
 * Its tasks, threads and waits are its own, as in `nvtx report`, and not its child calls'.
 * @param {Scene} scene
 * @param {Work} work
 */
export function callCard(scene, work) {
  const { call, childCalls, rows } = work;
  const { trace, theme } = scene;
  const { items, calls } = trace;
  const face = calls.face[call] === NONE ? rows.members[0] : calls.face[call];
  const [tasks, ended] = [calls.tasks[call], calls.duration[call] !== NONE];
  const duration = formatDuration(calls.duration[call]) + (calls.cutShort[call] ? CUT_SHORT : "");
  const threads = ended && tasks > 0 ? `, ${counted(calls.threads[call], "thread")}` : "";
  const color = cssColor(theme.colorOf(items.site[face]));
  return card(color, nameOf(trace, face), `call #${calls.index[call]}`, [
    ["End to end", ended ? duration : "unfinished"],
    ["Work", counted(tasks, "task") + threads],
    ["Child calls", childCalls > 0 && formatCount(childCalls)],
    ["Mean wait", ended && tasks > 1 && formatDuration(Math.floor(calls.wait[call] / tasks))],
    ["Longest wait", ended && tasks > 0 && formatDuration(calls.maxWait[call])],
    ["On a CPU", calls.cpu[call] !== NONE && formatDuration(calls.cpu[call])],
    kernelsOf(trace, work),
    ["Critical path", describePath(trace, call)],
    ["Last task", linkToTask(scene, calls.lastTask[call])],
  ]);
}

/** @param {Scene} scene */
export function gapCard({ trace, theme, anchor, gap }) {
  return card(theme.accent, `From ${nameOf(trace, anchor)}`, "", [
    gap
      ? [gap.overlaps ? "Overlap" : "Gap", formatDuration(gap.to - gap.from)]
      : ["Gap", "select another range"],
  ]);
}

/**
 * @param {Scene} scene
 * @param {Counter} counter
 * @param {number} sample
 */
export function sampleCard({ theme }, { name, domain, unit, times, values }, sample) {
  return card(theme.accent, name, "counter", [
    ["Value", `${formatValue(values[sample])} ${unit}`.trim()],
    ["Since", formatTime(times[sample], 1)],
    ["Domain", domain || "(default)"],
  ]);
}
