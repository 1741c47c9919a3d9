// The screen for playing: it sends a person's moves, lets agents move at a pace, and passes the screen between people.

import * as api from "./api.js";
import { Choices } from "./choices.js";
import { element, fill } from "./dom.js";
import { openForm } from "./forms.js";
import { clearNotice, notify, setHeading } from "./frame.js";
import { handOver, mayShow } from "./handover.js";
import { outcomeControls, outcomeKey } from "./outcomes.js";
import { display, onLayoutChange } from "./picture.js";
import { seatBadge } from "./players.js";
import { timeToRead } from "./preferences.js";
import { bindKeys, isByKeyboard, isByTouch } from "./presses.js";
import { Review } from "./review.js";
import { Sight } from "./sight.js";
import { downloadLink, Stage } from "./stage.js";
import { nameOf, people, winners } from "./words.js";

const KEYS = [
  ["Tab", "Between the picture and the buttons"],
  ["Arrows", "Between the lit parts of the picture"],
  ["A to Z", "That letter, while letters are guessed or a card is asked for. None is then a shortcut"],
  ["Enter", "Make the choice"],
  ["Esc", "Take back a step of an unfinished choice"],
  ["1 to 6", "What a real die shows, when it is asked for"],
  ["U", "Undo the last move, or the roll or card that was entered"],
  ["H", "A hint"],
  ["S", "Skip to your next decision"],
];
const STALE = "This page was out of date, so nothing was played. Here is the game as it stands.";
const ALL_OUT = "No person is left in the game. Skip goes to its end.";
const BUSY_WAIT_MS = 1000;

const lastMoves = new Map(); // by table and seat, the step of that person's last move: what followed is news to them
const recapsSeen = new Map(); // by table and seat, the revision whose recap that person has seen

/** A `Table` serves one person's stay at the screen, so nothing of theirs is left for the next. */
export async function tableScreen({ root, id, signal, reopen }) {
  let view = await read(id);
  if (signal.aborted) return;
  if (view.status === "recording" || people(view).length === 0) {
    return location.replace(api.screen("watch", id, { step: view.step, play: 1 }));
  }
  if (view.has_secrets) {
    const seat = view.status === "person" ? view.decider : view.seat;
    await handOver(root, view, seat);
    view = await read(id, seat);
  } else if (view.seat === null) { // a finished game is shown to a spectator unless a seat is named
    view = await read(id, people(view)[0]);
  }
  if (!signal.aborted) await new Table(root, view, signal, reopen).open(view);
}

function read(id, seat) {
  return api.get(["tables", id], { seat, ...display() });
}

function verdict(view) {
  const names = winners(view.result).map((seat) => nameOf(view, seat));
  if (names.length > 1) return `${new Intl.ListFormat("en-GB").format(names)} share the win`;
  return names[0] === "You" ? "You win!" : `${names[0]} wins`;
}

class Table {
  #pending = null; // settles when the server has answered the change that was asked for
  #isSkipping = false;
  #timer = null;
  #movedAt; // this table's entry in `lastMoves`
  #run = Promise.resolve(); // a run of quick presses, which are played one after another
  #isSpelling = false; // from a choice among letters until a choice of another kind
  #lookBack = element("a", { class: "button quiet", hidden: true }, "Look back");

