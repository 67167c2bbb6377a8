// The mouse, the trackpad and fingers.

import { NONE } from "page/columns.js";
import { byId, followDrag } from "page/dom.js";
import { clamp, formatDuration } from "page/format.js";
import { isFolded } from "page/layout.js";
/** @import { Page, Point } from "page/page.js" */

/** A press that moves less than this many pixels is a click. */
const CLICK_SLACK = 4;

/**
 * @param {Page} page
 * @param {{ clientX: number, clientY: number }} event
 * @returns {Point}
 */
function pointOf(page, { clientX, clientY }) {
  const { left, top } = page.surface.host.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

/** @param {Page} page */
export function listenToPointers(page) {
  listenToPresses(page);
  listenToWheel(page);
  listenToBrush(page, byId("ruler"), (x) => page.viewport.timeAt(x));
  listenToBrush(page, byId("overview"), (x) => page.overview.timeAt(x));
}

/** @param {Page} page */
function listenToPresses(page) {
  const { viewport } = page;
  const { host } = page.surface;
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  let dragged = false;

  host.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    host.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pointOf(page, event));
    dragged = pressed.size > 1;
  });
  host.addEventListener("pointermove", (event) => {
    const [before, now] = [pressed.get(event.pointerId), pointOf(page, event)];
    if (!before) return page.pointAt(event.target === byId("thumb") ? undefined : now);
    if (!dragged && Math.hypot(now.x - before.x, now.y - before.y) < CLICK_SLACK) return;
    dragged = true;
    page.pointAt(undefined);
    pressed.set(event.pointerId, now);
    const other = [...pressed.values()].find((point) => point !== now);
    if (other) {
      /** @param {Point} point */
      const spread = (point) => Math.max(Math.hypot(point.x - other.x, point.y - other.y), 1);
      viewport.zoom(spread(now) / spread(before), other.x, false);
    } else {
      viewport.pan(before.x - now.x, false);
      page.scrollTo(page.scrollTop + before.y - now.y);
    }
  });
  host.addEventListener("pointerup", (event) => {
    if (!pressed.delete(event.pointerId) || dragged) return;
    const { band, depth, item } = page.hit(pointOf(page, event));
    if (band && (!band.lane || (isFolded(band) && depth >= band.shown))) page.toggle(band);
    else page.select(item, true);
  });
  host.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  host.addEventListener("pointerleave", () => page.pointAt(undefined));
  host.addEventListener("dblclick", (event) => {
    const point = pointOf(page, event);
    const { item } = page.hit(point);
    if (item === NONE) viewport.zoom(2, point.x, true);
    else viewport.frame(page.trace.items.start[item], page.trace.items.end[item]);
  });
}

/** @param {Page} page */
function listenToWheel(page) {
  const { viewport, surface } = page;
  const main = surface.host.parentElement ?? surface.host;
  /** @param {WheelEvent} event */
  const onWheel = (event) => {
    event.preventDefault();
    const unit = [1, 20, surface.height][event.deltaMode];
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    const point = pointOf(page, event);
    const x = clamp(point.x, 0, viewport.width);
    // A pinch comes as a wheel with Ctrl, in far smaller steps than a mouse's.
    if (event.ctrlKey || event.metaKey)
      viewport.zoom(Math.exp(-clamp(dy, -30, 30) / 100), x, false);
    else if (event.shiftKey || Math.abs(dx) > Math.abs(dy)) viewport.pan(dx || dy, false);
    else if (page.maxScroll > 0 && point.y >= 0) page.scrollTo(page.scrollTop + dy);
    else viewport.zoom(Math.exp(-clamp(dy, -120, 120) / 400), x, false);
  };
  main.addEventListener("wheel", onWheel, { passive: false });

  // Safari reports a trackpad's pinch in its own way.
  let lastScale = 1;
  main.addEventListener("gesturestart", (event) => {
    event.preventDefault();
    lastScale = 1;
  });
  main.addEventListener("gesturechange", (event) => {
    event.preventDefault();
    if (!page.pointer || !("scale" in event) || typeof event.scale !== "number") return;
    viewport.zoom(event.scale / lastScale, page.pointer.x, false);
    lastScale = event.scale;
  });
}

/**
 * A drag along `strip` measures a span and zooms to it; a click moves the view's middle there.
 * @param {Page} page
 * @param {HTMLElement} strip
 * @param {(x: number) => number} timeAt
 */
function listenToBrush(page, strip, timeAt) {
  const { viewport } = page;
  const brush = byId("brush");
  strip.addEventListener("pointerdown", (down) => {
    if (down.button !== 0) return;
    /** @param {PointerEvent} event */
    const edges = (event) =>
      [down, event]
        .map((end) => clamp(pointOf(page, end).x, 0, viewport.width))
        .sort((a, b) => a - b);
    /** @param {PointerEvent} event */
    const onMove = (event) => {
      const [left, right] = edges(event);
      brush.hidden = right - left < CLICK_SLACK;
      brush.style.left = `${strip.offsetLeft + left}px`;
      brush.style.width = `${right - left}px`;
      byId("brush-length").textContent = formatDuration(timeAt(right) - timeAt(left));
    };
    followDrag(strip, down, onMove, (event) => {
      brush.hidden = true;
      if (event.type === "pointercancel") return;
      const [left, right] = edges(event);
      const half = right - left < CLICK_SLACK ? viewport.span / 2 : 0;
      viewport.show(timeAt(left) - half, timeAt(half ? left : right) + half, true);
    });
  });
}
