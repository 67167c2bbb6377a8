// The panel of tables under the lanes, and its tabs.

import { byId, element, typedById } from "page/dom.js";
import { formatCount } from "page/format.js";
import { sheetsOf } from "page/sheets.js";
import { ROWS_AT_ONCE, tableOf } from "page/table.js";
/** @import { Scene } from "page/scene.js" */
/** @import { Order } from "page/table.js" */

/** How long the view must rest before a table follows it, so that no frame waits for one. */
const REST_MS = 60;

export class Panel {
  /** The name of the open table, or nothing. */
  open = "";
  /** @type {Order} */
  order = "";
  #scene;
  #sheets;
  #host = byId("panel");
  #inView = typedById("in-view", HTMLInputElement);
  /** @type {HTMLButtonElement[]} */
  #tabs;
  #limit = ROWS_AT_ONCE;
  #timer = 0;
  /** The window of the table that is shown, as the flags of `nvtx report`. */
  #flags = "";

  /** @param {Scene} scene */
  constructor(scene) {
    this.#scene = scene;
    this.#sheets = sheetsOf(scene.trace);
    this.#tabs = [...this.#sheets.keys()].map((name) => {
      const tab = Object.assign(element("button", name), { name });
      tab.addEventListener("click", () =>
        this.show(name === this.open ? "" : name, "", this.inView),
      );
      return tab;
    });
    byId("tabs").append(...this.#tabs);
    this.#inView.addEventListener("change", () => this.show(this.open, this.order, this.inView));
    scene.listen("view", () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#window().flags !== this.#flags && this.#fill(), REST_MS);
    });
    this.show("", "", false);
  }

  /** Whether a table holds only what is in view. */
  get inView() {
    return this.#inView.checked;
  }

  /**
   * @param {string} name of a table; any other closes the panel
   * @param {Order} order
   * @param {boolean} inView
   */
  show(name, order, inView) {
    this.open = this.#sheets.has(name) ? name : "";
    [this.order, this.#inView.checked, this.#limit] = [order, inView, ROWS_AT_ONCE];
    for (const tab of this.#tabs) tab.setAttribute("aria-expanded", String(tab.name === this.open));
    this.#host.hidden = !this.open;
    byId("hint").hidden = Boolean(this.open);
    this.#fill();
    this.#host.scrollTop = 0;
    this.#scene.tell("view");
  }

  /** Opens the first table and gives it the focus, or closes the open one. */
  toggle() {
    this.show(this.open ? "" : this.#tabs[0].name, "", this.inView);
    const firstRow = this.#host.querySelector("tbody button");
    (firstRow instanceof HTMLElement ? firstRow : this.#scene.surface.host).focus();
  }

  #window() {
    const { viewport, trace } = this.#scene;
    const [from, to] = [Math.ceil(viewport.from), Math.floor(viewport.to)];
    const [cutsStart, cutsEnd] = [
      this.inView && from > trace.zero,
      this.inView && to < trace.length,
    ];
    const flags = [
      cutsStart && `--from ${from - trace.zero}ns`,
      cutsEnd && `--to ${Math.max(to - trace.zero, 0)}ns`,
    ];
    return {
      from: cutsStart ? from : 0,
      to: cutsEnd ? to : Infinity,
      flags: flags.filter(Boolean).join(" "),
    };
  }

  #fill() {
    const window = this.#window();
    const sheet = this.#sheets.get(this.open)?.(this.#scene, window);
    byId("flags").textContent = this.#flags = window.flags;
    byId("scope").hidden = !sheet || Boolean(sheet.isOfWholeTrace);
    if (!sheet) return this.#host.replaceChildren();
    const { activeElement } = document;
    const focused = this.#host.contains(activeElement) && activeElement?.getAttribute("name");

    const table = tableOf(sheet, this.order, this.#limit, (order) =>
      this.show(this.open, order, this.inView),
    );
    const more = element("button", `Show more of ${formatCount(sheet.count)}`);
    Object.assign(more, { className: "link", name: "more", hidden: sheet.count <= this.#limit });
    more.addEventListener("click", () => {
      this.#limit *= 2;
      this.#fill();
    });
    this.#host.replaceChildren(...(sheet.count > 0 ? [table, more] : [element("p", sheet.empty)]));
    const buttons = [...this.#host.querySelectorAll("button")];
    buttons.find(({ name }) => name === focused)?.focus({ preventScroll: true });
  }
}
