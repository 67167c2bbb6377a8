// The search box: lights what it finds, and steps through that in time.

import { NONE } from "page/columns.js";
import { byId, typedById } from "page/dom.js";
import { formatCount } from "page/format.js";
import { find } from "page/query.js";
import { Rows } from "page/rows.js";
/** @import { Scene } from "page/scene.js" */

export class Search {
  #scene;
  #input = typedById("query", HTMLInputElement);
  #previous = typedById("previous", HTMLButtonElement);
  #next = typedById("next", HTMLButtonElement);
  /** Which of the matches was selected last. */
  #current = NONE;

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
    this.#input.addEventListener("input", () => this.#find());
    this.#input.addEventListener("keydown", (event) => {
      if (event.isComposing) return;
      if (event.key === "Enter") this.step(event.shiftKey ? -1 : 1);
      if (event.key !== "Escape") return;
      // A match that was stepped to stays selected, for the keys to go on from.
      const { selected } = scene;
      this.query = "";
      scene.select(selected, false);
      scene.surface.host.focus();
    });
    this.#previous.addEventListener("click", () => this.step(-1));
    this.#next.addEventListener("click", () => this.step(1));
    scene.listen("selection", () => this.#report());
    // Something may have been typed while the page loaded.
    if (this.query) this.#find();
  }

  get query() {
    return this.#input.value.trim();
  }

  set query(text) {
    this.#input.value = text;
    this.#find();
  }

  focus() {
    this.#input.focus();
    this.#input.select();
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const members = this.#scene.matches?.members;
    if (!members?.length) return;
    const from = this.#current === NONE && direction < 0 ? 0 : this.#current;
    this.#scene.goTo(members[(from + direction + members.length) % members.length], false);
  }

  #find() {
    const { trace } = this.#scene;
    this.#current = NONE;
    this.#scene.showMatches(this.query ? new Rows(trace, find(trace, this.query)) : undefined);
  }

  #report() {
    const { matches, selected } = this.#scene;
    const place = selected === NONE ? NONE : (matches?.members.indexOf(selected) ?? NONE);
    if (place !== NONE) this.#current = place;
    const count = matches?.members.length ?? 0;
    const total = formatCount(count);
    const found = place === NONE ? `${total} found` : `${formatCount(place + 1)} of ${total}`;
    byId("matches").textContent = matches ? found : "";
    this.#previous.disabled = this.#next.disabled = count === 0;
  }
}
