// The Curves view.

import { Camera } from "./camera.js";
import { Figure } from "./curvefold.js";
import { attempt, complain, field, find } from "./form.js";
import { Painter } from "./painter.js";
import { Picture } from "./picture.js";

/** @typedef {import("./picture.js").Point} Point */

const ANIMATION_MS = 8000;
/** The pixels that a digit of a key needs in its cell, with its share of the ring. */
const DIGIT_PIXELS = 12;

export class Curves {
  /** @type {Figure | undefined} */
  #figure;
  /** @type {Float64Array | undefined} The point that the typed key names. */
  #picked;
  /** @type {number | undefined} When the animation began. */
  #began;
  #form;
  #save;
  #picture;
  #camera;

  /**
   * @param {HTMLFormElement} form
   * @param {() => void} save Puts the form in the address
   */
  constructor(form, save) {
    this.#form = form;
    this.#save = save;
    const canvas = find(form, "canvas", HTMLCanvasElement);
    this.#picture = new Picture(canvas, (look) => this.#paint(look));
    this.#camera = new Camera(
      this.#picture,
      () => this.#moved(),
      (at) => this.#pickPoint(at),
    );
    canvas.addEventListener("pointermove", (event) => this.#point(this.#picture.locate(event)));

    form.addEventListener("input", ({ target }) => {
      if (target === field(form, "key")) this.#pickKey();
      else if (target === field(form, "cell")) this.#pickCell();
      else this.#build();
      this.#follow();
    });
    field(form, "play").onclick = () => this.#animate(this.#began === undefined);
    field(form, "zoom-in").onclick = () => this.#camera.zoom(2);
    field(form, "zoom-out").onclick = () => this.#camera.zoom(0.5);
    field(form, "fit").onclick = () => this.#camera.home();
    field(form, "go").onclick = () => this.#closeIn();
  }

  /** @param {URLSearchParams} address */
  load(address) {
    this.#build();
    const numbers = address.get("camera")?.split(",").map(Number) ?? [];
    const [x, y, span] = numbers;
    if (numbers.length === 3 && numbers.every(Number.isFinite)) this.#camera.aim(x, y, span);
  }

  #build() {
    const [curve, size] = [field(this.#form, "curve").value, field(this.#form, "size")];
    const order = field(this.#form, curve === "dragon" ? "generation" : "order").valueAsNumber;
    this.#figure?.free();
    this.#figure = attempt(size, () => new Figure(curve, order, size.value));
    this.#form.classList.toggle("stale", !this.#figure);
    if (this.#figure) this.#camera.frame(this.#figure.bounds());
    this.#pickKey();
  }

  #pickKey() {
    const [key, cell] = [field(this.#form, "key"), field(this.#form, "cell")];
    this.#picked = attempt(key, () =>
      key.value.trim() ? this.#figure?.findKey(key.value) : undefined,
    );
    cell.value = this.#describePicked()?.cell ?? "";
    complain(cell, "");
  }

  #pickCell() {
    const [key, cell] = [field(this.#form, "key"), field(this.#form, "cell")];
    this.#picked = attempt(cell, () =>
      cell.value.trim() ? this.#figure?.findCell(cell.value) : undefined,
    );
    key.value = this.#describePicked()?.keys[0] ?? "";
    complain(key, "");
  }

  /** @param {Point} at */
  #pickPoint(at) {
    field(this.#form, "key").value = this.#describe(at)?.keys[0] ?? "";
    this.#pickKey();
    this.#moved();
  }

  /**
   * @param {ArrayLike<number>} at
   * @returns {{cell: string, keys: string[]} | null}
   */
  #describe(at) {
    return JSON.parse(this.#figure?.at(at[0], at[1]) ?? "null");
  }

  /** @returns {{cell: string, keys: string[]} | null} */
  #describePicked() {
    field(this.#form, "go").disabled = !this.#picked;
    this.#point(this.#picked);
    return this.#picked ? this.#describe(this.#picked) : null;
  }

  /** @param {ArrayLike<number> | undefined} at */
  #point(at) {
    const found = at && this.#describe(at);
    const isDragon = field(this.#form, "curve").value === "dragon";
    const noun = isDragon ? (found?.keys.length === 1 ? "step" : "steps") : "key";
    const text = found ? `${found.cell}: ${noun} ${found.keys.join(" and ")}` : "";
    find(this.#form, "#pointed", HTMLElement).textContent = text;
  }

  /** Brings the picked cell into view. */
  #follow() {
    const { x, y, span, isHome } = this.#camera;
    const [toX, toY] = this.#picked ?? [x, y];
    const isAway = Math.max(Math.abs(toX - x), Math.abs(toY - y)) > span / 2;
    if (isAway && !isHome) this.#camera.aim(toX, toY, span);
    this.#picture.repaint();
  }

  /** So close that the keys round the picked cell can be read. */
  #closeIn() {
    if (!this.#picked) return;
    const { clientWidth, clientHeight } = this.#picture.canvas;
    const cellPixels = DIGIT_PIXELS * Math.max(field(this.#form, "key").value.trim().length, 5);
    const span = Math.min(clientWidth, clientHeight) / cellPixels;
    this.#camera.aim(this.#picked[0], this.#picked[1], Math.min(span, this.#camera.span));
  }

  /** @param {boolean} isOn */
  #animate(isOn) {
    this.#began = isOn ? performance.now() : undefined;
    field(this.#form, "play").textContent = isOn ? "Stop" : "Animate";
    this.#picture.repaint();
  }

  #moved() {
    field(this.#form, "camera").value = this.#camera.isHome ? "" : this.#camera.numbers.join();
    this.#picture.repaint();
    this.#save();
  }

  /** @param {import("./painter.js").Look} look */
  #paint(look) {
    if (!this.#figure) return;
    const share = this.#began === undefined ? 1 : (performance.now() - this.#began) / ANIMATION_MS;
    this.#camera.settle();
    const [painter, key] = [
      new Painter(this.#picture.canvas, look),
      field(this.#form, "key").value,
    ];
    const { placement, caption } = JSON.parse(
      this.#figure.paint(painter, this.#camera.numbers, share, key),
    );
    this.#picture.placement = placement;
    find(this.#form, "#caption", HTMLElement).textContent = caption;
    if (share < 1) this.#picture.repaint();
    else if (this.#began !== undefined) this.#animate(false);
  }
}
