// The lanes' names and the scroll bar. Only the lanes on screen have an element.

import { NONE } from "page/columns.js";
import { byId, element, followDrag } from "page/dom.js";
import { canFold, isFolded } from "page/layout.js";
/** @import { Band } from "page/layout.js" */
/** @import { Page } from "page/page.js" */

export class Gutter {
  #page;
  #host = byId("gutter");
  #thumb = byId("thumb");
  /** @type {Map<Band, HTMLButtonElement>} */
  #buttons = new Map();
  #drawnFor = "";

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    this.#thumb.addEventListener("pointerdown", (down) => {
      down.stopPropagation();
      const { scrollTop, maxScroll, surface } = page;
      const speed = maxScroll / (surface.height - this.#thumb.offsetHeight);
      followDrag(this.#thumb, down, (move) =>
        page.scrollTo(scrollTop + (move.clientY - down.clientY) * speed),
      );
    });
  }

  /** @param {Band[]} bands those on screen */
  update(bands) {
    const { layout, scrollTop, maxScroll, surface } = this.#page;
    const state = `${layout.version} ${scrollTop} ${surface.height}`;
    if (state === this.#drawnFor) return;
    this.#drawnFor = state;

    // Buttons that stay are left in place, so that they keep the focus.
    for (const [band, button] of this.#buttons) {
      if (bands.includes(band)) continue;
      button.remove();
      this.#buttons.delete(band);
    }
    /** @type {HTMLButtonElement | undefined} */
    let above;
    for (const band of bands) {
      const button = this.#buttons.get(band) ?? this.#make(band, above);
      const bottom = Math.min(band.top + band.height - scrollTop, surface.height + 1);
      // The name of a tall lane stays in view.
      const top = Math.min(Math.max(band.top - scrollTop, 0), bottom - layout.headHeight(band) - 1);
      const shownTop = Math.max(top, band.top - scrollTop);
      button.style.top = `${shownTop}px`;
      button.style.height = `${bottom - shownTop}px`;
      if (canFold(band)) button.setAttribute("aria-expanded", String(!isFolded(band)));
      above = button;
    }

    const length = Math.max(surface.height ** 2 / layout.height, 28);
    this.#thumb.hidden = maxScroll === 0;
    this.#thumb.style.height = `${length}px`;
    this.#thumb.style.top = `${(scrollTop / (maxScroll || 1)) * (surface.height - length)}px`;
  }

  /**
   * @param {Band} band
   * @param {HTMLElement | undefined} above
   */
  #make(band, above) {
    const { lane, name, note } = band;
    const button = element("button", element("span", element("bdi", name), element("small", note)));
    button.className = lane ? "lane" : "lane process";
    button.disabled = !canFold(band);
    button.style.setProperty("--head", `${this.#page.layout.headHeight(band)}px`);
    if (lane) {
      const what = lane.tid === NONE ? "start/end ranges" : `thread ${lane.tid}`;
      button.title = `${name}\n${what} of process ${lane.pid}`;
    }
    button.addEventListener("click", () => this.#page.toggle(band));
    if (above) above.after(button);
    else this.#host.prepend(button);
    this.#buttons.set(band, button);
    return button;
  }
}
