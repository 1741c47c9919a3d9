// A person's choices: lit targets on the picture, buttons for the rest, and a caption that says what each would do.

import { element, fill, withAttributes } from "./dom.js";
import { isByKeyboard, isByTouch } from "./presses.js";
import { markOverflow } from "./sight.js";
import { Targets } from "./targets.js";
import { capitalised, inFull } from "./words.js";

const MOST_LARGE_BUTTONS = 4;
const MOST_ALL_BUTTONS = 3; // so few choices all get a button, lest the only one be the one that declines
const LONGEST_IN_HALF_A_ROW = 90;
const IN_PLACE = { preventScroll: true }; // the buttons stay in sight, so scrolling would only move the picture
const GUIDE = "Point at something that is lit to see what it would do.";
const SPELLING_GUIDE = "Pick a letter, or type it and press Enter.";

export class Choices {
  caption = element("div", { class: "caption" });
  #buttons = markOverflow(element("div", { class: "choices" }));
  list = element("details", { class: "panel all-choices" });
  node = element("div", { class: "deciding" }, this.#buttons);
  #hint = null;
  #last = null; // the choice that was made last

  /**
   * @param sight - Keeps the lit targets in sight.
   * @param handlers - `pick(choice, mayRepeat)` plays one, and `swap(choice)` plays one in place of the last step.
   */
  constructor(picture, sight, handlers) {
    Object.assign(this, { picture, sight, handlers });
  }

  show(view) {
    this.view = view;
    this.#hint = null;
    this.targets = new Targets(this.picture.targets(), view.choices, {
      point: (choices) => this.#describe(choices),
      offer: (choices) => this.#offer(choices),
      pick: (choice, mayRepeat) => this.#pick(choice, mayRepeat),
    });
    this.#enlivenOtherBeginnings();
    this.list.hidden = this.targets.live.length === 0 || view.choices.length <= MOST_ALL_BUTTONS;
    fill(this.list,
      element("summary", {}, `All ${view.choices.length} choices as a list`),
      element("div", { class: "choices" }, view.choices.map((choice) => this.#button(choice))));
    this.#showButtons();
    this.#describe([]);
    const again = this.#last?.mayRepeat && view.choices.find(({ label }) => label === this.#last.label);
    if (again && isByTouch()) this.targets.select(again.action); // so that one more tap throws one more dart
  }

  /** Puts buttons or links of the caller's in place of the choices. */
  showInstead(...controls) {
    this.#buttons.classList.remove("many");
    fill(this.#buttons, controls);
  }

  /** Whether the choices are letters, so that a letter that is typed means one of them. */
  get areLetters() {
    return this.targets.live.length > 0 && this.targets.live.every(({ label }) => /^[A-Z]$/.test(label));
  }

  /** Offers the choice that a capital letter stands for. Returns why not, if it is no longer to be had. */
  spell(letter) {
    const target = this.targets.live.find(({ label }) => label === letter);
    if (target) this.targets.select(target.choices[0].action);
    else this.cancel();
    return !target && `${letter} has been guessed already.`;
  }

  /** Plays a choice, or only offers it if it would do more than begin. */
  begin(action) {
    const choice = this.view.choices.find((each) => each.action === action);
    return choice && (choice.forced.length ? this.targets.select(action) : this.#pick(choice));
  }

  /** Points out the action of a hint, on the picture and among the buttons, and returns the words for it. */
  suggest(hint) {
    const { agent, action, then } = hint;
    this.#hint = hint;
    this.targets.deselect();
    this.#showButtons();
    this.targets.mark("hinted", action);
    const button = this.#buttons.querySelector(".hinted");
    if (button) this.#buttons.scrollTop = button.offsetTop - this.#buttons.firstChild.offsetTop;
    if (isByKeyboard() && !(this.targets.covers(action) && this.targets.focus(action))) button?.focus(IN_PLACE);
    const steps = [this.view.choices.find((choice) => choice.action === action), ...then];
    return [`Hint from ${agent}: `, element("strong", {}, steps.map(inFull).join(", then "))];
  }

  /** The hint for the step after this action, if the hint on show begins with it and goes on. */
  restOfHint(action) {
    const [next, ...then] = this.#hint?.action === action ? this.#hint.then : [];
    return next && { agent: this.#hint.agent, ...next, then };
  }

  /** Drops a target that was pressed but not confirmed. Says whether there was one. */
  cancel() {
    const { selected } = this.targets;
    if (!selected) return false;
    this.targets.deselect();
    this.#showButtons();
    this.#describe([]);
    if (isByKeyboard() && !this.areLetters) selected.node.focus();
    return true;
  }

  /** Moves the keyboard to the choice that was made last time, as a dart's aim may be, or else to the first. */
  focus() {
    if (this.areLetters) return; // or Enter would guess one that was never typed
    const same = this.view.choices.find(({ label }) => label === this.#last?.label);
    const button = same && !this.targets.covers(same.action)
      && this.#buttons.querySelector(`[data-action="${same.action}"]`);
    if (button) button.focus(IN_PLACE);
    else if (!this.targets.focus(same?.action)) this.#buttons.querySelector("button, a")?.focus(IN_PLACE);
  }

  #pick(choice, mayRepeat = false) {
    this.#last = { label: choice.label, mayRepeat };
    return this.handlers.pick(choice, mayRepeat);
  }

  #showButtons() {
    const { choices } = this.view;
    const unlit = choices.filter(({ action }) => !this.targets.covers(action));
    const shown = this.#withFormsAsOne(choices.length <= MOST_ALL_BUTTONS ? choices : unlit);
    const isMoreLit = choices.length > MOST_ALL_BUTTONS && unlit.length < choices.length;
    const what = this.targets.live.every(({ mayRepeat }) => mayRepeat) ? "a spot to aim at" : "something that is lit";
    const guide = this.areLetters ? SPELLING_GUIDE : `Pick ${what}${shown.length ? ", or:" : "."}`;
    fill(this.#buttons,
      isMoreLit && element("small", { class: "guide" }, guide),
      shown.map((choice) => this.#button(choice)));
    this.#buttons.classList.toggle("many", shown.length > MOST_LARGE_BUTTONS);
  }

  /** Forms that differ only in whom they are for share one button, and the panel asks which. */
  #withFormsAsOne(choices) {
    const { forms, players } = this.view;
    const openers = choices.filter(({ action }) => forms.some(({ opening }) => opening === action));
    const labels = openers.map(({ label }) => players.reduce((rest, { name }) => rest.replace(name, ""), label).trim());
    if (openers.length < 2 || new Set(labels).size > 1) return choices;
    const opener = openers.find((each) => each.action === this.#hint?.action) ?? openers[0];
    return [...choices.filter((choice) => !openers.includes(choice)), { ...opener, label: labels[0] }];
  }

  #offer(choices) {
    this.showInstead(
      choices.map((choice) => this.#button(choice, "primary")),
      element("button", { class: "quiet", onclick: () => this.cancel() }, "Cancel"));
    this.#describe(choices);
    if (isByKeyboard()) this.#buttons.firstChild.focus(IN_PLACE);
    this.sight.reveal(this.targets.selected.node); // the buttons may have grown over it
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
    const words = capitalised(inFull(choice)) + (opensForm ? "…" : "");
    const isLong = words.length + choice.preview.length > LONGEST_IN_HALF_A_ROW;
    const isHinted = choice.action === this.#hint?.action;
    return element("button", {
      class: ["choice", kind, isLong && "long", isHinted && "hinted"].filter(Boolean).join(" "),
      "data-action": choice.action,
      "data-once": true,
      "aria-haspopup": opensForm && "dialog",
      onclick: () => this.#pick(choice),
      onpointerenter: (event) => event.pointerType === "touch" || point(),
      onfocus: () => isByKeyboard() && point(),
      onpointerleave: leave,
      onblur: leave,
    }, words, choice.preview && element("small", {}, choice.preview));
  }

  #describe(choices) {
    const guide = this.targets.live.length > 0 && !this.areLetters && element("p", { class: "muted" }, GUIDE);
    fill(this.caption, choices.length ? choices.map(described) : guide);
  }

  /** With one figure picked, a press on another picks that one instead, and one on itself puts it down. */
  #enlivenOtherBeginnings() {
    for (const { node, actions, label } of this.picture.targets()) {
      const choice = !node.matches(".live") && this.view.instead.find(({ action }) => actions.includes(action));
      if (!choice) continue;
      const isTaken = choice.action === this.view.last_step;
      const told = isTaken
        ? { label: `Back: leave ${label} for now`, forced: [] }
        : { ...choice, label: `Instead: ${choice.label}` };
      node.classList.add("instead");
      withAttributes(node, {
        "data-once": true,
        onclick: () => this.handlers.swap(isTaken ? null : choice),
        onpointerenter: () => this.#describe([told]),
        onpointerleave: () => this.#describe([]),
      });
    }
  }
}

function described(choice) {
  return element("p", {},
    element("strong", {}, capitalised(inFull(choice))), choice.preview && ` · ${choice.preview}`);
}
