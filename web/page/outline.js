// A shape as the points that are dragged: a box's two corners, a circle's centre and a point on its
// rim, or a polygon's corners. They are in cells, whose coordinates name their centres.

/** @typedef {import("./picture.js").Point} Point */

/** @type {Record<string, Point[]>} On a grid of side 1. */
const SAMPLES = {
  box: [
    [0.17, 0.3],
    [0.64, 0.8],
  ],
  circle: [
    [0.42, 0.55],
    [0.7, 0.55],
  ],
  polygon: [
    [0.14, 0.2],
    [0.83, 0.33],
    [0.55, 0.52],
    [0.7, 0.86],
    [0.23, 0.7],
  ],
};

export class Outline {
  /**
   * @param {string} shape
   * @param {Point[]} points
   * @param {number} side The grid's
   */
  constructor(shape, points, side) {
    this.shape = shape;
    this.points = points;
    this.side = side;
  }

  /** @type {(shape: string, side: number) => Outline} */
  static sample(shape, side) {
    return new Outline(
      shape,
      SAMPLES[shape].map(([x, y]) => [x - 0.5, y - 0.5]),
      1,
    ).onGrid(side);
  }

  /** @type {(at: number) => number} A fine grid needs no halves of cells. */
  #snap(at) {
    const grain = this.shape === "box" || this.side > 64 ? 1 : 0.5;
    return Math.round(at / grain) * grain;
  }

  /** @returns {Outline} With every point, and a circle's radius, on the grain. */
  #snapped() {
    const [a, b] = this.points;
    if (this.shape !== "circle") return this.#map((at) => this.#snap(at));
    const [x, y, radius] = [...a, Math.hypot(b[0] - a[0], b[1] - a[1])].map((at) => this.#snap(at));
    return new Outline(
      this.shape,
      [
        [x, y],
        [x + radius, y],
      ],
      this.side,
    );
  }

  /** @returns {string} As the command takes it */
  toString() {
    /** @type {(at: number) => number} Sums of typed decimals are not exact. */
    const tidy = (at) => Number(at.toFixed(6));
    const points = this.points.map((point) => point.map(tidy));
    if (this.shape === "polygon") {
      return `POLYGON((${[...points, points[0]].map((point) => point.join(" ")).join(", ")}))`;
    }
    const [a, b] = points;
    if (this.shape === "circle") return `${a},${tidy(b[0] - a[0])}`;
    /** @type {(at: number) => number} */
    const cell = (at) => Math.min(Math.max(at, 0), this.side - 1);
    return [0, 1].map((i) => `${cell(Math.min(a[i], b[i]))}:${cell(Math.max(a[i], b[i]))}`).join();
  }

  /** @returns {[Point, Point]} The least and the greatest corner */
  get bounds() {
    const [a, b] = this.points;
    const radius = this.shape === "circle" ? Math.hypot(b[0] - a[0], b[1] - a[1]) : 0;
    const points = this.shape === "circle" ? [a] : this.points;
    const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
    return [
      [Math.min(...xs) - radius, Math.min(...ys) - radius],
      [Math.max(...xs) + radius, Math.max(...ys) + radius],
    ];
  }

  /** @type {(change: (at: number, axis: number, index: number) => number) => Outline} */
  #map(change) {
    /** @type {(point: Point, index: number) => Point} */
    const changed = ([x, y], index) => [change(x, 0, index), change(y, 1, index)];
    return new Outline(this.shape, this.points.map(changed), this.side);
  }

  /** @type {(side: number) => Outline} The same part of another grid. */
  onGrid(side) {
    const { points } = this.#map((at) => ((at + 0.5) * side) / this.side - 0.5);
    return new Outline(this.shape, points, side).#snapped();
  }

  /** @type {(by: Point) => Outline} A box stops at the grid's edge, and so keeps its size. */
  moved(by) {
    const [least, most] = this.bounds;
    /** @type {(axis: number) => number} */
    const within = (axis) => Math.min(Math.max(by[axis], -least[axis]), this.side - 1 - most[axis]);
    return this.#map((at, axis) => at + this.#snap(this.shape === "box" ? within(axis) : by[axis]));
  }

  /** @type {(index: number, to: Point) => Outline} A circle's centre takes its rim along. */
  withPoint(index, to) {
    const [x, y] = this.points[index];
    if (this.shape === "circle" && index === 0) return this.moved([to[0] - x, to[1] - y]);
    const changed = this.#map((at, axis, each) => (each === index ? this.#snap(to[axis]) : at));
    return this.shape === "circle" ? changed.#snapped() : changed;
  }

  /** @type {(from: Point, to: Point) => Outline} As a drag between these points draws it. */
  spanning(from, to) {
    if (this.shape !== "polygon") return new Outline(this.shape, [from, to], this.side).#snapped();
    const [least, most] = this.bounds;
    return this.#map((at, axis) => {
      const share = (at - least[axis]) / (most[axis] - least[axis] || 1);
      return this.#snap(Math.min(from[axis], to[axis]) + share * Math.abs(to[axis] - from[axis]));
    });
  }

  /** @type {(by: Point) => Outline} */
  grown(by) {
    const [least, [x, y]] = this.bounds;
    const [centre, rim] = this.points;
    if (this.shape === "circle")
      return this.withPoint(1, [Math.max(rim[0] + by[0] + by[1], centre[0]), rim[1]]);
    return this.spanning(least, [x + by[0], y + by[1]]);
  }

  /** @type {(at: Point, reach: number) => number} The nearest point within reach, or -1. */
  nearest([x, y], reach) {
    const distances = this.points.map((point) => Math.hypot(point[0] - x, point[1] - y));
    return distances.indexOf(Math.min(...distances, reach));
  }

  /** @type {(at: Point) => boolean} Whether a drag from here moves the shape. */
  isUnder(at) {
    const [[least, most], [x, y]] = [this.bounds, this.points[0]];
    if (this.shape === "circle") return Math.hypot(at[0] - x, at[1] - y) <= most[0] - x;
    return [0, 1].every((axis) => least[axis] - 0.5 <= at[axis] && at[axis] <= most[axis] + 0.5);
  }

  /** @type {(at: Point, reach: number) => Outline} A polygon loses the corner here, or gains one. */
  toggled(at, reach) {
    const { points } = this;
    const near = this.nearest(at, reach);
    if (this.shape !== "polygon" || (near >= 0 && points.length === 3)) return this;
    if (near >= 0) return new Outline(this.shape, points.toSpliced(near, 1), this.side);
    /** @type {(a: Point, b: Point) => number} */
    const length = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    const detours = points.map((to, index) => {
      const from = points[(index || points.length) - 1];
      return length(from, at) + length(at, to) - length(from, to);
    });
    const added = points.toSpliced(detours.indexOf(Math.min(...detours)), 0, at);
    return new Outline(this.shape, added, this.side).#snapped();
  }
}
