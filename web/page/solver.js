// A worker that solves a problem and paints its steps, so that a long count never stalls the page.

import init, { Lesson } from "./curvefold.js";
import { Painter } from "./painter.js";

/**
 * A row past a part's last stands for its result.
 * @typedef {{problem: string, input: string, part: number, row: number,
 *            look: import("./painter.js").Look}} Question
 * @typedef {{heading: string, opening: string[], columns: string[], rows: string[][],
 *            closing: string[]}} Part
 * @typedef {{answer: string, parts: number, part: number, row: number, explained?: Part,
 *            picture?: ImageBitmap, noPicture?: string}} Step
 * @typedef {Step | {refusal: string}} Reply
 */

const ready = init();
/** @type {{problem: string, input: string, lesson: Lesson, answer: string} | undefined} */
let solved;

/**
 * @param {Question} question
 * @returns {Step}
 */
function step({ problem, input, part, row, look }) {
  if (solved?.problem !== problem || solved.input !== input) {
    const lesson = new Lesson(problem, input);
    solved?.lesson.free();
    solved = { problem, input, lesson, answer: lesson.answer() };
  }
  const { lesson, answer } = solved;
  const parts = lesson.parts();
  if (parts === 0) return { answer, parts, part: 0, row: 0 };
  part = Math.min(part, parts - 1);
  /** @type {Part} */
  const explained = JSON.parse(lesson.explain(part));
  row = Math.min(row, explained.rows.length);
  const canvas = new OffscreenCanvas(1, 1);
  try {
    lesson.paint(new Painter(canvas, look), part, row);
    return { answer, parts, part, row, explained, picture: canvas.transferToImageBitmap() };
  } catch (refusal) {
    return { answer, parts, part, row, explained, noPicture: String(refusal) };
  }
}

onmessage = async (/** @type {MessageEvent<Question>} */ { data }) => {
  try {
    await ready;
    const reply = step(data);
    postMessage(reply, { transfer: reply.picture ? [reply.picture] : [] });
  } catch (refusal) {
    postMessage({ refusal: String(refusal) });
  }
};
