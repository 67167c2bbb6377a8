// Keeps the zoom, the selection, the search and the open table in the address, and goes where it says.

import { NONE } from "page/columns.js";
/** @import { Page } from "page/page.js" */
/** @import { Panel } from "page/panel.js" */
/** @import { Scene } from "page/scene.js" */
/** @import { Search } from "page/search.js" */

/** Browsers refuse to change the address more often than this. */
const PAUSE_MS = 150;

/** @typedef {{ scene: Scene, page: Page, search: Search, panel: Panel }} Parts */

/** @param {Parts} parts */
function addressOf({ scene, search, panel }) {
  const { viewport, selected, anchor, scrollTop, work } = scene;
  const isZoomed = viewport.span < viewport.most - viewport.least - 0.5;
  const values = {
    from: isZoomed && viewport.from.toFixed(1),
    to: isZoomed && viewport.to.toFixed(1),
    top: scrollTop > 0 && scrollTop,
    select: selected !== NONE && selected,
    follow: work !== undefined && work.item,
    measure: anchor !== NONE && anchor,
    search: search.query || false,
    table: panel.open || false,
    sort: (panel.open && panel.order) || false,
    scope: panel.inView && "view",
  };
  const given = Object.entries(values).filter(([, value]) => value !== false);
  return new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
}

/** What makes no sense, as in a link to another version of the page, is passed over. @param {Parts} parts */
function goToAddress({ scene, page, search, panel }) {
  const { trace, viewport, layout } = scene;
  const given = new URLSearchParams(location.hash.slice(1));
  /** @param {string} name */
  const number = (name) => Number(given.get(name) || NaN);
  /** @param {string} name */
  const item = (name) => (trace.items.start[number(name)] === undefined ? NONE : number(name));

  const [from, to] = [number("from"), number("to")];
  if (from < to && Number.isFinite(to - from)) viewport.show(from, to, false);
  else viewport.show(viewport.least, viewport.most, false);
  panel.show(given.get("table") ?? "", given.get("sort") ?? "", given.get("scope") === "view");
  search.query = given.get("search") ?? "";
  const selected = item("select");
  if (selected !== NONE)
    layout.reveal(trace.lanes[trace.items.lane[selected]], trace.items.row[selected]);
  scene.select(item("follow"), true);
  scene.anchor = item("measure");
  scene.select(selected, scene.work ?? false);
  page.resize();
  scene.scrollTo(number("top") || 0);
  scene.keepSelectionInView();
}

/** @param {Parts} parts */
export function keepAddress(parts) {
  let timer = 0;
  const write = () => {
    timer = 0;
    const address = addressOf(parts);
    if (address === location.hash.slice(1)) return;
    history.replaceState(null, "", address ? `#${address}` : location.href.split("#")[0]);
  };
  if (location.hash) goToAddress(parts);
  addEventListener("hashchange", () => goToAddress(parts));
  parts.scene.listen("view", () => (timer ||= setTimeout(write, PAUSE_MS)));
}
