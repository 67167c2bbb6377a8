// The lanes' names and the scroll bar. Only the lanes on screen have an element.

import { byId, element, followDrag } from "page/dom.js";
import { clamp } from "page/format.js";
import { Labels } from "page/labels.js";
import { canFold, isFolded } from "page/layout.js";
import { contextOf } from "page/surface.js";
/** @import { Band } from "page/layout.js" */
/** @import { Scene } from "page/scene.js" */

/** What a name's button has beside its text. */
const PADDING = 32;

/**
 * By name, where the word begins in which it first differs from the one that is most like it.
 * @param {string[]} names
 */
function differences(names) {
  const sorted = [...new Set(names)].sort();
  /** @param {string} name @param {string | undefined} other */
  const shared = (name, other = "") => {
    let length = 0;
    while (length < name.length && name[length] === other[length]) length++;
    return length;
  };
  return new Map(
    sorted.map((name, at) => {
      const length = Math.max(shared(name, sorted[at - 1]), shared(name, sorted[at + 1]));
      const word = /\d*$/.exec(name.slice(Math.max(length - 8, 0), length))?.[0] ?? "";
      return [name, length === name.length ? Math.max(length - 4, 0) : length - word.length];
    }),
  );
}

export class Gutter {
  #scene;
  #host = byId("gutter");
  #thumb = byId("thumb");
  /** @type {Map<Band, HTMLButtonElement>} */
  #buttons = new Map();
  #drawnFor = "";
  #labels;
  #differences;
  /** The bands that only their note tells from another of their process. @type {Set<Band>} */
  #twins = new Set();

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
    const { bands } = scene.layout;
    const context = contextOf(element("canvas"));
    context.font = `600 12px ${scene.theme.fontFamily}`;
    this.#labels = new Labels(context);
    this.#differences = differences(bands.map((band) => band.name));
    for (const alike of Map.groupBy(
      bands,
      (band) => `${band.heading?.name}\n${band.name}`,
    ).values())
      if (alike.length > 1) alike.forEach((band) => this.#twins.add(band));
    this.#listenToSplitter();
    this.#thumb.addEventListener("pointerdown", (down) => {
      down.stopPropagation();
      const { scrollTop, maxScroll, surface } = scene;
      const speed = maxScroll / (surface.height - this.#thumb.offsetHeight);
      followDrag(this.#thumb, down, (move) =>
        scene.scrollTo(scrollTop + (move.clientY - down.clientY) * speed),
      );
    });
  }

  #listenToSplitter() {
    const splitter = byId("splitter");
    /** @param {number} width */
    const resize = (width) =>
      document.documentElement.style.setProperty(
        "--gutter",
        `${clamp(width, 64, 0.7 * innerWidth)}px`,
      );
    splitter.addEventListener("pointerdown", (down) => {
      const width = this.#host.offsetWidth;
      followDrag(splitter, down, (move) => resize(width + move.clientX - down.clientX));
    });
    splitter.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -16, ArrowRight: 16 }[event.key];
      if (!step) return;
      event.preventDefault();
      resize(this.#host.offsetWidth + step);
    });
  }

  /** @param {Band[]} bands those on screen */
  update(bands) {
    const { layout, scrollTop, maxScroll, surface } = this.#scene;
    const state = `${layout.version} ${scrollTop} ${surface.height} ${surface.width}`;
    if (state === this.#drawnFor) return;
    this.#drawnFor = state;

    // Buttons that stay are left in place, so that they keep the focus.
    for (const [band, button] of this.#buttons) {
      if (bands.includes(band)) continue;
      button.remove();
      this.#buttons.delete(band);
    }
    const width = this.#host.offsetWidth;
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
      this.#name(button, band, width);
      if (canFold(band)) button.setAttribute("aria-expanded", String(!isFolded(band)));
      above = button;
    }

    const length = Math.max(surface.height ** 2 / layout.height, 28);
    this.#thumb.hidden = maxScroll === 0;
    this.#thumb.style.height = `${length}px`;
    this.#thumb.style.top = `${(scrollTop / (maxScroll || 1)) * (surface.height - length)}px`;
  }

  /**
   * Cuts what names share before what tells them apart. A note is shown if there is room, or need.
   * @param {HTMLButtonElement} button
   * @param {Band} band
   * @param {number} width
   */
  #name(button, band, width) {
    if (button.dataset["width"] === String(width)) return;
    button.dataset["width"] = String(width);
    const { name, note } = band;
    const besideNote = width - PADDING - this.#labels.widthOf(note) - 6;
    const hasNote = this.#twins.has(band) || this.#labels.widthOf(name) <= besideNote;
    // A rank says more than all that follows it.
    const keep = name.startsWith("rank ") ? 0 : (this.#differences.get(name) ?? 0);
    const text = this.#labels.fitKeeping(name, keep, hasNote ? besideNote : width - PADDING);
    button.replaceChildren(
      element("span", element("bdi", text), element("small", hasNote ? note : "")),
    );
  }

  /**
   * @param {Band} band
   * @param {HTMLElement | undefined} above
   */
  #make(band, above) {
    const { lane, counter, process, name, note } = band;
    const button = element("button");
    button.className = process ? "lane process" : "lane";
    button.classList.toggle("slow", process?.isSlow ?? false);
    button.ariaLabel = `${name} ${note}`;
    button.disabled = !canFold(band);
    button.style.setProperty("--head", `${this.#scene.layout.headHeight(band)}px`);
    const what = lane?.kind === "thread" ? `thread ${lane.tid}` : (lane?.kind ?? note);
    const owner = (lane ?? counter)?.process;
    button.title = `${name}\n${owner ? `${what} of ${owner.name}` : what}`;
    button.addEventListener("click", () => this.#scene.toggle(band));
    if (above) above.after(button);
    else this.#host.prepend(button);
    this.#buttons.set(band, button);
    return button;
  }
}
