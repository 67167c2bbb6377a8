// Finds ranges and marks by a part of their name, in any case, and steps through them in time.

import { NONE } from "page/columns.js";
import { byId, typedById } from "page/dom.js";
import { formatCount } from "page/format.js";
import { Rows } from "page/rows.js";
import { indicesWhere } from "page/trace.js";
/** @import { Page } from "page/page.js" */

export class Search {
  #page;
  #input = typedById("query", HTMLInputElement);
  #previous = typedById("previous", HTMLButtonElement);
  #next = typedById("next", HTMLButtonElement);
  /** @type {string[] | undefined} */
  #lowerCaseNames;
  /** Which of the matches was stepped to. */
  #current = NONE;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    this.#input.addEventListener("input", () => this.#find());
    this.#input.addEventListener("keydown", (event) => {
      if (event.isComposing) return;
      if (event.key === "Enter") this.step(event.shiftKey ? -1 : 1);
      if (event.key !== "Escape") return;
      this.clear();
      page.surface.host.focus();
    });
    this.#previous.addEventListener("click", () => this.step(-1));
    this.#next.addEventListener("click", () => this.step(1));
    // Something may have been typed while the page loaded.
    if (this.#input.value) this.#find();
  }

  focus() {
    this.#input.focus();
    this.#input.select();
  }

  clear() {
    this.#input.value = "";
    this.#find();
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const { matches, trace, viewport } = this.#page;
    if (!matches?.members.length) return;
    const { members } = matches;
    if (this.#current === NONE) {
      // The first step goes on from what is in view.
      const ahead = members.findIndex((item) => trace.items.start[item] >= viewport.from);
      this.#current = Math.max(ahead, 0) - Number(direction > 0);
    }
    this.#current = (this.#current + direction + members.length) % members.length;
    this.#page.select(members[this.#current], false);
    this.#page.reveal(members[this.#current]);
    this.#report();
  }

  #find() {
    const { trace } = this.#page;
    const query = this.#input.value.trim().toLowerCase();
    this.#current = NONE;
    if (query) {
      this.#lowerCaseNames ??= trace.sites.name.map((name) => name.toLowerCase());
      const hits = this.#lowerCaseNames.map((name) => name.includes(query));
      const { site, count } = trace.items;
      this.#page.showMatches(
        new Rows(
          trace,
          indicesWhere(count, (item) => hits[site[item]]),
        ),
      );
    } else {
      this.#page.showMatches(undefined);
    }
    this.#report();
  }

  #report() {
    const { matches } = this.#page;
    const count = matches?.members.length ?? 0;
    const total = formatCount(count);
    const found =
      this.#current === NONE ? `${total} found` : `${formatCount(this.#current + 1)} of ${total}`;
    byId("matches").textContent = matches ? found : "";
    this.#previous.disabled = this.#next.disabled = count === 0;
  }
}
