// Unpacks the columns that `column.rs` packs.

/** A number that is absent. */
export const NONE = -1;

/** @param {string} name */
async function inflate(name) {
  const source = document.querySelector(`script[data-column="${name}"]`);
  if (!source) throw new Error(`the column ${name} is missing`);
  const binary = atob(source.textContent ?? "");
  source.remove();
  const packed = new Uint8Array(binary.length);
  for (let at = 0; at < packed.length; at++) packed[at] = binary.charCodeAt(at);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  return { bytes, coding: source.getAttribute("data-coding") };
}

/**
 * @template {Int32Array | Float64Array} T
 * @param {string} name
 * @param {new (length: number) => T} type
 * @returns {Promise<T>}
 */
async function readNumbers(name, type) {
  const { bytes, coding } = await inflate(name);
  let count = 0;
  for (let at = 0; at < bytes.length; at++) count += 1 - (bytes[at] >> 7);
  const numbers = new type(count);
  const steps = coding === "steps";
  for (let index = 0, at = 0, last = 0; index < count; index++) {
    // Shifts would cut the number to 32 bits.
    let number = NONE + (bytes[at] & 0x7f);
    for (let weight = 0x80; bytes[at++] & 0x80; weight *= 0x80)
      number += (bytes[at] & 0x7f) * weight;
    if (steps && number !== NONE) number = last += number % 2 ? (1 - number) / 2 : number / 2;
    numbers[index] = number;
  }
  return numbers;
}

/** @param {string} name */
export const readIndices = (name) => readNumbers(name, Int32Array);

/** @param {string} name */
export const readLarge = (name) => readNumbers(name, Float64Array);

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
