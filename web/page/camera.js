// Pans and zooms a picture, by mouse, touch and keyboard.

import { Figure } from "./curvefold.js";
import { ARROWS } from "./picture.js";

/** @typedef {import("./picture.js").Point} Point */

/** So few cells have room for keys of twenty digits. */
const MIN_SPAN = 2;
/** A press that moves fewer pixels than this is a click. */
const CLICK_PIXELS = 5;

export class Camera {
  /** The point in the middle, and the cells along the picture's shorter side. */
  x = 0;
  y = 0;
  span = 1;
  /** Whether it shows all, and so follows the bounds. */
  isHome = true;
  #bounds = [0, 0, 1, 1];
  /** @type {Map<number, Point>} The pixel of each pointer that is down. */
  #pointers = new Map();
  #travel = 0;
  #picture;
  #moved;

  /**
   * @param {import("./picture.js").Picture} picture
   * @param {() => void} moved
   * @param {(at: Point) => void} clicked
   */
  constructor(picture, moved, clicked) {
    this.#picture = picture;
    this.#moved = moved;
    const { canvas } = picture;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#travel = this.#pointers.size * CLICK_PIXELS;
      this.#pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    });
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    canvas.addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    canvas.addEventListener("pointerup", (event) => {
      const wasDown = this.#pointers.delete(event.pointerId);
      if (wasDown && this.#travel < CLICK_PIXELS) clicked(picture.locate(event));
    });
    canvas.addEventListener("wheel", (event) => this.#scroll(event), { passive: false });
    canvas.addEventListener("keydown", (event) => this.#press(event));
  }

  /** @returns {Float64Array} */
  get numbers() {
    return Float64Array.of(this.x, this.y, this.span);
  }

  /** @param {Iterable<number>} bounds The least x and y, and then the greatest */
  frame(bounds) {
    this.#bounds = [...bounds];
    this.home();
  }

  home() {
    this.isHome = true;
    this.#moved();
  }

  /** Follows the bounds and the picture's size, if it shows all. */
  settle() {
    const [left, top, right, bottom] = this.#bounds;
    if (this.isHome)
      [this.x, this.y, this.span] = [(left + right) / 2, (top + bottom) / 2, this.#whole()];
  }

  /** @type {(x: number, y: number, span: number) => void} */
  aim(x, y, span) {
    const [left, top, right, bottom] = this.#bounds;
    this.x = Math.min(Math.max(x, left), right);
    this.y = Math.min(Math.max(y, top), bottom);
    this.span = this.#allowed(span);
    this.isHome = false;
    this.#moved();
  }

  /**
   * @param {number} factor Above 1 to come closer
   * @param {Point} about The point that stays where it is
   */
  zoom(factor, [x, y] = [this.x, this.y]) {
    const kept = this.#allowed(this.span / factor) / this.span;
    this.aim(x + (this.x - x) * kept, y + (this.y - y) * kept, this.span * kept);
  }

  /** @type {(span: number) => number} */
  #allowed(span) {
    return Math.max(Math.min(span, 2 * this.#whole()), MIN_SPAN);
  }

  /** @returns {number} The span that shows all, in what the axes leave of the picture. */
  #whole() {
    const [left, top, right, bottom] = this.#bounds;
    const { clientWidth, clientHeight } = this.#picture.canvas;
    const [width, height] = Figure.frame(clientWidth, clientHeight).map((side) =>
      Math.max(side, 1),
    );
    return Math.min(width, height) * Math.max((right - left) / width, (bottom - top) / height);
  }

  /** @type {(right: number, down: number) => void} */
  #pan(right, down) {
    const [across, up] = this.#picture.placement.scale;
    this.aim(this.x + right / across, this.y + down / up, this.span);
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const [right, down] = [event.offsetX - from[0], event.offsetY - from[1]];
    this.#travel = Math.max(this.#travel, Math.hypot(right, down));
    if (this.#travel < CLICK_PIXELS) return;
    const other = [...this.#pointers.values()].find((at) => at !== from);
    this.#pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    this.#pan(-right / this.#pointers.size, -down / this.#pointers.size);
    if (other) {
      /** @type {(x: number, y: number) => number} */
      const apart = (x, y) => Math.max(Math.hypot(x - other[0], y - other[1]), 1);
      const [x, y] = [(event.offsetX + other[0]) / 2, (event.offsetY + other[1]) / 2];
      const middle = this.#picture.locate({ offsetX: x, offsetY: y });
      this.zoom(apart(event.offsetX, event.offsetY) / apart(...from), middle);
    }
  }

  /** @param {WheelEvent} event */
  #scroll(event) {
    event.preventDefault();
    // A pinch on a touchpad comes as a small scroll with Ctrl.
    const pixels = event.deltaY * (event.deltaMode ? 32 : 1) * (event.ctrlKey ? 4 : 1);
    this.zoom(2 ** (-pixels / 240), this.#picture.locate(event));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    if (arrow) this.#pan(60 * arrow[0], 60 * arrow[1]);
    else if (event.key === "+" || event.key === "=") this.zoom(2);
    else if (event.key === "-") this.zoom(0.5);
    else if (event.key === "0") this.home();
    else return;
    event.preventDefault();
  }
}
