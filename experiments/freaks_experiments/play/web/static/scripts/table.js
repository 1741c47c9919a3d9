// The screen for playing: it sends a person's moves, lets agents move at a pace, and passes the screen between people.

import * as api from "./api.js";
import { Choices } from "./choices.js";
import { element, fill } from "./dom.js";
import { openForm } from "./forms.js";
import { clearNotice, notify, setHeading } from "./frame.js";
import { handOver, mayShow } from "./handover.js";
import { digitKeys, outcomeControls } from "./outcomes.js";
import { layout, onLayoutChange } from "./picture.js";
import { seatBadge } from "./players.js";
import { timeToRead } from "./preferences.js";
import { bindKeys, isByKeyboard, isByTouch } from "./presses.js";
import { downloadLink, Stage } from "./stage.js";

const KEYS = [
  ["Tab", "Between the picture and the buttons"],
  ["Arrows", "Between the lit parts of the picture"],
  ["A to Z", "To that letter, when the picture has letters"],
  ["Enter", "Make the choice"],
  ["Esc", "Take back a step of an unfinished choice"],
  ["1 to 6", "What a real die shows, when it is asked for"],
  ["U", "Undo your last move, or the roll or card that you entered"],
  ["H", "A hint"],
  ["S", "Skip to your next decision"],
];
const STALE = "This page was out of date, so nothing was played. Here is the game as it stands.";
const BUSY_WAIT_MS = 1000;

const lastMoves = new Map(); // by table and seat, the step of that person's last move: what followed is news to them

/** A `Table` serves one person's stay at the screen, so nothing of theirs is left for the next. */
export async function tableScreen({ root, id, signal, reopen }) {
  let view = await read(id);
  if (signal.aborted) return;
  if (view.status === "recording" || people(view) === 0) {
    return location.replace(api.withQuery(`#/watch/${encodeURIComponent(id)}`, { step: view.step, play: 1 }));
  }
  if (view.has_secrets) {
    const seat = view.status === "person" ? view.decider : view.seat;
    await handOver(root, view, seat);
    view = await read(id, seat);
  } else if (view.seat === null) { // a finished game is shown to a spectator unless a seat is named
    view = await read(id, view.players.findIndex(({ agent }) => agent === "human"));
  }
  if (!signal.aborted) await new Table(root, view, signal, reopen).open(view);
}

function read(id, seat) {
  return api.get(["tables", id], { seat, layout: layout() });
}

function people(view) {
  return view.players.filter(({ agent }) => agent === "human").length;
}

function verdict({ result, seat, players }) {
  const winners = [...result.keys()].filter((each) => result[each] === Math.max(...result));
  if (winners.length > 1) return winners.includes(seat) ? "You share the win" : "The win is shared";
  return winners[0] === seat ? "You win!" : `${players[winners[0]].name} wins`;
}

class Table {
  #pending = null; // settles when the server has answered the change that was asked for
  #isSkipping = false;
  #timer = null;
  #movedAt; // this table's entry in `lastMoves`
  #earlier = null; // the targets from before the first step of an unfinished choice
  #lookBack = element("a", { class: "button quiet", hidden: true }, "Look back");

