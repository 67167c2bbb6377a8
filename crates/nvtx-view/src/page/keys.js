// The keyboard, and the buttons that do what keys do.

import { NONE } from "page/columns.js";
import { byId } from "page/dom.js";
import { selectFirst, stepAcross, stepAlong, stepThroughWork } from "page/stepping.js";
/** @import { Panel } from "page/panel.js" */
/** @import { Scene } from "page/scene.js" */
/** @import { Search } from "page/search.js" */

/** @type {Record<string, string>} */
const PUNCTUATION = { BracketLeft: "[", BracketRight: "]" };

/** A key of another alphabet counts as the Latin one in its place. @param {KeyboardEvent} event */
function keyOf({ key, code }) {
  const inPlace = /^Key([A-Z])$/.exec(code)?.[1] ?? PUNCTUATION[code];
  return (/^[\x20-\x7e]+$/.test(key) ? key : (inPlace ?? key)).toLowerCase();
}

/**
 * @param {Scene} scene
 * @param {Search} search
 * @param {Panel} panel
 */
export function listenToKeys(scene, search, panel) {
  const { viewport, surface } = scene;
  const hasSelection = () => scene.selected !== NONE;
  /** With no pointer, what is selected stays in its place. */
  const pivot = () => {
    const x = hasSelection() ? viewport.xOf(scene.trace.items.start[scene.selected]) : -1;
    return scene.pointer?.x ?? (x >= 0 && x <= viewport.width ? x : viewport.width / 2);
  };
  /** @param {number} factor */
  const zoom = (factor) => viewport.zoom(factor, pivot(), true);
  /** @param {1 | -1} direction */
  const pan = (direction) => viewport.pan((direction * viewport.width) / 8, true);
  /** @param {number} pixels */
  const scroll = (pixels) => scene.scrollTo(scene.scrollTop + pixels);
  /** @param {KeyboardEvent} event */
  const enter = ({ shiftKey }) => {
    if (search.query) search.step(shiftKey ? -1 : 1);
    else if (hasSelection()) scene.select(scene.selected, true);
    else selectFirst(scene);
  };
  /** @type {[string[], (event: KeyboardEvent) => void][]} */
  const actions = [
    [["w", "+", "="], () => zoom(1.5)],
    [["s", "-", "_"], () => zoom(1 / 1.5)],
    [["a"], () => pan(-1)],
    [["d"], () => pan(1)],
    [["arrowleft"], () => (hasSelection() ? stepAlong(scene, -1) : pan(-1))],
    [["arrowright"], () => (hasSelection() ? stepAlong(scene, 1) : pan(1))],
    [["arrowup"], () => (hasSelection() ? stepAcross(scene, -1) : scroll(-60))],
    [["arrowdown"], () => (hasSelection() ? stepAcross(scene, 1) : scroll(60))],
    [["pageup"], () => scroll(-0.9 * surface.height)],
    [["pagedown"], () => scroll(0.9 * surface.height)],
    [["home"], () => scroll(-Infinity)],
    [["end"], () => scroll(Infinity)],
    [["[", "p"], () => stepThroughWork(scene, -1)],
    [["]", "n"], () => stepThroughWork(scene, 1)],
    [["m"], () => scene.toggleAnchor()],
    [["0"], () => viewport.showAll()],
    [["f"], () => scene.frameSelection()],
    [["t"], () => panel.toggle()],
    [["/"], () => search.focus()],
    [["enter"], enter],
    [["?"], () => byId("help").togglePopover()],
    [["escape"], () => (hasSelection() ? scene.select(NONE, false) : (search.query = ""))],
  ];

  document.addEventListener("keydown", (event) => {
    const [key, { target }] = [keyOf(event), event];
    const command = event.ctrlKey || event.metaKey;
    // The browser's own search cannot see into a canvas.
    if (command && key === "f") {
      event.preventDefault();
      search.focus();
    }
    if (command || event.altKey || event.defaultPrevented || target === byId("query")) return;
    if (key === "enter" && target instanceof HTMLButtonElement) return;
    if (key === "escape" && byId("help").matches(":popover-open")) return;
    // These scroll a table that has the focus.
    const scrolls = /^(arrow|page|home$|end$)/.test(key);
    if (scrolls && target instanceof Node && byId("panel").contains(target)) return;
    const action = actions.find(([keys]) => keys.includes(key))?.[1];
    if (!action) return;
    event.preventDefault();
    action(event);
  });

  byId("zoom-in").addEventListener("click", () => zoom(2));
  byId("zoom-out").addEventListener("click", () => zoom(1 / 2));
  byId("zoom-all").addEventListener("click", () => viewport.showAll());
}
