// Finds and makes elements. Text only ever goes in as text, never as markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function typedById(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} id */
export function byId(id) {
  return typedById(id, HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {...(Node | string)} children
 */
export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/**
 * Has Escape call `cancel`, and do nothing else, until `signal` says otherwise.
 * @param {AbortSignal} signal
 * @param {() => void} cancel
 */
export function onEscape(signal, cancel) {
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    cancel();
  };
  addEventListener("keydown", onKey, { signal, capture: true });
}

/**
 * Follows one drag that starts with `down`. If it is cancelled, it first moves back to there.
 * @param {HTMLElement} target
 * @param {PointerEvent} down
 * @param {(event: PointerEvent) => void} onMove
 * @param {(event: PointerEvent | undefined) => void} [onEnd] gets nothing if it is cancelled
 */
export function followDrag(target, down, onMove, onEnd) {
  const drag = new AbortController();
  const { signal } = drag;
  /** @param {PointerEvent | undefined} event */
  const end = (event) => {
    drag.abort();
    if (!event) onMove(down);
    onEnd?.(event);
  };
  target.setPointerCapture(down.pointerId);
  target.addEventListener("pointermove", onMove, { signal });
  target.addEventListener("pointerup", end, { signal });
  target.addEventListener("pointercancel", () => end(undefined), { signal });
  onEscape(signal, () => end(undefined));
}
