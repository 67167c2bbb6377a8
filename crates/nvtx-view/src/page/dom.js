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
 * Follows one drag that starts with `down`.
 * @param {HTMLElement} target
 * @param {PointerEvent} down
 * @param {(event: PointerEvent) => void} onMove
 * @param {(event: PointerEvent) => void} [onEnd] also called if the drag is cancelled
 */
export function followDrag(target, down, onMove, onEnd) {
  const drag = new AbortController();
  const options = { signal: drag.signal };
  /** @param {PointerEvent} event */
  const end = (event) => {
    drag.abort();
    onEnd?.(event);
  };
  target.setPointerCapture(down.pointerId);
  target.addEventListener("pointermove", onMove, options);
  target.addEventListener("pointerup", end, options);
  target.addEventListener("pointercancel", end, options);
}
