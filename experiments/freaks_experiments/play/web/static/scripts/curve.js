// A chart of each player's chances over a game.

import { element, fill, shape } from "./dom.js";
import { percent } from "./words.js";

const HEIGHT = 112;
const MARGIN = { left: 38, right: 22, top: 9, bottom: 9 };
const DASHES = ["none", "7 4", "2 4", "10 3 2 3", "4 4", "14 5"]; // the viewer's line is the solid one
const LABEL_GAP = 11;
const SPECTATORS_NOTE = "Chances as whoever is deciding sees them.";

export class Curve {
  #chart = element("div", { class: "chart" });
  #note = element("small", { class: "row" });
  #cursor = shape("line", { class: "cursor", y1: 0, y2: HEIGHT });
  node = element("section", { class: "curve", "aria-label": "Chances over the game" }, this.#chart, this.#note);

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
    fill(this.#note, view.seat === null ? SPECTATORS_NOTE : `Chances by what ${view.players[view.seat].name} knew.`);
  }

  /** Says something in place of the chart. */
  say(...words) {
    this.curve = this.width = null;
    fill(this.#chart);
    fill(this.#note, words);
  }

  /** Moves the cursor to a view's step. */
  mark(view) {
    this.view = view;
    if (this.width) for (const end of ["x1", "x2"]) this.#cursor.setAttribute(end, this.#x(view.step));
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
          "stroke-dasharray": DASHES[(seat - (this.view.seat ?? 0) + DASHES.length) % DASHES.length],
          "stroke-width": seat === this.view.seat ? 2.5 : 1.5,
        }),
        shape("text", { x: right + 6, y: labels[seat], fill: colour }, String(seat)),
      ]),
      this.#cursor));
    this.mark(this.view);
  }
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
