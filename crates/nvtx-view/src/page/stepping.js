// Moves the selection without a pointer.

import { NONE } from "page/columns.js";
/** @import { Band } from "page/layout.js" */
/** @import { Scene } from "page/scene.js" */

/** Like a cursor's column, the time stays while steps go on from row to row. */
let crossing = { item: NONE, time: 0 };

/** The rows that are not folded away, from top to bottom. @param {Band[]} bands */
function shownRows(bands) {
  return bands.flatMap(({ lane, shown }) =>
    lane ? Array.from({ length: shown }, (_, depth) => lane.firstRow + depth) : [],
  );
}

/**
 * Selects what is nearest to `time` in the first of `rows` that has anything in view.
 * @param {Scene} scene
 * @param {number[]} rows
 * @param {number} time
 */
function selectNear(scene, rows, time) {
  const { viewport, trace } = scene;
  for (const row of rows) {
    const item = scene.rows.nearest(row, time, Infinity);
    if (item === NONE) continue;
    if (trace.items.end[item] >= viewport.from && trace.items.start[item] <= viewport.to)
      return scene.goTo(item, true, false);
  }
}

/** Selects the first thing on screen. @param {Scene} scene */
export function selectFirst(scene) {
  const bands = scene.layout.between(scene.scrollTop, Infinity);
  const samples = bands.map((band) => band.sample).filter((row) => row !== NONE);
  selectNear(scene, [...shownRows(bands), ...samples], scene.viewport.from);
}

/**
 * To the row above or below, on through the lanes.
 * @param {Scene} scene
 * @param {1 | -1} direction
 */
export function stepAcross(scene, direction) {
  const { selected, viewport } = scene;
  const { row, start } = scene.trace.items;
  const rows = shownRows(scene.layout.between(0, Infinity));
  const place = rows.indexOf(row[selected]);
  const further =
    direction > 0 ? rows.slice(place + 1) : rows.slice(0, Math.max(place, 0)).reverse();
  // Just inside the range, where one that ends as it starts is no longer the nearest.
  const time =
    crossing.item === selected ? crossing.time : Math.max(start[selected], viewport.from) + 0.5;
  selectNear(scene, further, time);
  crossing = { item: scene.selected, time };
}

/**
 * To the next or the last in its row.
 * @param {Scene} scene
 * @param {1 | -1} direction
 */
export function stepAlong(scene, direction) {
  const { rows, selected } = scene;
  const row = scene.trace.items.row[selected];
  const [low, high] = [rows.bounds[row], rows.bounds[row + 1]];
  const slot = rows.item.indexOf(selected, low) + direction;
  if (slot >= low && slot < high) scene.goTo(rows.item[slot], true);
}

/**
 * To the next or the last part of the work that is lit, on whichever thread.
 * @param {Scene} scene
 * @param {1 | -1} direction
 */
export function stepThroughWork(scene, direction) {
  if (!scene.work) scene.select(scene.selected, true);
  const { work } = scene;
  const item = work?.rows.members[work.rows.members.indexOf(scene.selected) + direction];
  if (work && item !== undefined) scene.goTo(item, work);
}