  constructor(root, { id }, signal, reopen) {
    Object.assign(this, { root, signal, reopen });
    this.#movedAt = lastMoves.get(id) ?? [];
    lastMoves.set(id, this.#movedAt);
    const tool = (label, onclick) => element("button", { onclick, "data-once": true }, label);
    this.tools = {
      back: tool("Back", () => this.#takeBack("back")),
      undo: tool("Undo", () => this.#takeBack("undo")),
      hint: tool("Hint", () => this.#hint()),
      skip: tool("Skip", () => this.#skip()),
    };
    const dock = element("section", { class: "panel dock", "aria-label": "Your move" });
    const [under, beside] = [element("div", {}), element("div", { class: "beside" })];
    this.stage = new Stage(root, { dock, under, beside });
    this.sight = new Sight(this.stage, signal);
    this.choices = new Choices(this.stage.picture, this.sight, {
      pick: (choice, mayRepeat) => (mayRepeat ? this.#pickInTurn(choice) : this.#pick(choice)),
      swap: (choice) => this.#swapFor(choice),
    });
    this.review = new Review(({ seat, step }, words) =>
      element("a", { class: "button", href: this.#watchAddress(step, seat) }, words));
    fill(under, this.choices.caption);
    fill(beside, this.review.node, this.choices.list);
    this.hintLine = element("p", { class: "hint-line", role: "status" });
    const tools = element("div", { class: "tools" }, Object.values(this.tools));
    dock.append(this.sight.cue, this.hintLine, this.choices.node, tools);
  }

  async open(view) {
    const { shortcuts, buttons } = this.stage.help(KEYS);
    const back = () => this.choices.cancel() || this.tools.back.click();
    const press = (name) => () => this.tools[name].click();
    const keys = { ...shortcuts, Escape: back, Backspace: back, u: press("undo"), h: press("hint"), s: press("skip") };
    bindKeys((key) => outcomeKey(this.choices.node, key) ?? this.#letterKey(key) ?? keys[key], this.signal);
    onLayoutChange(() => this.#refresh(true), this.signal);
    addEventListener("focus", () => this.#refresh(false), { signal: this.signal }); // another tab may have moved
    this.signal.addEventListener("abort", () => clearTimeout(this.#timer));
    setHeading(view.title, this.#lookBack, buttons);
    await this.#show(view);
  }

  #letterKey(key) {
    const spell = () => this.choices.areLetters && fill(this.hintLine, this.choices.spell(key.toUpperCase()));
    return this.#isSpelling && /^[a-z]$/.test(key) ? spell : undefined;
  }

  #watchAddress(step, seat = this.view.seat) {
    return api.screen("watch", this.view.id, { seat, step });
  }

  async #show(view) {
    if (this.signal.aborted) return;
    clearTimeout(this.#timer);
    if (!mayShow(view)) return this.reopen();
    const isForAnother = view.status === "person" && view.decider !== view.seat;
    if (isForAnother && !view.has_secrets) return this.#show(await read(view.id, view.decider));
    this.view = view;
    const isRecap = this.#isRecapDue(view);
    this.#movedAt[view.seat] = Math.min(this.#movedAt[view.seat] ?? view.step - 1, view.step);
    this.stage.show(view, this.#movedAt[view.seat], isRecap);
    this.stage.node.classList.toggle("ended", view.status === "over" && !isRecap);
    this.choices.show(view.draw || isRecap ? { ...view, choices: [], instead: [] } : view);
    if (view.choices.length && !isRecap) this.#isSpelling = this.choices.areLetters;
    fill(this.hintLine);
    this.review.say();
    this.#showTools(isRecap);
    if (view.status !== "agent") this.#isSkipping = false;
    if (isRecap) this.#awaitReading();
    else if (view.status === "agent") this.#awaitAgent();
    else if (view.status === "over") this.#showEnd();
    else if (isForAnother) this.#offerToPass();
    else if (view.draw && view.choices.length) this.#askForOutcome();
    const lit = this.choices.targets.live.map(({ node }) => node);
    if (!lit.length && (isRecap || view.status !== "agent")) this.sight.toTop(); // the business in hand is there
    this.sight.follow(lit);
    this.#keepFocus();
  }

  #isRecapDue(view) {
    const isHurried = this.#isSkipping || timeToRead(view) === 0;
    const isWanted = view.recap !== null && (view.recap.names_a_person || !isHurried);
    return isWanted && recapsSeen.get(`${view.id} ${view.seat}`) !== view.revision;
  }

  #noteRecapSeen({ id, seat, revision }) {
    recapsSeen.set(`${id} ${seat}`, revision);
  }

  /** A result stays on show until the person goes on, or for a while if only agents had a part in it. */
  #awaitReading() {
    const { view } = this;
    const goOn = () => {
      this.#noteRecapSeen(view);
      return this.view === view && this.#show(view);
    };
    this.choices.showInstead(element("button", { class: "primary", onclick: goOn, "data-once": true }, "Continue"));
    if (!view.recap.names_a_person) this.#timer = setTimeout(goOn, timeToRead(view));
  }

  /** What had the focus is gone after each move, and a keyboard would have to start again from the top. */
  #keepFocus() {
    const focused = document.activeElement;
    if (isByKeyboard() && (focused === document.body || focused.disabled)) this.choices.focus();
  }

  #askForOutcome() {
    const { view, choices } = this;
    choices.showInstead(element("div", { class: "draw" },
      outcomeControls(view, ({ action }) => this.#play([action], view.revision))));
    if (!isByTouch()) choices.node.querySelector(".draw > .search")?.focus({ preventScroll: true });
  }

  #showTools(isRecap) {
    const { view, tools } = this;
    const whose = view.undo_seat !== null && people(view).length > 1 && view.players[view.undo_seat].name;
    Object.assign(this.#lookBack, { href: this.#watchAddress(view.step), hidden: false });
    tools.back.disabled = !view.can_go_back || isRecap;
    tools.undo.disabled = view.undo_seat === null;
    tools.undo.title = whose ? `Takes back the last move of ${whose}` : "";
    fill(tools.undo, "Undo", whose && element("span", { "aria-hidden": "true" }, seatBadge(view, view.undo_seat)));
    tools.hint.disabled = view.choices.length === 0 || view.draw !== null || isRecap;
    tools.skip.disabled = view.status !== "agent";
    tools.back.parentElement.hidden = view.status === "over" && view.undo_seat === null;
  }

  async #showEnd() {
    const { view } = this;
    this.#isSpelling = false;
    this.choices.showInstead(
      element("p", { class: "verdict" }, verdict(view)),
      element("a", { class: "button primary", href: api.screen("new", view.game) }, "Play again"),
      element("a", { class: "button", href: this.#watchAddress(0) }, "Watch it again"),
      downloadLink(view));
    this.review.say("Going over the game…");
    try {
      const found = await api.get(["tables", view.id, "review"], { seat: view.seat, you: "alone" });
      if (this.view === view) this.review.show(found, view, people(view));
    } catch (error) {
      if (this.view === view) this.review.say(error.message);
    }
  }

  /** Catches up with the server. Unless `always`, a view that has not changed is left alone. */
  async #refresh(always) {
    const shown = this.view;
    if (!shown || !this.stage.node.isConnected) return;
    const view = await read(shown.id, shown.seat);
    const isCurrent = this.view === shown && !this.#pending && this.stage.node.isConnected;
    if (isCurrent && (always || view.revision !== shown.revision)) await this.#show(view);
  }

  /** Asks the server for a change to the game as it is on show, and shows the result. One is asked for at a time. */
  async #change(route, body = {}) {
    if (this.#pending) return;
    const { id, revision, seat } = this.view;
    let settle;
    this.#pending = new Promise((resolve) => (settle = resolve));
    this.stage.node.setAttribute("aria-busy", "true");
    try {
      const view = await api.post(["tables", id, route], { revision, seat, ...body }, display());
      if (this.signal.aborted) return;
      clearNotice();
      if (["back", "undo"].includes(route)) this.#noteRecapSeen(view);
      await this.#show(view);
    } catch (error) {
      if (!["stale", "busy"].includes(error.code)) throw error;
      if (this.signal.aborted) return;
      if (error.code === "busy") await api.wait(BUSY_WAIT_MS);
      else if (route !== "advance") notify(STALE);
      await this.#show(await read(id, seat));
    } finally {
      this.#pending = null;
      settle();
      this.stage.node.removeAttribute("aria-busy");
    }
  }

  async #pick(choice) {
    const { id, seat, forms, revision, step } = this.view;
    const hint = this.choices.restOfHint(choice.action);
    if (forms.some(({ opening }) => opening === choice.action)) {
      const steps = [choice.action, ...(hint ? [hint, ...hint.then] : []).map(({ action }) => action)];
      const dialog = openForm(this.root, forms, steps, {
        preview: (action) => api.get(["tables", id, "preview"], { seat, action, you: "alone" }),
        send: (actions) => this.#play(actions, revision),
      });
      dialog.addEventListener("close", () => this.#keepFocus());
      return;
    }
    await this.#play([choice.action], revision);
    if (hint && this.view.step === step + 1 && this.view.can_go_back) this.#showHint(hint);
  }

  /** A press that comes before the last is answered is played too, if the very same choice is on offer again. */
  #pickInTurn({ label }) {
    const { seat } = this.view;
    const pick = () => {
      const choice = this.view.seat === seat && this.choices.view.choices.find((each) => each.label === label);
      return choice && !this.signal.aborted && this.#pick(choice);
    };
    const played = this.#run.then(pick);
    this.#run = played.catch(() => {});
    return played;
  }

  #play(actions, revision) {
    if (!this.view.can_go_back) this.#movedAt[this.view.seat] = this.view.step;
    return this.#change("actions", { actions, revision, advance: false });
  }

  /** Takes back the last step, and begins with this choice instead, if there is one. */
  async #swapFor(choice) {
    const { step } = this.view;
    await this.#change("back");
    if (choice && this.view.step === step - 1) await this.choices.begin(choice.action);
  }

  async #takeBack(route) {
    if (this.view.status === "agent") await this.#pending;
    await this.#change(route, route === "undo" ? { seat: this.view.undo_seat } : {});
  }

  #showHint(hint) {
    fill(this.hintLine, this.choices.suggest(hint));
    this.sight.reveal(...this.stage.picture.svg.querySelectorAll(".hinted"));
  }

  async #hint() {
    const { view } = this;
    fill(this.hintLine, "Thinking…");
    try {
      const move = await api.get(["tables", view.id, "hint"], { seat: view.seat });
      if (this.view === view) this.#showHint(move);
    } catch (error) {
      if (this.view !== view || this.signal.aborted) return;
      fill(this.hintLine);
      throw error;
    }
  }

  #awaitAgent() {
    const { view } = this;
    const words = `${view.players[view.decider].name} is playing`;
    this.choices.showInstead(
      element("p", { class: "thinking" }, seatBadge(view, view.decider), words),
      people(view).every((seat) => view.players[seat].is_out) && element("small", {}, ALL_OUT));
    this.#timer = setTimeout(() => this.#advance(), this.#isSkipping ? 0 : timeToRead(view));
  }

  async #advance() {
    await this.#pending;
    if (this.view.status !== "agent" || this.signal.aborted) return;
    try {
      const isHurried = this.#isSkipping || timeToRead(this.view) === 0;
      await this.#change("advance", isHurried ? { stops_at_recap: true } : { steps: 1 });
    } catch (error) {
      if (!(error instanceof api.ApiError)) throw error;
      if (!this.signal.aborted) notify(error.message, () => this.#advance());
    }
  }

  #skip() {
    this.#isSkipping = true;
    return this.#advance();
  }

  /** The person who has just moved keeps their view, and sees what came of it, until they pass the screen on. */
  #offerToPass() {
    const { view } = this;
    const label = `Pass to ${view.players[view.decider].name}`;
    this.choices.showInstead(element("button", { class: "primary", onclick: this.reopen, "data-once": true }, label));
  }
}
