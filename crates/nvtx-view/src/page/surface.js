// A canvas that fills its parent with one pixel for each of the screen's.

/**
 * @param {HTMLCanvasElement | null} canvas
 * @param {CanvasRenderingContext2DSettings} [settings]
 */
export function contextOf(canvas, settings) {
  const context = canvas?.getContext("2d", settings);
  if (!context) throw new Error("this browser cannot draw on a canvas");
  return context;
}

export class Surface {
  /** In CSS pixels, as all drawing is. */
  width = 0;
  height = 0;
  /** Device pixels to a CSS pixel. */
  ratio = 1;

  /** @param {HTMLElement} host */
  constructor(host) {
    this.host = host;
    this.context = contextOf(host.querySelector("canvas"), { alpha: false });
  }

  /** The device pixels of the thinnest line that is still easy to see. */
  get hairline() {
    return Math.max(Math.round(this.ratio), 1);
  }

  measure() {
    this.ratio = devicePixelRatio;
    const { canvas } = this.context;
    const width = Math.max(1, Math.round(this.host.clientWidth * this.ratio));
    const height = Math.max(1, Math.round(this.host.clientHeight * this.ratio));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    [this.width, this.height] = [width / this.ratio, height / this.ratio];
    canvas.style.width = `${this.width}px`;
    canvas.style.height = `${this.height}px`;
  }

  /** @param {string} color */
  clear(color) {
    this.context.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    this.context.textBaseline = "alphabetic";
    this.fill(color, 0, 0, this.width, this.height);
  }

  /** The nearest edge between device pixels. @param {number} length */
  snap(length) {
    return Math.round(length * this.ratio) / this.ratio;
  }

  /**
   * Fills a rectangle with sharp edges.
   * @param {string} color
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  fill(color, x, y, width, height) {
    const least = 1 / this.ratio;
    this.context.fillStyle = color;
    this.context.fillRect(
      this.snap(x),
      this.snap(y),
      Math.max(this.snap(width), least),
      Math.max(this.snap(height), least),
    );
  }
}
