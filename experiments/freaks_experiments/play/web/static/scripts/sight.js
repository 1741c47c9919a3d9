// On a phone the picture is taller than the screen. This brings what matters into sight, and points to the rest.

import { element, fill } from "./dom.js";

const MARGIN = 12;

export class Sight {
  #nodes = [];
  cue = element("div", { class: "cue" });

  constructor(stage, signal) {
    this.bounds = () => stage.inSight();
    this.scrollers = [window, stage.board]; // the first moves on an upright phone, and the second on its side
    for (const name of ["scroll", "resize"]) addEventListener(name, () => this.#point(), { signal, capture: true });
  }

  toTop() {
    for (const each of this.scrollers) each.scrollTo(0, 0);
  }

  /** Takes the lit parts of a new picture, and shows as many of them as fit. */
  follow(nodes) {
    this.#nodes = nodes;
    this.reveal(...nodes);
  }

  /** Scrolls no further than it takes to show these nodes, or from the first on as many as fit. */
  reveal(...nodes) {
    if (nodes.length) {
      const boxes = nodes.map((node) => node.getBoundingClientRect());
      const [first, last] = [Math.min(...boxes.map((box) => box.top)), Math.max(...boxes.map((box) => box.bottom))];
      // Scrolling moves the prompt until it sticks, so the bounds are read anew each time.
      if (last > this.bounds()[1]) this.#scroll(last - this.bounds()[1] + MARGIN);
      const moved = boxes[0].top - nodes[0].getBoundingClientRect().top;
      if (first - moved < this.bounds()[0]) this.#scroll(first - moved - this.bounds()[0] - MARGIN);
    }
    this.#point();
  }

  #scroll(down) {
    for (const each of this.scrollers) each.scrollBy(0, down);
  }

  #point() {
    const [top, bottom] = this.bounds();
    const middles = this.#nodes.map((node) => [node, node.getBoundingClientRect()])
      .map(([node, box]) => ({ node, y: box.top + box.height / 2 })).sort((one, other) => one.y - other.y);
    const above = middles.filter(({ y }) => y < top).reverse();
    const below = middles.filter(({ y }) => y > bottom);
    fill(this.cue, [[above, "above ▲"], [below, "below ▼"]].map(([hidden, where]) => hidden.length > 0
      && element("button", { onclick: () => this.reveal(hidden[0].node) }, `${hidden.length} more ${where}`)));
  }
}

/** Gives a box that scrolls the class `overflowing` for as long as there is more of it below. */
export function markOverflow(box) {
  const mark = () => box.classList.toggle("overflowing", box.scrollTop + box.clientHeight < box.scrollHeight - MARGIN);
  box.addEventListener("scroll", mark, { passive: true });
  new ResizeObserver(mark).observe(box);
  new MutationObserver(mark).observe(box, { childList: true });
  return box;
}
