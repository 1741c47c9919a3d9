// A chart of each player's chances over a game, with the steps at which they changed most.

import { element, fill, shape } from "./dom.js";
import { seatBadge } from "./players.js";
import { percent } from "./words.js";

const HEIGHT = 112;
const MARGIN = { left: 38, right: 22, top: 9, bottom: 9 };
const DASHES = ["none", "7 4", "2 4", "10 3 2 3", "4 4", "14 5"]; // so that colour is not the only sign
const LABEL_GAP = 11;
const SWINGS = 3;
const LEAST_SWING = 0.02;

export class Curve {
  #chart = element("div", { class: "chart" });
  #swings = element("div", { class: "swings" });
  #cursor = shape("line", { class: "cursor", y1: 0, y2: HEIGHT });
  node = element("section", { class: "curve", "aria-label": "Chances over the game" }, this.#chart, this.#swings);

  /** `onSeek(step)` is called when a step is picked. */
  constructor(onSeek, signal) {
    this.onSeek = onSeek;
    addEventListener("resize", () => this.curve && this.#draw(), { signal });
  }

  /** Takes the server's curve, and the view that it belongs with. */
  show(curve, view) {
    Object.assign(this, { curve, view });
    this.node.hidden = curve.steps.length < 2;
    this.#draw();
    const swings = largestSwings(curve, view.seat);
    fill(this.#swings,
      swings.length > 0 && element("small", {}, view.seat === null ? "Largest swings" : "Largest falls"),
      swings.map(({ step, seat, from, to }) => element("button", { onclick: () => this.onSeek(step) },
        seatBadge(view, seat), `${percent(from)} → ${percent(to)} after step ${step}`)));
  }

  /** Moves the cursor to a view's step. */
  mark(view) {
    this.view = view;
    if (this.curve) for (const end of ["x1", "x2"]) this.#cursor.setAttribute(end, this.#x(view.step));
  }

  #x(step) {
    const last = Math.max(this.curve.steps.at(-1) ?? 1, 1);
    return MARGIN.left + (Math.min(step, last) / last) * (this.width - MARGIN.left - MARGIN.right);
  }

  #draw() {
    const { steps, chances, judge } = this.curve;
    if (this.node.hidden) return;
    this.width = this.#chart.clientWidth;
    const y = (share) => MARGIN.top + (1 - share) * (HEIGHT - MARGIN.top - MARGIN.bottom);
    const right = this.width - MARGIN.right;
    const labels = spreadOut(chances.at(-1).map(y));
    const seek = (event) => {
      const along = (event.clientX - this.#chart.getBoundingClientRect().left - MARGIN.left) / (right - MARGIN.left);
      if (event.buttons) this.onSeek(Math.round(Math.min(Math.max(along, 0), 1) * steps.at(-1)));
    };
    const label = `Each player's chances over the game, by ${judge}`;
    fill(this.#chart, shape("svg",
      { width: this.width, height: HEIGHT, role: "img", "aria-label": label, onpointerdown: seek, onpointermove: seek },
      [0, 0.5, 1].map((share) => [
        shape("line", { class: "grid", x1: MARGIN.left, x2: right, y1: y(share), y2: y(share) }),
        shape("text", { class: "axis", x: MARGIN.left - 5, y: y(share) }, percent(share)),
      ]),
      this.view.players.map(({ colour }, seat) => [
        shape("polyline", {
          points: steps.map((step, at) => `${this.#x(step).toFixed(1)},${y(chances[at][seat]).toFixed(1)}`).join(" "),
          stroke: colour,
          "stroke-dasharray": DASHES[seat % DASHES.length],
          "stroke-width": seat === this.view.seat ? 3 : 1.5,
        }),
        shape("text", { x: right + 6, y: labels[seat], fill: colour }, String(seat)),
      ]),
      this.#cursor));
    this.mark(this.view);
  }
}

/** The largest falls in one seat's chances, or in anyone's for a spectator, in the order of play. */
function largestSwings({ steps, chances }, viewer) {
  return steps.slice(0, -1)
    .map((step, at) => {
      const falls = chances[at].map((from, seat) => ({ step, seat, from, to: chances[at + 1][seat] }));
      return viewer === null ? falls.sort(byFall)[0] : falls[viewer];
    })
    .filter(({ from, to }) => from - to >= LEAST_SWING)
    .sort(byFall)
    .slice(0, SWINGS)
    .sort((one, other) => one.step - other.step);
}

function byFall(one, other) {
  return one.to - one.from - (other.to - other.from);
}

/** Moves heights apart, as little as keeps their labels from overlapping or leaving the chart. */
function spreadOut(heights) {
  const order = [...heights.keys()].sort((one, other) => heights[one] - heights[other]);
  const spread = [];
  let above = -Infinity;
  order.forEach((seat, place) => {
    const lowest = HEIGHT - MARGIN.bottom - LABEL_GAP * (order.length - 1 - place);
    above = spread[seat] = Math.min(Math.max(heights[seat], above + LABEL_GAP), lowest);
  });
  return spread;
}
