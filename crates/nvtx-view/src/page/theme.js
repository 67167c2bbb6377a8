// The colours that the canvases use. A colour that is a number is 0xRRGGBB.

import { NONE } from "page/columns.js";
import { element } from "page/dom.js";
import { contextOf } from "page/surface.js";
/** @import { Trace } from "page/trace.js" */

/** For ranges without a colour: quiet enough that those with one stand out. */
const CALM = {
  light: [
    0xb7cdea, 0xb4dbd2, 0xe6d3ae, 0xd2c5e8, 0xc5dab0, 0xe9c3bd, 0xb2d6e4, 0xe2c3d9, 0xc6ccd8,
    0xd9d9a9, 0xbec4ee,
  ],
  dark: [
    0x3e516c, 0x385a55, 0x62563e, 0x4e4864, 0x475840, 0x654846, 0x385564, 0x5e4658, 0x474e5b,
    0x55573e, 0x444a70,
  ],
};

/** The luminance at which a colour has a contrast of 3 to 1 with the dark theme's paper. */
const DARKEST = 0.125;

/** @param {number} color */
export function cssColor(color) {
  return `#${color.toString(16).padStart(6, "0")}`;
}

/** As WCAG defines it. @param {number} color */
function luminance(color) {
  /** @param {number} shift */
  const linear = (shift) => (((color >> shift) & 0xff) / 255) ** 2.2;
  return 0.2126 * linear(16) + 0.7152 * linear(8) + 0.0722 * linear(0);
}

/** The colour of text on `color`. @param {number} color */
export function inkOn(color) {
  return luminance(color) > 0.19 ? "#10141a" : "#ffffff";
}

/** FNV-1a. @param {string} text */
function hashText(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

/**
 * Each name's place in a palette: by its hash, so that it is the same in the next run, but none is
 * taken twice while another is free.
 * @param {string[]} names
 * @param {number} size
 */
function placesOf(names, size) {
  /** @type {Map<string, number>} */
  const places = new Map();
  for (const name of names) {
    if (places.size === size) break;
    let place = hashText(name) % size;
    while ([...places.values()].includes(place)) place = (place + 1) % size;
    if (!places.has(name)) places.set(name, place);
  }
  return (/** @type {string} */ name) => places.get(name) ?? hashText(name) % size;
}

/** @param {string} color */
function stripesOf(color) {
  const tile = contextOf(Object.assign(element("canvas"), { width: 40, height: 40 }));
  tile.globalAlpha = 0.25;
  tile.fillStyle = color;
  tile.fillRect(0, 0, 16, 40);
  const pattern = tile.createPattern(tile.canvas, "repeat");
  pattern?.setTransform(new DOMMatrix().rotate(45).scale(0.25));
  return pattern ?? "transparent";
}

/** The theme as it is now; a change of theme makes a new one. */
export class Theme {
  #sites;
  #groups;
  #placeOf;
  #colors;

  /** @param {Trace} trace */
  constructor({ sites, groups }) {
    const probe = document.body.appendChild(element("span"));
    /** @param {string} name */
    const resolve = (name) => {
      probe.style.color = `var(--${name})`;
      return getComputedStyle(probe).color;
    };
    this.paper = resolve("paper");
    this.panel = resolve("panel");
    this.ink = resolve("ink");
    this.muted = resolve("muted");
    this.line = resolve("line");
    this.grid = resolve("grid");
    this.accent = resolve("accent");
    this.alert = resolve("alert");
    this.warning = resolve("warning");
    this.fontFamily = getComputedStyle(probe).fontFamily;
    probe.remove();
    this.dark = isDark();
    /** Laid over a range that never closed. */
    this.stripes = stripesOf(this.paper);
    this.#sites = sites;
    this.#groups = groups;
    this.#placeOf = placesOf(groups.name, CALM.light.length);
    this.#colors = new Int32Array(sites.name.length).fill(NONE);
  }

  /** @param {number} site */
  colorOf(site) {
    const known = this.#colors[site];
    return known === NONE ? (this.#colors[site] = this.#choose(site)) : known;
  }

  /** For marks and hairlines, which a calm colour would leave hard to see. @param {number} site */
  thinColorOf(site) {
    const color = this.colorOf(site);
    return this.#sites.color[site] === NONE ? this.#stronger(color) : color;
  }

  /** A quarter of the way to black, or in the dark to white. @param {number} color */
  #stronger(color) {
    return color - ((color >> 2) & 0x3f3f3f) + (this.dark ? 0x3f3f3f : 0);
  }

  /** @param {number} site */
  #choose(site) {
    const own = this.#sites.color[site];
    const calm = this.dark ? CALM.dark : CALM.light;
    // By its row in the tables, so that `step#1` and `step#2` are alike. A mark has none.
    const name = this.#groups.name[this.#sites.group[site]] ?? this.#sites.name[site];
    if (own === NONE) return calm[this.#placeOf(name)];
    let color = own;
    while (this.dark ? luminance(color) < DARKEST : luminance(color) > 0.93)
      color = this.#stronger(color);
    return color;
  }
}

const DARK_SYSTEM = matchMedia("(prefers-color-scheme: dark)");

function isDark() {
  const chosen = document.documentElement.dataset["theme"];
  return chosen ? chosen === "dark" : DARK_SYSTEM.matches;
}

/**
 * Follows the system's theme until `button` chooses the other.
 * @param {HTMLElement} button
 * @param {() => void} onChange
 */
export function watchTheme(button, onChange) {
  DARK_SYSTEM.addEventListener("change", onChange);
  button.addEventListener("click", () => {
    document.documentElement.dataset["theme"] = isDark() ? "light" : "dark";
    onChange();
  });
}
