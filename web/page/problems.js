// The Problems view.

import { complain, element, field, find } from "./form.js";
import { Picture } from "./picture.js";

/** @typedef {import("./solver.js").Question} Question */
/** @typedef {import("./solver.js").Step} Step */

/** A reply that takes longer is said to be on its way, and is given up for a new input. */
const PATIENCE_MS = 250;
/** Past the last row of any part. */
const RESULT = 1000;

export class Problems {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Question | undefined} What the worker is busy with. */
  #asked;
  /** @type {Step | undefined} */
  #shown;
  /** Whether the form has changed since the worker was asked. */
  #isBehind = false;
  #isSlow = false;
  #timer = 0;
  #form;
  #save;
  #picture;
  /** Busy while its picture is not yet the one that was last asked for. */
  #figure;
  #jump;

  /**
   * @param {HTMLFormElement} form
   * @param {() => void} save Puts the form in the address
   */
  constructor(form, save) {
    this.#form = form;
    this.#save = save;
    this.#picture = new Picture(find(form, "canvas", HTMLCanvasElement), (look) => this.#ask(look));
    this.#figure = find(form, "figure", HTMLElement);
    this.#jump = find(form, "#jump input", HTMLInputElement);
    form.addEventListener("input", ({ target }) => {
      if (target === this.#jump) {
        if (this.#jump.value) this.#go(this.#jump.valueAsNumber - 1, 0);
        return;
      }
      if (target !== field(form, "input") && !this.#hasOwnInput()) this.#takeSample();
      this.#go(0, 0);
    });
    field(form, "back").onclick = () => this.#step(-1);
    field(form, "next").onclick = () => this.#step(1);
  }

  /** @param {URLSearchParams} address */
  load(address) {
    if (!address.has("input")) this.#takeSample();
    this.#go(Number(address.get("part")), Number(address.get("row")));
  }

  /** @returns {boolean} */
  #hasOwnInput() {
    const samples = [...this.#form.querySelectorAll("p")].map(
      (statement) => statement.dataset.sample,
    );
    return !["", ...samples].includes(field(this.#form, "input").value.trim());
  }

  #takeSample() {
    const statement = `[data-problem="${field(this.#form, "problem").value}"]`;
    field(this.#form, "input").value =
      find(this.#form, statement, HTMLElement).dataset.sample ?? "";
  }

  /** @param {1 | -1} by */
  #step(by) {
    if (!this.#shown?.explained) return;
    const [part, row] = ["part", "row"].map((name) => Number(field(this.#form, name).value));
    if (part !== this.#shown.part) return;
    if (row + by >= 0 && row + by <= this.#shown.explained.rows.length) this.#go(part, row + by);
    else if (part + by >= 0 && part + by < this.#shown.parts)
      this.#go(part + by, by > 0 ? 0 : RESULT);
  }

  /** @type {(part: number, row: number) => void} */
  #go(part, row) {
    for (const [name, value] of Object.entries({ part, row })) {
      field(this.#form, name).value = String(Math.max(Math.floor(value), 0) || 0);
    }
    this.#isBehind = true;
    this.#figure.ariaBusy = "true";
    this.#save();
    this.#picture.repaint();
  }

  /** @param {import("./painter.js").Look} look */
  #ask(look) {
    const [problem, input, part, row] = ["problem", "input", "part", "row"].map(
      (name) => field(this.#form, name).value,
    );
    if (this.#asked) {
      this.#isBehind = true;
      if (!this.#isSlow || (this.#asked.problem === problem && this.#asked.input === input)) return;
      this.#worker?.terminate();
      this.#worker = undefined;
    }
    this.#worker ??= new Worker(new URL("solver.js", import.meta.url), { type: "module" });
    this.#worker.onmessage = (event) => this.#receive(event.data);
    this.#worker.onerror = () => this.#receive({ refusal: "the solver could not be loaded" });
    this.#asked = { problem, input, part: Number(part), row: Number(row), look };
    this.#isBehind = this.#isSlow = false;
    this.#figure.ariaBusy = "true";
    this.#worker.postMessage(this.#asked);
    this.#timer = setTimeout(() => this.#wait(), PATIENCE_MS);
  }

  #wait() {
    this.#isSlow = true;
    this.#form.classList.add("stale");
    find(this.#form, "#answer", HTMLElement).textContent = "Working…";
    if (this.#isBehind) this.#picture.repaint();
  }

  /** @param {import("./solver.js").Reply} reply */
  #receive(reply) {
    clearTimeout(this.#timer);
    this.#asked = undefined;
    if (this.#isBehind) return this.#picture.repaint();
    this.#figure.ariaBusy = null;
    const step = "refusal" in reply ? undefined : reply;
    this.#shown = step;
    complain(field(this.#form, "input"), "refusal" in reply ? reply.refusal : "");
    this.#form.classList.toggle("stale", !step?.explained);
    find(this.#form, "#answer", HTMLElement).textContent = step
      ? step.answer || "There are no cases."
      : "";
    if (step?.explained) this.#show(step, step.explained);
  }

  /**
   * @param {Step} step
   * @param {import("./solver.js").Part} explained
   */
  #show({ parts, part, row, picture, noPicture }, { heading, opening, columns, rows, closing }) {
    /** @type {(selector: string) => HTMLElement} */
    const get = (selector) => find(this.#form, selector, HTMLElement);
    field(this.#form, "part").value = String(part);
    field(this.#form, "row").value = String(row);
    this.#save();

    get("#jump").hidden = parts === 1;
    get("#jump span").textContent = `of ${parts}`;
    Object.assign(this.#jump, { max: parts, value: part + 1 });
    const isResult = row === rows.length;
    get("#progress").textContent = isResult ? "The result" : `Line ${row + 1} of ${rows.length}`;
    // A disabled button would lose the keyboard's focus.
    get("#back").ariaDisabled = String(part === 0 && row === 0);
    get("#next").ariaDisabled = String(part === parts - 1 && isResult);

    // The table may be out of sight, so the line is told again beside its picture.
    const told = rows[row]?.flatMap((cell, index) =>
      cell ? [element("span", `${columns[index]} `, element("b", cell))] : [],
    );
    get("#line").replaceChildren(...(told ?? [closing.join(" ")]));

    get("#explanation h2").textContent = heading;
    get(".opening").textContent = opening.join(" ");
    get(".closing").textContent = closing.join(" ");
    const lines = rows.map((cells, index) => {
      const line = element("tr", ...cells.map((cell) => element("td", cell)));
      line.onclick = () => this.#go(part, index);
      return line;
    });
    get("table").replaceChildren(
      element("tr", ...columns.map((name) => element("th", name))),
      ...lines,
    );
    get(".table").hidden = rows.length === 0;
    get(".closing").ariaCurrent = isResult ? "step" : null;
    lines[row]?.setAttribute("aria-current", "step");
    get(".table").scrollTop =
      (lines[row] ?? lines.at(-1))?.offsetTop - get(".table").clientHeight / 2;

    const { canvas } = this.#picture;
    Object.assign(canvas, { width: picture?.width ?? 1, height: picture?.height ?? 1 });
    if (picture) canvas.getContext("2d")?.drawImage(picture, 0, 0);
    picture?.close();
    get("#no-picture").textContent = noPicture ? `No picture: ${noPicture}.` : "";
  }
}
