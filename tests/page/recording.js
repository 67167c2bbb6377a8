// Makes up traces as ndjson, and has `nvtx view` turn them into pages.

import { execFileSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** @typedef {{ pid: number, tid: number }} Thread */
/** @typedef {{ name: string, domain?: string, [field: string]: unknown }} Attributes */

export const scratch = mkdtempSync(join(tmpdir(), "nvtx-page-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** Runs the command, and returns what it prints. @param {...string} words */
export function nvtx(...words) {
  return execFileSync(process.env["NVTX"] ?? "nvtx", words, { stdio: "pipe", encoding: "utf8" });
}

/**
 * The rows of `nvtx report`, by their columns' names. No cell may hold a comma.
 * @param {...string} words
 */
export function report(...words) {
  const lines = nvtx("report", "--format", "csv", ...words)
    .trim()
    .split(/\r?\n/);
  const [names, ...rows] = lines.map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(row.map((cell, at) => [names[at], cell])));
}

export class Recording {
  #file;
  #descriptor;
  #lines = ['{"format":"nvtx","version":2}\n'];
  #serial = 0;

  /** @param {string} name */
  constructor(name) {
    this.#file = join(scratch, `${name}.ndjson`);
    this.#descriptor = openSync(this.#file, "w");
  }

  /**
   * Each thread's events must come in order of time.
   * @param {Thread} thread
   * @param {number} time
   * @param {string} event
   * @param {object} fields
   */
  add(thread, time, event, fields = {}) {
    const line = JSON.stringify({
      time: Math.round(time),
      pid: thread.pid,
      tid: thread.tid,
      event,
      ...fields,
    });
    if (this.#lines.push(`${line}\n`) > 10_000) this.#flush();
  }

  /**
   * @param {number} pid
   * @param {number} tid
   * @param {string} name
   * @returns {Thread}
   */
  thread(pid, tid, name) {
    this.add({ pid, tid }, 0, "name_thread", { thread: tid, name });
    return { pid, tid };
  }

  /**
   * @param {Thread} thread
   * @param {[number, number]} span
   * @param {Attributes} attributes
   * @param {() => void} [inside]
   */
  range(thread, [start, end], attributes, inside) {
    this.add(thread, start, "push", attributes);
    inside?.();
    this.add(thread, end, "pop", { domain: attributes.domain });
  }

  /**
   * Makes the range just opened a call.
   * @param {Thread} thread
   * @param {number} time
   * @param {number} index
   */
  call(thread, time, index) {
    this.link(thread, time, "call", index);
  }

  /**
   * @param {Thread} thread
   * @param {number} time
   * @param {number} call
   * @returns {number} the job's id
   */
  submit(thread, time, call) {
    const id = call * 2 ** 32 + ++this.#serial;
    this.link(thread, time, "submit", id);
    return id;
  }

  /**
   * @param {Thread} thread
   * @param {number} job
   * @param {[number, number]} span
   * @param {Attributes} attributes
   * @param {() => void} [inside]
   */
  task(thread, job, span, attributes, inside) {
    this.link(thread, span[0], "enter", job);
    this.range(thread, span, attributes, inside);
    this.link(thread, span[1], "exit", job);
  }

  /**
   * Makes the start/end range just started an async function.
   * @param {Thread} thread
   * @param {number} time
   * @param {number} call
   * @returns {number} the id of its polls
   */
  async(thread, time, call) {
    const id = call * 2 ** 32 + 2 ** 31 + 2 ** 29 + ++this.#serial;
    this.link(thread, time, "async", id);
    return id;
  }

  /** Where it is written. */
  get file() {
    return this.#file;
  }

  /**
   * Ends the recording, and returns the path of its page.
   * @param {...string} flags
   */
  view(...flags) {
    this.#flush();
    closeSync(this.#descriptor);
    const page = this.#file.replace(/ndjson$/, "html");
    nvtx("view", this.#file, "-o", page, ...flags);
    return page;
  }

  /**
   * @param {Thread} thread
   * @param {number} time
   * @param {string} name
   * @param {number} payload
   */
  link(thread, time, name, payload) {
    this.add(thread, time, "mark", {
      domain: "nvtx.links",
      name,
      category: 1,
      payload,
      payload_type: "u64",
    });
  }

  #flush() {
    writeSync(this.#descriptor, this.#lines.splice(0).join(""));
  }
}

const PALETTE =
  "6AC043 BF49CB 5D974C 6048C2 B3AA47 5C3A71 D48839 6090C2 D34538 61B39B CB4583 395930 B885C7 806633 D38A82 7A3231".split(
    " ",
  );

/**
 * Adds calls that each hand a task to every worker. Each makes `1 + 4 * workers` ranges.
 * @param {Recording} recording
 * @param {{ pid: number, calls: number, workers: number }} size
 */
export function addParallelReads(recording, { pid, calls, workers }) {
  let seed = pid;
  /** @param {number} most */
  const upTo = (most) => ((seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff) * most;
  const main = recording.thread(pid, pid, "main");
  const pool = Array.from({ length: workers }, (_, index) =>
    recording.thread(pid, pid + 1 + index, `worker-${index}`),
  );
  for (let call = 1, now = 0; call <= calls; call++) {
    const color = `0xFF${PALETTE[call % 16]}`;
    recording.add(main, now, "push", {
      domain: "io",
      name: "read",
      color,
      payload: workers << 20,
      payload_type: "u64",
    });
    recording.call(main, now, call);
    const ends = pool.map((worker, index) => {
      const submitted = now + 4_000 * (index + 1);
      const start = submitted + 5_000 + upTo(60_000);
      const middle = start + 80_000 + upTo(200_000);
      const end = middle + 40_000 + upTo(90_000);
      const job = recording.submit(main, submitted, call);
      recording.task(
        worker,
        job,
        [start, end],
        { domain: "io", name: "task", color, payload: call, payload_type: "u64" },
        () => {
          recording.range(worker, [start + 900, middle], { domain: "io", name: "pread" });
          recording.range(worker, [middle + 700, end - 800], { domain: "io", name: "decode" }, () =>
            recording.range(worker, [middle + 2_000, middle + 30_000], {
              domain: "io",
              name: "checksum",
            }),
          );
        },
      );
      return end;
    });
    now = Math.max(...ends) + 9_000;
    recording.add(main, now, "pop", { domain: "io" });
    now += upTo(80_000);
  }
}
