// Fits text to a width, without asking the canvas to measure each label in each frame.

const GRAPHEMES = new Intl.Segmenter();
/** No label has room for more characters. */
const LONGEST = 1000;

export class Labels {
  /** By piece. @type {Map<string, number>} */
  #widths = new Map();
  /** By text. @type {Map<string, string[]>} */
  #pieces = new Map();
  #context;

  /** @param {CanvasRenderingContext2D} context always set to the same font when this is used */
  constructor(context) {
    this.#context = context;
  }

  /**
   * What is drawn as one: an emoji may be a dozen code points.
   * @param {string} text
   * @returns {Iterable<string>}
   */
  #piecesOf(text) {
    const start = text.length > LONGEST ? text.slice(0, LONGEST) : text;
    if (/^[\x20-\xff]*$/.test(start)) return start;
    if (this.#pieces.size > 10_000) this.#pieces.clear();
    const pieces =
      this.#pieces.get(start) ?? Array.from(GRAPHEMES.segment(start), (it) => it.segment);
    this.#pieces.set(start, pieces);
    return pieces;
  }

  /** @param {string} piece */
  #widthOfPiece(piece) {
    let width = this.#widths.get(piece);
    if (width === undefined)
      this.#widths.set(piece, (width = this.#context.measureText(piece).width));
    return width;
  }

  /** @param {string} text */
  widthOf(text) {
    let width = 0;
    for (const piece of this.#piecesOf(text)) width += this.#widthOfPiece(piece);
    return width;
  }

  /**
   * `text`, or its start and an ellipsis, or nothing if too little of it would be left.
   * @param {string} text
   * @param {number} room
   */
  fit(text, room) {
    const roomBeforeEllipsis = room - this.#widthOfPiece("…");
    let [width, kept] = [0, 0];
    for (const piece of this.#piecesOf(text)) {
      width += this.#widthOfPiece(piece);
      if (width > room) return kept < 2 ? "" : `${text.slice(0, kept)}…`;
      if (width <= roomBeforeEllipsis) kept += piece.length;
    }
    return text.length > LONGEST ? `${text.slice(0, kept)}…` : text;
  }

  /**
   * Like `fit`, but the text from `keep` on is the last to be cut.
   * @param {string} text
   * @param {number} keep
   * @param {number} room
   */
  fitKeeping(text, keep, room) {
    const [plain, differing] = [this.fit(text, room), /\d+|.{0,2}/y];
    differing.lastIndex = keep;
    if (keep < 3 || plain === text || (differing.test(text) && plain.length > differing.lastIndex))
      return plain;
    const roomOfEnd = room - this.#widthOfPiece("…");
    const end = this.fit(text.slice(keep), roomOfEnd);
    const start = this.fit(text.slice(0, keep), room - this.widthOf(end));
    return (start || "…") + end;
  }
}
