// A person's choices: lit targets on the picture, buttons for the rest, and a caption that says what each would do.

import { element, fill } from "./dom.js";
import { isByKeyboard } from "./presses.js";
import { Targets } from "./targets.js";
import { capitalised } from "./words.js";

const MOST_LARGE_BUTTONS = 4;
const GUIDE = "Pick something that is lit. Point at it first to see what it would do.";

export class Choices {
  caption = element("div", { class: "caption" });
  #buttons = element("div", { class: "choices" });
  list = element("details", { class: "panel all-choices" });
  node = element("div", { class: "deciding" }, this.#buttons);
  #hint = null;
  #lastLabel = null;

  /** `onPick(choice)` plays one, and `onSwitch(choice)` plays one in place of the step just taken. */
  constructor(picture, onPick, onSwitch) {
    Object.assign(this, { picture, onPick, onSwitch });
  }

  /** `earlier` is the view before the first step of an unfinished choice, whose other targets then stay usable. */
  show(view, earlier) {
    this.view = view;
    this.#hint = null;
    const handlers = {
      point: (choices) => this.#describe(choices),
      offer: (choices) => this.#offer(choices),
      pick: (choice) => this.#pick(choice),
    };
    this.targets = new Targets(this.picture.targets(), view.choices, handlers);
    if (earlier) this.#keepTargets(earlier);
    this.list.hidden = this.targets.live.length === 0;
    fill(this.list,
      element("summary", {}, `All ${view.choices.length} choices as a list`),
      element("div", { class: "choices" }, view.choices.map((choice) => this.#button(choice))));
    this.#showButtons();
    this.#describe([]);
  }

  /** Puts buttons or links of the caller's in place of the choices. */
  showInstead(...controls) {
    fill(this.#buttons, controls);
  }

  /** Points out the action of a hint, on the picture and among the buttons, and returns the words for it. */
  suggest(hint) {
    const { agent, action, label, then } = hint;
    this.#hint = hint;
    this.targets.deselect();
    this.#showButtons();
    this.targets.mark("hinted", action);
    if (this.targets.covers(action)) {
      this.picture.svg.querySelector(".hinted").scrollIntoView({ block: "nearest" });
      if (isByKeyboard()) this.targets.focus(action);
    } else if (isByKeyboard()) this.#buttons.querySelector(".hinted").focus();
    return [`Hint from ${agent}: `, element("strong", {}, [label, ...then.map((step) => step.label)].join(", then "))];
  }

  /** The hint for the step after this action, if the hint on show begins with it and goes on. */
  restOfHint(action) {
    const [next, ...then] = this.#hint?.action === action ? this.#hint.then : [];
    return next && { agent: this.#hint.agent, ...next, then };
  }

  /** On a phone, the picture is taller than the screen. If no lit target is in sight, this scrolls to them. */
  reveal(top, bottom) {
    const isInSight = ({ node }) => {
      const box = node.getBoundingClientRect();
      return box.top >= top && box.bottom <= bottom;
    };
    const { live } = this.targets;
    if (live.length && !live.some(isInSight)) live[0].node.scrollIntoView({ block: "center" });
  }

  /** Drops a target that was pressed but not confirmed. Says whether there was one. */
  cancel() {
    const { selected } = this.targets;
    if (!selected) return false;
    this.targets.deselect();
    this.#showButtons();
    if (isByKeyboard()) selected.node.focus();
    return true;
  }

  /** Moves the keyboard to the choice that was made last time, as a dart's aim may be, or else to the first. */
  focus() {
    const same = this.view.choices.find(({ label }) => label === this.#lastLabel);
    const button = same && this.#buttons.querySelector(`[data-action="${same.action}"]`);
    if (button) button.focus();
    else if (!this.targets.focus(same?.action)) this.#buttons.querySelector("button, a")?.focus();
  }

  #pick(choice) {
    this.#lastLabel = choice.label;
    return this.onPick(choice);
  }

  #showButtons() {
    const unlit = this.#withFormsAsOne(this.view.choices.filter(({ action }) => !this.targets.covers(action)));
    fill(this.#buttons, unlit.map((choice) => this.#button(choice)));
    this.#buttons.classList.toggle("many", unlit.length > MOST_LARGE_BUTTONS);
  }

  /** Forms that differ only in whom they are for share one button, and the panel asks which. */
  #withFormsAsOne(choices) {
    const { forms, players } = this.view;
    const openers = choices.filter(({ action }) => forms.some(({ opening }) => opening === action));
    const labels = openers.map(({ label }) => players.reduce((rest, { name }) => rest.replace(name, ""), label).trim());
    if (openers.length < 2 || new Set(labels).size > 1) return choices;
    const { action } = openers.find((each) => each.action === this.#hint?.action) ?? openers[0];
    return [...choices.filter((choice) => !openers.includes(choice)), { action, label: labels[0], preview: "" }];
  }

  #offer(choices) {
    this.#buttons.classList.remove("many");
    fill(this.#buttons,
      choices.map((choice) => this.#button(choice, "primary")),
      element("button", { class: "quiet", onclick: () => this.cancel() }, "Cancel"));
    if (isByKeyboard()) this.#buttons.firstChild.focus();
  }

  #button(choice, kind = "") {
    const point = () => {
      this.targets.mark("pointed", choice.action);
      this.#describe([choice]);
    };
    const leave = () => {
      this.targets.mark("pointed", null);
      this.#describe([]);
    };
    const opensForm = this.view.forms.some(({ opening }) => opening === choice.action);
    return element("button", {
      class: `choice ${kind} ${choice.action === this.#hint?.action ? "hinted" : ""}`,
      "data-action": choice.action,
      "data-once": true,
      "aria-haspopup": opensForm && "dialog",
      onclick: () => this.#pick(choice),
      onpointerenter: (event) => event.pointerType === "touch" || point(),
      onfocus: () => isByKeyboard() && point(),
      onpointerleave: leave,
      onblur: leave,
    }, capitalised(choice.label) + (opensForm ? "…" : ""), choice.preview && element("small", {}, choice.preview));
  }

  #describe(choices) {
    const guide = this.targets.live.length > 0 && element("p", { class: "muted" }, GUIDE);
    fill(this.caption, choices.length ? choices.map(described) : guide);
  }

  /** With one figure picked, a click on another picks that one instead. These targets lie under the lit ones. */
  #keepTargets({ targets, picked }) {
    for (const { node, choices } of targets.filter(({ choices }) => choices.length === 1 && choices[0] !== picked)) {
      const copy = node.cloneNode(true);
      for (const name of ["tabindex", "role", "aria-label", "data-actions"]) copy.removeAttribute(name);
      copy.setAttribute("class", "instead");
      copy.addEventListener("click", () => this.onSwitch(choices[0]));
      const instead = { ...choices[0], label: `Instead: ${choices[0].label}` };
      copy.addEventListener("pointerenter", () => this.#describe([instead]));
      copy.addEventListener("pointerleave", () => this.#describe([]));
      this.targets.live[0]?.node.before(copy);
    }
  }
}

function described({ label, preview }) {
  return element("p", {}, element("strong", {}, capitalised(label)), preview && ` · ${preview}`);
}
