// Reads what was worked out for the page: launches, critical paths and ranks.

import { NONE, readIndices, readLarge, readLines } from "page/columns.js";
/** @import { Process } from "page/tracks.js" */

/** @param {number} items how many there are */
export async function readLaunches(items) {
  const inner = await readIndices("launch.item");
  const first = items - inner.length;
  /** By item, the next range outwards that its GPU work counts for. Empty if there is no GPU. */
  const owner = new Int32Array(inner.length > 0 ? items : 0).fill(NONE);
  if (inner.length > 0) owner.set(inner, first);
  const outer = await readIndices("owner.outer");
  (await readIndices("owner.item")).forEach((item, at) => (owner[item] = outer[at]));
  return {
    /** The item of the first operation. The columns below count from it. */
    first,
    owner,
    lane: await readIndices("launch.lane"),
    time: await readLarge("launch.time"),
    delay: await readLarge("launch.delay"),
  };
}

export async function readSteps() {
  return {
    call: await readIndices("step.call"),
    kind: await readIndices("step.kind"),
    item: await readIndices("step.item"),
    start: await readLarge("step.start"),
    duration: await readLarge("step.duration"),
  };
}

/** @param {Process[]} processes learn whether they are slow */
export async function readRanks(processes) {
  const [lastRank, lostToLast] = [
    await readLarge("rank.last_rank"),
    await readLarge("rank.lost_to_last"),
  ];
  const worst = lostToLast.reduce(
    (best, lost, row) => (lost > (lostToLast[best] ?? 0) ? row : best),
    NONE,
  );
  for (const process of processes) process.isSlow = process.rank === lastRank[worst];
  return {
    /** The row in which most was lost by waiting for one rank, or `NONE`. */
    worst,
    name: await readLines("rank.name"),
    domain: await readLines("rank.domain"),
    count: await readLarge("rank.count"),
    least: await readLarge("rank.least"),
    most: await readLarge("rank.most"),
    mostRank: await readLarge("rank.most_rank"),
    lastRank,
    lastCount: await readLarge("rank.last_count"),
    lostToLast,
  };
}
