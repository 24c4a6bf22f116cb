// The few shapes that the library paints with: see src/screen.rs.

/**
 * A picture's size in CSS pixels, the device's pixels to one of those, and the colour scheme.
 * @typedef {{width: number, height: number, density: number, isDark: boolean}} Look
 */

export class Painter {
  /**
   * Clears the canvas.
   * @param {HTMLCanvasElement | OffscreenCanvas} canvas
   * @param {Look} look
   */
  constructor(canvas, { width, height, density, isDark }) {
    this.width = width;
    this.height = height;
    this.isDark = isDark;
    this.density = density;
    canvas.width = Math.round(width * density);
    canvas.height = Math.round(height * density);
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.context.scale(density, density);
    this.context.lineCap = "round";
    this.context.textBaseline = "middle";
  }

  /** @type {(left: number, top: number, right: number, bottom: number, color: string) => void} */
  fill(left, top, right, bottom, color) {
    // Whole pixels leave no seam between rectangles that touch.
    const [x, y, toX, toY] = [left, top, right, bottom].map(
      (at) => Math.round(at * this.density) / this.density,
    );
    this.context.fillStyle = color;
    this.context.fillRect(x, y, toX - x, toY - y);
  }

  /** @type {(x: number, y: number, radius: number, color: string) => void} */
  dot(x, y, radius, color) {
    this.context.fillStyle = color;
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.context.fill();
  }

  /** @type {(points: Float64Array, width: number, color: string) => void} */
  line(points, width, color) {
    const { context } = this;
    context.strokeStyle = color;
    context.lineWidth = width;
    // The joints of a thin line are too small to look round, and round ones are slow.
    context.lineJoin = width < 3 ? "bevel" : "round";
    context.beginPath();
    for (let at = 0; at < points.length; at += 2) context.lineTo(points[at], points[at + 1]);
    context.stroke();
  }

  /**
   * @type {(text: string, x: number, y: number, size: number, anchor: CanvasTextAlign | "upright",
   *         color: string) => void}
   */
  text(text, x, y, size, anchor, color) {
    const { context } = this;
    context.save();
    context.translate(x, y);
    if (anchor === "upright") context.rotate(-Math.PI / 2);
    context.font = `${size}px system-ui, sans-serif`;
    context.textAlign = anchor === "upright" ? "center" : anchor;
    context.fillStyle = color;
    context.fillText(text, 0, 0.06 * size);
    context.restore();
  }

  /** @type {(left: number, top: number, right: number, bottom: number) => void} */
  clip(left, top, right, bottom) {
    this.context.save();
    this.context.beginPath();
    this.context.rect(left, top, right - left, bottom - top);
    this.context.clip();
  }

  unclip() {
    this.context.restore();
  }
}
