// Reads the processes, and the lanes and counters that each has.

import { NONE, readFloats, readIndices, readLarge, readLines } from "page/columns.js";

/**
 * @typedef {object} Process
 * @property {number} pid
 * @property {number} rank or `NONE`
 * @property {string} name by its rank, host and the like
 * @property {boolean} isSlow whether it is of the rank that the others wait for
 * @property {number} end the last time at which it is known to have run
 */

/**
 * A thread, a GPU's stream, or the start/end ranges of one domain.
 * @typedef {object} Lane
 * @property {Process} process
 * @property {(typeof LANE_KINDS)[number]} kind
 * @property {number} tid `NONE` unless it is a thread
 * @property {string} name
 * @property {boolean} hasMarks whether its first row holds marks
 * @property {number} firstRow rows are numbered through all lanes
 * @property {number} rows
 */

/**
 * @typedef {object} Counter
 * @property {Process} process
 * @property {string} name
 * @property {string} domain
 * @property {string} unit
 * @property {Float64Array} times
 * @property {Float64Array} values
 */

const LANE_KINDS = /** @type {const} */ (["thread", "start/end", "stream"]);
/** From here up, an id only stands in for one that another file has too. */
const FIRST_INVENTED_PID = 10_000_000;

async function readProcesses() {
  const [rank, end] = [await readLarge("process.rank"), await readLarge("process.end")];
  const [name, host] = [await readLines("process.name"), await readLines("process.host")];
  const file = await readLines("process.file");
  const hasFiles = new Set(file).size > 1;
  /** @type {Map<number, Process>} */
  const processes = new Map();
  (await readLarge("process.pid")).forEach((pid, at) => {
    const own =
      pid >= FIRST_INVENTED_PID && name[at] ? name[at] : `${name[at] || "process"} ${pid}`;
    const parts = [
      rank[at] !== NONE && `rank ${rank[at]}`,
      host[at],
      own,
      hasFiles && file[at],
    ].filter(Boolean);
    processes.set(pid, {
      pid,
      rank: rank[at],
      name: parts.join(" · "),
      isSlow: false,
      end: end[at],
    });
  });
  return processes;
}

/** @param {(pid: number) => Process} processOf */
async function readLanes(processOf) {
  const [pid, tid] = [await readLarge("lane.pid"), await readLarge("lane.tid")];
  const [marks, rows] = [await readIndices("lane.marks"), await readIndices("lane.rows")];
  const kind = await readIndices("lane.kind");
  let nextRow = 0;
  return (await readLines("lane.name")).map((name, at) => {
    /** @type {Lane} */
    const lane = {
      process: processOf(pid[at]),
      kind: LANE_KINDS[kind[at]],
      tid: tid[at],
      name: name || (tid[at] === NONE ? "default domain" : `thread ${tid[at]}`),
      hasMarks: marks[at] > 0,
      firstRow: nextRow,
      rows: marks[at] + rows[at],
    };
    nextRow += lane.rows;
    return lane;
  });
}

/**
 * @param {(pid: number) => Process} processOf
 * @returns {Promise<Counter[]>}
 */
async function readCounters(processOf) {
  const [pid, samples] = [await readLarge("counter.pid"), await readIndices("counter.samples")];
  const [domain, unit] = [await readLines("counter.domain"), await readLines("counter.unit")];
  const [times, values] = [await readLarge("sample.time"), await readFloats("sample.value")];
  let end = 0;
  return (await readLines("counter.name")).map((name, at) => {
    const start = end;
    end += samples[at];
    return {
      process: processOf(pid[at]),
      name: name || "(unnamed)",
      domain: domain[at],
      unit: unit[at],
      times: times.subarray(start, end),
      values: values.subarray(start, end),
    };
  });
}

export async function readTracks() {
  const byPid = await readProcesses();
  /** @param {number} pid */
  const processOf = (pid) => {
    const process = byPid.get(pid);
    if (!process) throw new Error(`process ${pid} is not listed`);
    return process;
  };
  const processes = [...byPid.values()];
  return { processes, lanes: await readLanes(processOf), counters: await readCounters(processOf) };
}
