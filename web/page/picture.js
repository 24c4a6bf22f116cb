// A canvas on the page: when it is painted, and where a pointer is on it.

/** @typedef {import("./painter.js").Look} Look */
/** @typedef {[number, number]} Point */
/**
 * The pixel of the data's origin, and the pixels to a unit of data along x and y.
 * @typedef {{origin: Point, scale: Point}} Placement
 */

/** @type {Record<string, Point | undefined>} As on the screen, where y grows downwards. */
export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Axes alone take more than half of a smaller picture. */
const MIN_SIDE = 120;
const dark = matchMedia("(prefers-color-scheme: dark)");

export class Picture {
  /** @type {Placement} */
  placement = { origin: [0, 0], scale: [1, 1] };
  #frame = 0;
  #paint;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(look: Look) => void} paint
   */
  constructor(canvas, paint) {
    this.canvas = canvas;
    this.#paint = paint;
    new ResizeObserver(() => this.repaint()).observe(canvas);
    dark.addEventListener("change", () => this.repaint());
  }

  /** Paints once in the next frame, however often it is called. */
  repaint() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      const { clientWidth: width, clientHeight: height } = this.canvas;
      if (Math.min(width, height) < MIN_SIDE) return;
      this.#paint({ width, height, density: devicePixelRatio, isDark: dark.matches });
    });
  }

  /**
   * @param {{offsetX: number, offsetY: number}} pixel
   * @returns {Point} The point of the data under it
   */
  locate({ offsetX, offsetY }) {
    const { origin, scale } = this.placement;
    return [(offsetX - origin[0]) / scale[0], (offsetY - origin[1]) / scale[1]];
  }
}
