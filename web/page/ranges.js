// The Ranges view.

import { Selection } from "./curvefold.js";
import { attempt, element, field, find } from "./form.js";
import { Outline } from "./outline.js";
import { Painter } from "./painter.js";
import { ARROWS, Picture } from "./picture.js";

/** @typedef {import("./picture.js").Point} Point */
/**
 * @typedef {{placement: import("./picture.js").Placement, summary: string, ranges: string[][],
 *            sql: string, command: string}} Report
 */

/** How near a handle a press must be. */
const REACH_PIXELS = 16;

export class Ranges {
  /** @type {Selection | undefined} The last shape that was sound. */
  #selection;
  /** @type {Outline | undefined} Its handles, if it has any. */
  #outline;
  /** @type {Outline | undefined} As it was before the order changed, so that no rounding adds up. */
  #unscaled;
  #form;
  #save;
  #pictures;

  /**
   * @param {HTMLFormElement} form
   * @param {() => void} save Puts the form in the address
   */
  constructor(form, save) {
    this.#form = form;
    this.#save = save;
    this.#pictures = [...form.querySelectorAll("section")].map((section) => {
      const canvas = find(section, "canvas", HTMLCanvasElement);
      const picture = new Picture(canvas, (look) => this.#paint(section, picture, look));
      canvas.addEventListener("pointerdown", (event) => this.#drag(picture, event));
      // A finger that lands beside the shape scrolls the page.
      canvas.addEventListener(
        "touchstart",
        (event) => canvas.onpointermove && event.preventDefault(),
        { passive: false },
      );
      canvas.addEventListener("keydown", (event) => this.#press(event));
      canvas.addEventListener("dblclick", (event) => {
        this.#draw(this.#outline?.toggled(cellAt(picture, event), reach(picture)));
      });
      return picture;
    });
    form.addEventListener("input", ({ target }) => {
      const name = target instanceof HTMLElement && target.getAttribute("name");
      if (name === "shape") this.#draw(this.#sample());
      else if (name === "order") this.#rescale();
      else this.#build();
    });
  }

  /** @param {URLSearchParams} address */
  load(address) {
    if (address.has("outline")) this.#build();
    else this.#draw(this.#sample());
  }

  /** @returns {number} */
  get #side() {
    return 2 ** field(this.#form, "order").valueAsNumber;
  }

  /** @returns {Outline} */
  #sample() {
    return Outline.sample(field(this.#form, "shape").value, this.#side);
  }

  #rescale() {
    // Text that was refused may be right for the new order, and stays as it is.
    const isRefused = this.#form.classList.contains("stale");
    const before = isRefused ? undefined : (this.#unscaled ?? this.#outline);
    this.#draw(before?.onGrid(this.#side));
    this.#unscaled = before;
  }

  /** @param {Outline | undefined} outline */
  #draw(outline) {
    if (outline) field(this.#form, "outline").value = String(outline);
    this.#build();
    this.#save();
  }

  #build() {
    const [shape, text, order] = ["shape", "outline", "order"].map((name) =>
      field(this.#form, name),
    );
    const selection = attempt(
      text,
      () => new Selection(shape.value, text.value, order.valueAsNumber),
    );
    this.#form.classList.toggle("stale", !selection);
    this.#unscaled = undefined;
    if (this.#outline?.shape !== shape.value) this.#outline = undefined;
    if (!selection) return;
    this.#selection?.free();
    this.#selection = selection;
    const handles = selection.handles();
    /** @type {(_: unknown, index: number) => Point} */
    const point = (_, index) => [handles[2 * index], handles[2 * index + 1]];
    const points = Array.from({ length: handles.length / 2 }, point);
    this.#outline = points.length ? new Outline(shape.value, points, this.#side) : undefined;
    for (const picture of this.#pictures) picture.repaint();
  }

  /**
   * @param {Picture} picture
   * @param {PointerEvent} press
   */
  #drag(picture, press) {
    const [{ canvas }, before, from] = [picture, this.#outline, cellAt(picture, press)];
    if (!before) return;
    const handle = before.nearest(from, reach(picture));
    if (press.pointerType === "touch" && handle < 0 && !before.isUnder(from)) return;
    canvas.setPointerCapture(press.pointerId);
    canvas.onlostpointercapture = () => (canvas.onpointermove = null);
    canvas.onpointermove = (event) => {
      // Measured on the screen, as a message that appears moves the canvas.
      const [right, down] = [event.clientX - press.clientX, event.clientY - press.clientY];
      // A click, which may be half of a double one, leaves the shape alone.
      if (Math.hypot(right, down) < 3) return;
      const { scale } = picture.placement;
      /** @type {Point} */
      const to = [from[0] + right / scale[0], from[1] + down / scale[1]];
      if (handle >= 0) this.#draw(before.withPoint(handle, to));
      else if (before.isUnder(from)) this.#draw(before.moved([to[0] - from[0], to[1] - from[1]]));
      else this.#draw(before.spanning(from, to));
    };
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const [arrow, stride] = [ARROWS[event.key], Math.max(this.#side / 32, 1)];
    if (!arrow || event.altKey || event.metaKey) return;
    event.preventDefault();
    /** @type {Point} */
    const by = [arrow[0] * stride, -arrow[1] * stride];
    this.#draw(event.shiftKey ? this.#outline?.grown(by) : this.#outline?.moved(by));
  }

  /**
   * @param {HTMLElement} section
   * @param {Picture} picture
   * @param {import("./painter.js").Look} look
   */
  #paint(section, picture, look) {
    if (!this.#selection) return;
    const [painter, cap] = [
      new Painter(picture.canvas, look),
      field(this.#form, "cap").valueAsNumber,
    ];
    /** @type {Report} */
    const report = JSON.parse(this.#selection.paint(painter, section.dataset.cover ?? "", cap));
    picture.placement = report.placement;
    find(section, ".summary", HTMLElement).textContent = report.summary;
    find(section, ".sql", HTMLElement).textContent = report.sql;
    find(section, ".command", HTMLElement).textContent = report.command;
    const items = report.ranges.map((ends) => element("li", ends.join("–")));
    find(section, ".ranges", HTMLElement).replaceChildren(...items);
  }
}

/** @type {(picture: Picture, event: MouseEvent) => Point} */
function cellAt(picture, event) {
  const [x, y] = picture.locate(event);
  return [x - 0.5, y - 0.5];
}

/** @type {(picture: Picture) => number} */
function reach(picture) {
  return REACH_PIXELS / picture.placement.scale[0];
}
