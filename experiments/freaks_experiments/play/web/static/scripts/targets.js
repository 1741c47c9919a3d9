// Makes the lit parts of the picture answer to a mouse, a finger and the keyboard.

import { withAttributes } from "./dom.js";
import { isByTouch } from "./presses.js";
import { inFull } from "./words.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SIDEWAYS_COST = 2.5; // an arrow key prefers a target straight ahead to a nearer one off to the side

export class Targets {
  /**
   * @param targets - From `Picture.targets`. Those without a legal choice stay dead.
   * @param choices - The legal choices.
   * @param handlers - `point(choices)` while a target is pointed at, and with none afterwards; `offer(choices)` when a
   *   press leaves something to confirm or decide; `pick(choice, mayRepeat)` when it does not.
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

  /** Offers the choices of an action's target, to be confirmed. */
  select(action) {
    this.deselect();
    this.selected = this.live.find(({ actions }) => actions.includes(action));
    this.selected.node.classList.add("selected");
    this.handlers.offer(this.selected.choices);
  }

  deselect() {
    this.selected?.node.classList.remove("selected");
    this.selected = null;
  }

  #enliven(target) {
    const point = () => isByTouch() || this.handlers.point(target.choices);
    const leave = () => this.handlers.point([]);
    const isMouse = (event) => target.mayRepeat && event.pointerType === "mouse";
    // Fine targets, such as a dartboard's beds, are pressed in quick runs. A click is lost if the picture changes
    // while the button is down, so a mouse's counts from the moment that it goes down.
    target.mayRepeat = target.node.matches(".fine");
    target.node.classList.add("live");
    withAttributes(target.node, {
      role: "button",
      tabindex: -1,
      "data-once": !target.mayRepeat,
      "aria-label": target.choices.map(inFull).join(", or "),
      onpointerenter: (event) => event.pointerType === "touch" || this.handlers.point(target.choices),
      onpointerleave: leave,
      onpointerdown: (event) => isMouse(event) && event.button === 0 && this.#press(target),
      onclick: (event) => isMouse(event) || this.#press(target),
      onkeydown: (event) => this.#onKey(event, target),
    });
    // Chromium makes any SVG element with a focus listener a tab stop, so `tabindex` above must stay.
    target.node.addEventListener("blur", leave);
    target.node.addEventListener("focus", () => {
      for (const { node } of this.live) node.setAttribute("tabindex", node === target.node ? 0 : -1);
      point();
    });
  }

  /** A first press only shows what a second would do, if a finger cannot hover or if more would follow unasked. */
  #press(target) {
    const [choice, other] = target.choices;
    const isConfirmed = this.selected === target || !(isByTouch() || choice.forced.length);
    if (isConfirmed && !other) this.handlers.pick(choice, target.mayRepeat);
    else this.select(choice.action);
  }

  #onKey(event, target) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) this.#neighbour(target, ARROWS[event.key])?.node.focus();
    else if (event.key !== "Enter" && event.key !== " ") return;
    else if (!event.repeat) this.#press(target);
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
