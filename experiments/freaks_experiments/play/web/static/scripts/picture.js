// Shows the server's drawing of a position, and eases from one position to the next.

import { element, fill } from "./dom.js";

const NARROW = matchMedia(
  "(max-width: 640px) and (orientation: portrait), (max-height: 500px) and (orientation: landscape)");
const CALM = matchMedia("(prefers-reduced-motion: reduce)");
const CHANGE = { duration: 280, easing: "ease-out" };

/** How views are asked for: with the drawing that suits this screen, and with names where people share it. */
export function display() {
  return { layout: NARROW.matches ? "narrow" : "wide", you: "alone", brief: true };
}

export function onLayoutChange(listener, signal) {
  NARROW.addEventListener("change", listener, { signal });
}

export class Picture {
  node = element("div", { class: "picture" });
  svg = null;

  /** Replaces the drawing. Its targets are dead until `Targets` brings them to life. */
  show(markup) {
    const old = this.svg;
    const places = old ? placesOfPieces(old) : new Map();
    this.svg = new DOMParser().parseFromString(markup, "text/html").querySelector("svg");
    this.svg.setAttribute("role", "group");
    this.svg.setAttribute("aria-label", "The table");
    const { width, height } = this.svg.viewBox.baseVal;
    this.node.style.setProperty("--shape", width / height);
    fill(this.node, this.svg);
    if (old && !CALM.matches) {
      this.#slide(places);
      this.#fade(old);
    }
  }

  /** The picture's click targets, each as `{node, actions, label}`. */
  targets() {
    return [...this.svg.querySelectorAll(".target")].map((node) => ({
      node, actions: node.dataset.actions.split(" ").map(Number), label: node.dataset.label,
    }));
  }

  #slide(from) {
    for (const [key, { piece, x, y }] of placesOfPieces(this.svg)) {
      const start = from.get(key);
      if (!start || (start.x === x && start.y === y)) continue;
      start.piece.remove();
      piece.animate({ translate: [`${start.x - x}px ${start.y - y}px`, "0 0"] }, CHANGE);
    }
  }

  /** The old drawing melts away over the new, so that only what changed seems to. */
  #fade(old) {
    for (const overlay of old.querySelectorAll(".target, .tag")) overlay.remove();
    old.classList.add("leaving");
    old.setAttribute("aria-hidden", "true");
    this.node.append(old);
    old.animate({ opacity: [1, 0] }, CHANGE).onfinish = () => old.remove();
  }
}

function placesOfPieces(svg) {
  return new Map([...svg.querySelectorAll("[data-key]")].map((piece) => {
    const { x, y, width, height } = piece.getBBox();
    return [piece.dataset.key, { piece, x: x + width / 2, y: y + height / 2 }];
  }));
}
