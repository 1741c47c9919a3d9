// Makes the lit parts of the picture answer to a mouse, a finger and the keyboard.

import { withAttributes } from "./dom.js";
import { isByTouch } from "./presses.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SIDEWAYS_COST = 2.5; // an arrow key prefers a target straight ahead to a nearer one off to the side

export class Targets {
  /**
   * @param targets - From `Picture.targets`. Those without a legal choice stay dead.
   * @param choices - The legal choices.
   * @param handlers - `point(choices)` while a target is pointed at, and with none afterwards; `offer(choices)` when a
   *   press leaves something to confirm or decide; `pick(choice)` when it does not.
   */
  constructor(targets, choices, handlers) {
    this.handlers = handlers;
    this.selected = null;
    this.live = targets
      .map((target) => ({ ...target, choices: choices.filter(({ action }) => target.actions.includes(action)) }))
      .filter((target) => target.choices.length);
    for (const target of this.live) this.#enliven(target);
    this.live[0]?.node.setAttribute("tabindex", 0);
  }

  covers(action) {
    return this.live.some(({ actions }) => actions.includes(action));
  }

  /** Gives a class to the targets of one action, and takes it from the others. */
  mark(name, action) {
    for (const { node, actions } of this.live) node.classList.toggle(name, actions.includes(action));
  }

  /** Focuses an action's target, or else the first. Says whether there was one. */
  focus(action) {
    const target = this.live.find(({ actions }) => actions.includes(action)) ?? this.live[0];
    target?.node.focus();
    return Boolean(target);
  }

  deselect() {
    this.selected?.node.classList.remove("selected");
    this.selected = null;
  }

  #enliven(target) {
    const point = () => isByTouch() || this.handlers.point(target.choices);
    const leave = () => this.handlers.point([]);
    target.node.classList.add("live");
    withAttributes(target.node, {
      role: "button",
      tabindex: -1,
      "data-once": true,
      "aria-label": target.choices.map(({ label }) => label).join(", or "),
      onpointerenter: (event) => event.pointerType === "touch" || this.handlers.point(target.choices),
      onpointerleave: leave,
      onclick: () => this.#press(target),
      onkeydown: (event) => this.#onKey(event, target),
    });
    // Chromium makes any SVG element with a focus listener a tab stop, so `tabindex` above must stay.
    target.node.addEventListener("blur", leave);
    target.node.addEventListener("focus", () => {
      for (const { node } of this.live) node.setAttribute("tabindex", node === target.node ? 0 : -1);
      point();
    });
  }

  /** A finger cannot hover, so its first tap only shows what a second would do. */
  #press(target) {
    if (target.choices.length === 1 && (!isByTouch() || this.selected === target)) {
      this.handlers.pick(target.choices[0]);
      return;
    }
    this.deselect();
    this.selected = target;
    target.node.classList.add("selected");
    this.handlers.offer(target.choices);
  }

  #onKey(event, target) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const lettered = this.live.find(({ label }) => event.key.length === 1 && label === event.key.toUpperCase());
    if (event.key === "Enter" || event.key === " ") this.#press(target);
    else if (event.key in ARROWS) this.#neighbour(target, ARROWS[event.key])?.node.focus();
    else if (lettered) lettered.node.focus();
    else if (!/^[a-z]$/i.test(event.key) || target.label.length > 1) return; // among letters, none is a shortcut
    event.preventDefault();
  }

  #neighbour(from, [right, down]) {
    const start = centre(from);
    const distance = (target) => {
      const [x, y] = centre(target).map((value, axis) => value - start[axis]);
      const ahead = x * right + y * down;
      return ahead > 1 ? ahead + SIDEWAYS_COST * Math.abs(x * down + y * right) : Infinity;
    };
    return this.live.filter((target) => distance(target) < Infinity).sort((a, b) => distance(a) - distance(b))[0];
  }
}

function centre({ node }) {
  const { x, y, width, height } = node.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}
