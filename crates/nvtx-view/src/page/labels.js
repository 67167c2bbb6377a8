// Fits text to a width, without asking the canvas to measure each label in each frame.

export class Labels {
  /** By character. @type {Map<string, number>} */
  #widths = new Map();
  #context;

  /** @param {CanvasRenderingContext2D} context always set to the same font when this is used */
  constructor(context) {
    this.#context = context;
  }

  /** @param {string} character */
  #widthOfCharacter(character) {
    let width = this.#widths.get(character);
    if (width === undefined)
      this.#widths.set(character, (width = this.#context.measureText(character).width));
    return width;
  }

  /** @param {string} text */
  widthOf(text) {
    let width = 0;
    for (const character of text) width += this.#widthOfCharacter(character);
    return width;
  }

  /**
   * `text`, or its start and an ellipsis, or nothing if too little of it would be left.
   * @param {string} text
   * @param {number} room
   */
  fit(text, room) {
    const roomBeforeEllipsis = room - this.#widthOfCharacter("…");
    let [width, kept] = [0, 0];
    for (const character of text) {
      // Counting at least a pixel ends the loop early, even for characters without a width.
      width += Math.max(this.#widthOfCharacter(character), 1);
      if (width > room) return kept < 2 ? "" : `${text.slice(0, kept)}…`;
      if (width <= roomBeforeEllipsis) kept += character.length;
    }
    return text;
  }
}