  constructor(root, { id, game }, signal, reopen) {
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
    this.stage = new Stage(root, game, { dock, under, beside });
    this.choices = new Choices(this.stage.picture, (choice) => this.#pick(choice), (choice) => this.#switchTo(choice));
    fill(under, this.choices.caption);
    fill(beside, this.choices.list);
    this.hintLine = element("p", { class: "hint-line", role: "status" });
    const tools = element("div", { class: "tools" }, Object.values(this.tools));
    dock.append(this.hintLine, this.choices.node, tools);
  }

  async open(view) {
    const { shortcuts, buttons } = this.stage.help(KEYS);
    const back = () => this.choices.cancel() || this.tools.back.click();
    const press = (name) => () => this.tools[name].click();
    const keys = { Escape: back, Backspace: back, u: press("undo"), h: press("hint"), s: press("skip") };
    bindKeys({ ...shortcuts, ...digitKeys(this.choices.node), ...keys }, this.signal);
    onLayoutChange(() => this.#refresh(true), this.signal);
    addEventListener("focus", () => this.#refresh(false), { signal: this.signal }); // another tab may have moved
    this.signal.addEventListener("abort", () => clearTimeout(this.#timer));
    setHeading(view.title, this.#lookBack, buttons);
    await this.#show(view);
  }

  #watchAddress(step) {
    return api.withQuery(`#/watch/${encodeURIComponent(this.view.id)}`, { seat: this.view.seat, step });
  }

  async #show(view) {
    if (this.signal.aborted) return;
    clearTimeout(this.#timer);
    if (!mayShow(view)) return this.reopen();
    const isForAnother = view.status === "person" && view.decider !== view.seat;
    if (isForAnother && !view.has_secrets) return this.#show(await read(view.id, view.decider));
    this.view = view;
    this.#movedAt[view.seat] = Math.min(this.#movedAt[view.seat] ?? view.step - 1, view.step);
    this.stage.show(view, this.#movedAt[view.seat]);
    this.choices.show(view.draw ? { ...view, choices: [] } : view, view.can_go_back ? this.#earlier : null);
    this.#earlier = null;
    fill(this.hintLine);
    this.#showTools();
    if (view.status === "agent") this.#awaitAgent();
    else this.#isSkipping = false;
    if (view.status === "over") this.#showEnd();
    if (isForAnother) this.#offerToPass();
    if (view.draw && view.choices.length) this.#askForOutcome();
    this.choices.reveal(...this.stage.inSight());
    this.#keepFocus();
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

  #showTools() {
    const { view, tools } = this;
    Object.assign(this.#lookBack, { href: this.#watchAddress(view.step), hidden: false });
    tools.back.disabled = !view.can_go_back;
    tools.undo.disabled = !view.can_undo;
    tools.hint.disabled = view.choices.length === 0 || view.draw !== null;
    tools.skip.disabled = view.status !== "agent";
    tools.back.parentElement.hidden = view.status === "over" && !view.can_undo;
  }

  #showEnd() {
    const { view } = this;
    this.choices.showInstead(
      element("p", { class: "verdict" }, verdict(view)),
      element("a", { class: "button primary", href: `#/new/${encodeURIComponent(view.game)}` }, "Play again"),
      element("a", { class: "button", href: this.#watchAddress(0) }, "Watch it again"),
      downloadLink(view));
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
      const view = await api.post(["tables", id, route], { revision, seat, ...body }, { layout: layout() });
      clearNotice();
      await this.#show(view);
    } catch (error) {
      if (!["stale", "busy"].includes(error.code)) throw error;
      if (error.code === "busy") await new Promise((resolve) => setTimeout(resolve, BUSY_WAIT_MS));
      else if (route !== "advance") notify(STALE);
      this.#earlier = null;
      await this.#show(await read(id, seat));
    } finally {
      this.#pending = null;
      settle();
      this.stage.node.removeAttribute("aria-busy");
    }
  }

  async #pick(choice) {
    const { forms, revision, step } = this.view;
    const hint = this.choices.restOfHint(choice.action);
    if (forms.some(({ opening }) => opening === choice.action)) {
      const steps = [choice.action, ...(hint ? [hint, ...hint.then] : []).map(({ action }) => action)];
      const dialog = openForm(this.root, forms, steps, (actions) => this.#play(actions, revision));
      dialog.addEventListener("close", () => this.#keepFocus());
      return;
    }
    if (!this.view.can_go_back) this.#earlier = { targets: this.choices.targets.live, picked: choice };
    await this.#play([choice.action], revision);
    if (hint && this.view.step === step + 1) fill(this.hintLine, this.choices.suggest(hint));
  }

  #play(actions, revision) {
    if (!this.view.can_go_back) this.#movedAt[this.view.seat] = this.view.step;
    return this.#change("actions", { actions, revision, advance: false });
  }

  async #switchTo({ action }) {
    const { step } = this.view;
    await this.#change("back");
    const choice = this.view.step === step - 1 && this.view.choices.find((each) => each.action === action);
    if (choice) await this.#pick(choice);
  }

  async #takeBack(route) {
    if (this.view.status === "agent") await this.#pending;
    await this.#change(route);
  }

  async #hint() {
    const { view } = this;
    fill(this.hintLine, "Thinking…");
    try {
      const move = await api.get(["tables", view.id, "hint"], { seat: view.seat });
      if (this.view === view) fill(this.hintLine, this.choices.suggest(move));
    } catch (error) {
      fill(this.hintLine);
      throw error;
    }
  }

  #awaitAgent() {
    const { view } = this;
    this.choices.showInstead(element("p", { class: "thinking" },
      seatBadge(view, view.decider), `${view.players[view.decider].name} is playing`));
    this.#timer = setTimeout(() => this.#advance(), this.#isSkipping ? 0 : timeToRead(view));
  }

  async #advance() {
    await this.#pending;
    if (this.view.status !== "agent" || this.signal.aborted) return;
    try {
      await this.#change("advance", this.#isSkipping || timeToRead(this.view) === 0 ? {} : { steps: 1 });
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
