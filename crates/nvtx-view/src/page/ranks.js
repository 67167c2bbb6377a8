// The ranks of a distributed job: their table, and the one that the others wait for.

import { NONE } from "page/columns.js";
import { byId } from "page/dom.js";
import { formatDuration } from "page/format.js";
import { column } from "page/table.js";
import { sitesOfRankRow } from "page/trace.js";
/** @import { Scene } from "page/scene.js" */
/** @import { Sheet } from "page/table.js" */

/**
 * Goes to the first range of a row in the rank that was last, or else longest in them.
 * @param {Scene} scene
 * @param {number} row
 */
function goToRow(scene, row) {
  const { ranks, items, lanes } = scene.trace;
  const rank = ranks.lastRank[row] === NONE ? ranks.mostRank[row] : ranks.lastRank[row];
  const sites = sitesOfRankRow(scene.trace, row);
  const item = items.site.findIndex(
    (site, item) => sites[site] > 0 && lanes[items.lane[item]].process.rank === rank,
  );
  if (item !== NONE) scene.goTo(item, false);
}

/**
 * @param {Scene} scene
 * @returns {Sheet}
 */
export function ranksSheet(scene) {
  const { ranks } = scene.trace;
  /** @param {ArrayLike<string | number>} figures */
  const of = (figures) => (/** @type {number} */ row) => figures[row];
  return {
    count: ranks.name.length,
    columns: [
      column("Name", "text", (row) => ranks.name[row] || "(unnamed)"),
      column("Count", "count", of(ranks.count)),
      column("Least", "duration", of(ranks.least)),
      column("Most", "duration", of(ranks.most)),
      column("Rank with most", "count", of(ranks.mostRank)),
      column("Last to arrive", "count", of(ranks.lastRank)),
      column("Times", "count", of(ranks.lastCount)),
      column("Lost to it", "duration", of(ranks.lostToLast)),
    ],
    sort: ranks.worst === NONE ? "-Most" : "-Lost to it",
    lead: (row) => () => goToRow(scene, row),
    empty: "",
    isOfWholeTrace: true,
  };
}

/** Names it in the header, and scrolls to it. @param {Scene} scene */
export function pointOutSlowRank(scene) {
  const { worst, lastRank, lostToLast, name } = scene.trace.ranks;
  if (worst === NONE) return;
  const note = byId("slow-rank");
  note.textContent = `The others wait for rank ${lastRank[worst]}: ${formatDuration(lostToLast[worst])} lost in ${name[worst]}`;
  note.hidden = false;
  note.addEventListener("click", () => goToRow(scene, worst));
  const heading = scene.layout.bands.find((band) => band.process?.isSlow);
  if (heading && heading.top > scene.surface.height / 2)
    scene.scrollTo(heading.top - scene.surface.height / 2);
}
