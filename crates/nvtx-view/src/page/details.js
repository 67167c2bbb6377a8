// The footer, the tooltip and the header's totals.

import { callCard, gapCard, itemCard, sampleCard } from "page/cards.js";
import { NONE } from "page/columns.js";
import { byId } from "page/dom.js";
import { clamp, counted } from "page/format.js";
import { sampleAt } from "page/plots.js";
/** @import { Band } from "page/layout.js" */
/** @import { Scene } from "page/scene.js" */
/** @import { Trace } from "page/trace.js" */

/** @param {Scene} scene */
export function showSelection(scene) {
  const { selected, anchor, work } = scene;
  const cards = [
    ...(anchor === NONE ? [] : [gapCard(scene)]),
    ...(work && work.call !== NONE ? [callCard(scene, work)] : []),
    ...(selected === NONE ? [] : [itemCard(scene, selected)]),
  ];
  byId("selection").replaceChildren(...cards);
  byId("footer").hidden = cards.length === 0;
}

export class Tooltip {
  #box = byId("tooltip");
  /** Names what it holds. */
  #subject = "";

  /** @param {Scene} scene */
  update(scene) {
    const { hovered, pointer } = scene;
    const box = this.#box;
    const band = pointer && scene.hit(pointer).band;
    const counter = band?.counter;
    const sample = pointer && counter ? sampleAt(counter, scene.viewport.timeAt(pointer.x)) : NONE;
    // The footer has the same to say of what is selected, and covers none of its work.
    box.hidden = sample === NONE && (hovered === NONE || hovered === scene.selected);
    if (box.hidden || !pointer) return;
    const subject = `${hovered} ${band?.top} ${sample} ${scene.theme.dark}`;
    if (subject !== this.#subject)
      box.replaceChildren(counter ? sampleCard(scene, counter, sample) : itemCard(scene, hovered));
    this.#subject = subject;
    const origin = scene.surface.host.getBoundingClientRect();
    const x = clamp(origin.left + pointer.x + 14, 0, innerWidth - box.offsetWidth - 6);
    const below = origin.top + pointer.y + 18;
    const y =
      below + box.offsetHeight < innerHeight ? below : Math.max(below - 30 - box.offsetHeight, 0);
    box.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
  }
}

/**
 * @param {Trace} trace
 * @param {Band[]} bands
 */
export function totalsOf({ items, calls, counters, launches }, bands) {
  const threads = bands.flatMap(({ lane }) => (lane?.kind === "thread" ? [lane] : []));
  const processes = new Set(threads.map((lane) => lane.process)).size;
  const parts = [
    counted(launches.first - items.marks, "range"),
    launches.lane.length > 0 && counted(launches.lane.length, "GPU operation"),
    items.marks > 0 && counted(items.marks, "mark"),
    calls.index.length > 0 && counted(calls.index.length, "call"),
    counters.length > 0 && counted(counters.length, "counter"),
    threads.length > 0 && counted(threads.length, "thread"),
    processes > 1 && counted(processes, "process"),
  ];
  return parts.filter(Boolean).join(" · ");
}
