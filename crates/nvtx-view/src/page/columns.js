// Unpacks the columns that `column.rs` packs.

/** A number that is absent. */
export const NONE = -1;

/** @param {string} text */
function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/**
 * A `Blob` and a `Response` would be shorter, but each waits for the browser's other processes.
 * @param {string} name
 */
async function inflate(name) {
  const source = document.querySelector(`script[data-column="${name}"]`);
  if (!source) throw new Error(`the column ${name} is missing`);
  source.remove();
  const { writable, readable } = new DecompressionStream("deflate");
  const [writer, reader] = [writable.getWriter(), readable.getReader()];
  // The reader fails too, with the same error.
  Promise.all([writer.write(fromBase64(source.textContent ?? "")), writer.close()]).catch(() => {});
  const parts = [];
  for (let part; (part = (await reader.read()).value);) parts.push(part);
  const bytes = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  for (let at = 0, index = 0; index < parts.length; at += parts[index++].length)
    bytes.set(parts[index], at);
  return { bytes, coding: source.getAttribute("data-coding") };
}

/**
 * @param {Uint8Array} bytes
 * @param {boolean} areSteps
 */
function decode(bytes, areSteps) {
  let count = 0;
  for (let at = 0; at < bytes.length; at++) count += 1 - (bytes[at] >> 7);
  const numbers = new Float64Array(count);
  for (let index = 0, at = 0, last = 0; index < count; index++) {
    const first = bytes[at++];
    // Shifts would cut the number to 32 bits.
    let number = NONE + (first & 0x7f);
    for (let byte = first, weight = 0x80; byte & 0x80; weight *= 0x80)
      number += ((byte = bytes[at++]) & 0x7f) * weight;
    if (areSteps && number !== NONE) number = last += first & 1 ? number / 2 : (1 - number) / 2;
    numbers[index] = number;
  }
  return numbers;
}

/** @param {string} name */
export async function readLarge(name) {
  const { bytes, coding } = await inflate(name);
  return decode(bytes, coding === "steps");
}

/** @param {string} name */
export const readIndices = async (name) => new Int32Array(await readLarge(name));

/** @param {string} name */
export async function readFloats(name) {
  return new Float64Array((await inflate(name)).bytes.buffer);
}

/** By default a decoder drops a byte order mark, which here would be part of a name. */
const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** @param {string} name */
export async function readLines(name) {
  return UTF8.decode((await inflate(name)).bytes)
    .split("\n")
    .slice(0, -1);
}

/**
 * For a long column of which few lines are ever shown.
 * @param {string} name
 */
export async function readLinesLazily(name) {
  const STRIDE = 256;
  const { bytes } = await inflate(name);
  const starts = [0];
  for (let at = 0, count = 0; at < bytes.length; at++) {
    if (bytes[at] === 0x0a && ++count % STRIDE === 0) starts.push(at + 1);
  }
  /** @param {number} block */
  const linesOf = (block) =>
    UTF8.decode(bytes.subarray(starts[block], starts[block + 1])).split("\n");
  return {
    /** @param {number} index */
    at: (index) => linesOf(Math.floor(index / STRIDE))[index % STRIDE],
    /** Visits those that are not empty. @param {(line: string, index: number) => void} visit */
    forEachGiven: (visit) =>
      starts.forEach((start, block) => {
        if (starts[block + 1] - start === STRIDE) return;
        linesOf(block).forEach((line, at) => line && visit(line, block * STRIDE + at));
      }),
  };
}
