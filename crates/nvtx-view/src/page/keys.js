// The keyboard, and the buttons that do what keys do.

import { NONE } from "page/columns.js";
import { byId } from "page/dom.js";
/** @import { Page } from "page/page.js" */
/** @import { Search } from "page/search.js" */

/**
 * @param {Page} page
 * @param {Search} search
 */
export function listenToKeys(page, search) {
  const { viewport, surface } = page;
  /** @param {number} factor */
  const zoom = (factor) => viewport.zoom(factor, page.pointer?.x ?? viewport.width / 2, true);
  /** @param {number} pixels */
  const scroll = (pixels) => page.scrollTo(page.scrollTop + pixels);
  /** @type {[string[], (event: KeyboardEvent) => void][]} */
  const actions = [
    [["w", "+", "="], () => zoom(1.5)],
    [["s", "-", "_"], () => zoom(1 / 1.5)],
    [["a", "arrowleft"], () => viewport.pan(-viewport.width / 8, true)],
    [["d", "arrowright"], () => viewport.pan(viewport.width / 8, true)],
    [["arrowup"], () => scroll(-60)],
    [["arrowdown"], () => scroll(60)],
    [["pageup"], () => scroll(-0.9 * surface.height)],
    [["pagedown"], () => scroll(0.9 * surface.height)],
    [["home"], () => scroll(-Infinity)],
    [["end"], () => scroll(Infinity)],
    [["0"], () => viewport.showAll()],
    [["f"], () => page.frameSelection()],
    [["/"], () => search.focus()],
    [["enter"], (event) => search.step(event.shiftKey ? -1 : 1)],
    [["?"], () => byId("help").togglePopover()],
    [["escape"], () => (page.selected === NONE ? search.clear() : page.select(NONE, false))],
  ];

  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const command = event.ctrlKey || event.metaKey;
    // The browser's own search cannot see into a canvas.
    if (command && key === "f") {
      event.preventDefault();
      search.focus();
    }
    if (command || event.altKey || event.target instanceof HTMLInputElement) return;
    if (key === "enter" && event.target instanceof HTMLButtonElement) return;
    if (key === "escape" && byId("help").matches(":popover-open")) return;
    const action = actions.find(([keys]) => keys.includes(key))?.[1];
    if (!action) return;
    event.preventDefault();
    action(event);
  });

  byId("zoom-in").addEventListener("click", () => zoom(2));
  byId("zoom-out").addEventListener("click", () => zoom(1 / 2));
  byId("zoom-all").addEventListener("click", () => viewport.showAll());
}
