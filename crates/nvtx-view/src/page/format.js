// How times and counts are shown. Times are in nanoseconds.

/** @type {[number, string][]} */
const UNITS = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
];

/** From here on, times are in hours, minutes and seconds. */
export const CLOCK_FROM = 120e9;

/** @param {number} nanos */
function unitFor(nanos) {
  return UNITS.find(([size]) => nanos >= size * 0.9995) ?? /** @type {const} */ ([1, "ns"]);
}

/**
 * Three significant digits as the `nvtx` command prints them, or two units of the clock.
 * @param {number} nanos
 */
export function formatDuration(nanos) {
  const [seconds, minutes] = [Math.round(nanos / 1e9), Math.round(nanos / 60e9)];
  if (seconds >= 3600) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  if (nanos >= CLOCK_FROM) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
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
  const digits = (nanos / size).toFixed(decimals).replace(/(?<=\.(?:\d{3})+)(?=\d)/g, "\u202f");
  if (largest < CLOCK_FROM) return `${digits} ${unit}`;
  return digits.replace(/^\d+/, (whole) => {
    const seconds = Number(whole);
    const parts = [Math.floor(seconds / 60) % 60, seconds % 60];
    return [Math.floor(seconds / 3600), ...parts.map((part) => String(part).padStart(2, "0"))].join(
      ":",
    );
  });
}

/** A counter's. @param {number} value */
export function formatValue(value) {
  if (Number.isSafeInteger(value)) return formatCount(value);
  return Math.abs(value) >= 2 ** 53 ? value.toPrecision(7) : String(Number(value.toPrecision(7)));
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
