// How times and counts are shown. Times are in nanoseconds.

/** @type {[number, string][]} */
const UNITS = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
];

/** @param {number} nanos */
function unitFor(nanos) {
  return UNITS.find(([size]) => nanos >= size * 0.9995) ?? /** @type {const} */ ([1, "ns"]);
}

/**
 * Three significant digits, as the `nvtx` command prints them.
 * @param {number} nanos
 */
export function formatDuration(nanos) {
  const [size, unit] = unitFor(nanos);
  const value = nanos / size;
  const decimals = size === 1 ? 0 : Number(value < 9.995) + Number(value < 99.95);
  return `${value.toFixed(decimals)} ${unit}`;
}

/**
 * A point in time, with the digits that tell apart two that lie `step` apart.
 * @param {number} nanos
 * @param {number} step
 * @param {number} largest chooses the unit
 */
export function formatTime(nanos, step, largest = nanos) {
  const [size, unit] = unitFor(largest);
  const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  const digits = (nanos / size).toFixed(decimals);
  return `${digits.replace(/(?<=\.(?:\d{3})+)(?=\d)/g, "\u202f")} ${unit}`;
}

/** @param {number} count */
export function formatCount(count) {
  return count.toLocaleString("en");
}

/**
 * @param {number} count
 * @param {string} noun in the singular
 */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;
}

/**
 * @param {number} value
 * @param {number} least wins over `most`
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}
