// The mouse, the trackpad and fingers.

import { NONE } from "page/columns.js";
import { byId, followDrag, onEscape } from "page/dom.js";
import { clamp, formatDuration } from "page/format.js";
import { isFolded } from "page/layout.js";
/** @import { Overview } from "page/overview.js" */
/** @import { Point, Scene } from "page/scene.js" */

/** A press that moves less than this many pixels is a click. */
const CLICK_SLACK = 4;
const DOUBLE_CLICK_MS = 500;

/**
 * @param {Scene} scene
 * @param {{ clientX: number, clientY: number }} event
 * @returns {Point}
 */
function pointOf(scene, { clientX, clientY }) {
  const { left, top } = scene.surface.host.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

/**
 * @param {Scene} scene
 * @param {Overview} overview
 */
export function listenToPointers(scene, overview) {
  listenToPresses(scene);
  listenToWheel(scene);
  listenToBrush(scene, byId("ruler"), (x) => scene.viewport.timeAt(x));
  listenToBrush(scene, byId("overview"), (x) => overview.timeAt(x));
}

/** @param {Scene} scene */
function listenToPresses(scene) {
  const { viewport } = scene;
  const { host } = scene.surface;
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  let dragged = false;
  let drag = new AbortController();
  /** A click may scroll its range away from the footer, and a second one still means that range. */
  let click = { x: 0, y: 0, time: -Infinity, item: NONE };

  const letEscapeUndo = () => {
    const [{ from, to }, { scrollTop }] = [viewport, scene];
    drag.abort();
    drag = new AbortController();
    onEscape(drag.signal, () => {
      drag.abort();
      pressed.clear();
      viewport.show(from, to, false);
      scene.scrollTo(scrollTop);
    });
  };

  host.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    host.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pointOf(scene, event));
    dragged = pressed.size > 1;
    if (!dragged) letEscapeUndo();
  });
  host.addEventListener("pointermove", (event) => {
    const [before, now] = [pressed.get(event.pointerId), pointOf(scene, event)];
    if (!before) return scene.pointAt(event.target === byId("thumb") ? undefined : now);
    if (!dragged && Math.hypot(now.x - before.x, now.y - before.y) < CLICK_SLACK) return;
    dragged = true;
    scene.pointAt(undefined);
    pressed.set(event.pointerId, now);
    const other = [...pressed.values()].find((point) => point !== now);
    if (other) {
      /** @param {Point} point */
      const spread = (point) => Math.max(Math.hypot(point.x - other.x, point.y - other.y), 1);
      viewport.zoom(spread(now) / spread(before), other.x, false);
    } else {
      viewport.pan(before.x - now.x, false);
      scene.scrollTo(scene.scrollTop + before.y - now.y);
    }
  });
  host.addEventListener("pointerup", (event) => {
    drag.abort();
    if (!pressed.delete(event.pointerId) || dragged) return;
    const point = pointOf(scene, event);
    const isNear = Math.hypot(point.x - click.x, point.y - click.y) < CLICK_SLACK;
    if (isNear && click.item !== NONE && event.timeStamp - click.time < DOUBLE_CLICK_MS) return;
    const { band, depth, item } = scene.hit(point);
    click = { ...point, time: event.timeStamp, item };
    if (band && (band.process || (isFolded(band) && depth >= band.shown))) scene.toggle(band);
    else scene.select(item, true);
  });
  host.addEventListener("pointercancel", (event) => {
    drag.abort();
    pressed.delete(event.pointerId);
  });
  host.addEventListener("pointerleave", () => scene.pointAt(undefined));
  host.addEventListener("dblclick", (event) => {
    const { item } = click;
    if (item === NONE) viewport.zoom(2, pointOf(scene, event).x, true);
    else viewport.frame(scene.trace.items.start[item], scene.trace.items.end[item]);
  });
}

/** @param {Scene} scene */
function listenToWheel(scene) {
  const { viewport, surface } = scene;
  const main = surface.host.parentElement ?? surface.host;
  /** @param {WheelEvent} event */
  const onWheel = (event) => {
    event.preventDefault();
    const unit = [1, 20, surface.height][event.deltaMode];
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    const point = pointOf(scene, event);
    const x = clamp(point.x, 0, viewport.width);
    // A pinch comes as a wheel with Ctrl, in far smaller steps than a mouse's.
    if (event.ctrlKey || event.metaKey)
      viewport.zoom(Math.exp(-clamp(dy, -30, 30) / 100), x, false);
    else if (event.shiftKey || Math.abs(dx) > Math.abs(dy)) viewport.pan(dx || dy, false);
    else if (scene.maxScroll > 0 && point.y >= 0) scene.scrollTo(scene.scrollTop + dy);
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
    if (!scene.pointer || !("scale" in event) || typeof event.scale !== "number") return;
    viewport.zoom(event.scale / lastScale, scene.pointer.x, false);
    lastScale = event.scale;
  });
}

/**
 * A drag along `strip` measures a span and zooms to it; a click moves the view's middle there.
 * @param {Scene} scene
 * @param {HTMLElement} strip
 * @param {(x: number) => number} timeAt
 */
function listenToBrush(scene, strip, timeAt) {
  const { viewport } = scene;
  const brush = byId("brush");
  strip.addEventListener("pointerdown", (down) => {
    if (down.button !== 0) return;
    /** @param {PointerEvent} event */
    const edges = (event) =>
      [down, event]
        .map((end) => clamp(pointOf(scene, end).x, 0, viewport.width))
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
      if (!event) return;
      const [left, right] = edges(event);
      const half = right - left < CLICK_SLACK ? viewport.span / 2 : 0;
      viewport.show(timeAt(left) - half, timeAt(half ? left : right) + half, true);
    });
  });
}
