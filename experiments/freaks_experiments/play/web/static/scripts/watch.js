// The screen for watching: any step of any game, from any seat, with what a network makes of it.

import * as api from "./api.js";
import { Curve } from "./curve.js";
import { element, fill, labelled, select, shape } from "./dom.js";
import { clearNotice, setHeading } from "./frame.js";
import { handOver, mayShow, seatAtScreen } from "./handover.js";
import { Likeliest } from "./likeliest.js";
import { layout, onLayoutChange } from "./picture.js";
import { timeToRead } from "./preferences.js";
import { bindKeys } from "./presses.js";
import { downloadLink, Stage } from "./stage.js";
import { holder } from "./words.js";

const KEYS = [["← →", "A step back or on"], ["Home, End", "The start or the end"], ["Space", "Play or pause"]];
const ICONS = {
  first: "M3 3h2v12H3zM15 3v12L6 9z",
  previous: "M13 3v12L4 9z",
  play: "M5 2v14l11-7z",
  pause: "M4 3h4v12H4zM10 3h4v12h-4z",
  next: "M5 3v12l9-6z",
  last: "M13 3h2v12h-2zM3 3v12l9-6z",
};
const CURVE_WAIT_MS = 1500; // while agents play, their curve is read again no more often than this

export async function watchScreen({ root, id, query, signal, reopen }) {
  const judge = query.get("judge");
  // Someone who goes back through the browser's history may come to an address with another person's seat in it.
  const seat = seatAtScreen(id) ?? query.get("seat");
  const view = await api.get(["tables", id], { seat, step: query.get("step") ?? 0, judge, layout: layout() });
  if (!signal.aborted && !mayShow(view)) await handOver(root, view, view.seat);
  if (!signal.aborted) new Watch(root, view, judge, signal, reopen).setPlaying(query.has("play"));
}

function icon(name) {
  return shape("svg", { viewBox: "0 0 18 18", "aria-hidden": "true" }, shape("path", { d: ICONS[name] }));
}

function button(label, name, onclick) {
  return element("button", { "aria-label": label, title: label, onclick }, icon(name));
}

class Watch {
  #isPlaying = false;
  #isReading = false;
  #timer = null;
  #curveTimer = null;
  #curveRead = ""; // what the curve on show was read for
  #slider = element("input", { type: "range", min: 0, "aria-label": "Step" });
  #download = element("span", { class: "roomy" });
  #count = element("span", { class: "figure" });

  constructor(root, view, judge, signal, reopen) {
    Object.assign(this, { signal, reopen });
    this.wanted = { step: view.step, seat: view.seat, judge };
    this.buttons = {
      Home: button("To the start", "first", () => this.#seek(0)),
      ArrowLeft: button("A step back", "previous", () => this.#seek(Math.min(this.wanted.step, this.view.steps) - 1)),
      " ": element("button", { class: "primary", onclick: () => this.setPlaying(!this.#isPlaying) }),
      ArrowRight: button("A step on", "next", () => this.#seek(this.wanted.step + 1)),
      End: button("To the end", "last", () => this.#seek(Infinity)),
    };
    this.#slider.addEventListener("input", () => this.#seek(this.#slider.valueAsNumber));
    this.curve = new Curve((step) => this.#seek(step), signal);
    const dock = element("section", { class: "panel dock", "aria-label": "Steps" },
      element("div", { class: "transport" }, Object.values(this.buttons)),
      element("div", { class: "row" }, this.#slider, this.#count));
    const beside = element("div", { class: "beside" });
    this.stage = new Stage(root, view.game, { dock, beside, under: this.curve.node });
    this.stage.node.classList.add("watching");
    this.likeliest = new Likeliest(this.stage.picture);
    fill(beside, this.#settings(view), this.likeliest.node);

    const { shortcuts, buttons } = this.stage.help(KEYS);
    const presses = Object.entries(this.buttons).map(([key, each]) => [key, () => each.click()]);
    bindKeys({ ...shortcuts, ...Object.fromEntries(presses) }, signal);
    onLayoutChange(() => this.#want({}), signal);
    signal.addEventListener("abort", () => [this.#timer, this.#curveTimer].forEach(clearTimeout));
    const href = `#/table/${encodeURIComponent(view.id)}`;
    const isBeingPlayed = view.status !== "recording" && !view.viewers.includes(null);
    const playOn = isBeingPlayed && element("a", { class: "button primary", href }, "Play on");
    setHeading(view.title, playOn, this.#download, buttons);
    this.#show(view);
  }

  #settings(view) {
    const name = (seat) => [view.players[seat].name, holder(view.players[seat].agent)].filter(Boolean).join(", ");
    // People who share a screen see only their own past, not each other's secrets.
    const viewers = view.has_secrets ? [view.seat] : view.viewers;
    const seats = viewers.map((seat) => [seat ?? "", seat === null ? "a spectator, who sees all" : name(seat)]);
    const onSeat = ({ target }) => this.#want({ seat: target.value === "" ? null : Number(target.value) });
    const onJudge = ({ target }) => this.#want({ judge: target.value });
    return element("section", { class: "panel settings", "aria-label": "How to watch" },
      labelled("Seen by", select({ onchange: onSeat }, seats, view.seat ?? "")),
      view.judges.length > 1
        && labelled("Network", select({ onchange: onJudge }, view.judges.map((judge) => [judge, judge]), view.judge)));
  }

  /** Whether agents have yet to finish this game, with no person in it. */
  get #canGrow() {
    return this.view.status === "agent" && this.view.viewers.includes(null);
  }

  get #isAtEnd() {
    return this.view.step === this.view.steps && !this.#canGrow;
  }

  setPlaying(isPlaying) {
    const startsOver = isPlaying && this.#isAtEnd;
    this.#isPlaying = isPlaying;
    fill(this.buttons[" "], icon(isPlaying ? "pause" : "play"), isPlaying ? "Pause" : "Play");
    clearTimeout(this.#timer);
    if (startsOver) return this.#want({ step: 0 });
    if (isPlaying) this.#timer = setTimeout(() => this.#want({ step: this.view.step + 1 }), timeToRead(this.view) / 2);
  }

  #seek(step) {
    this.setPlaying(false);
    return this.#want({ step: Math.max(step, 0) });
  }

  /** Reads one view at a time, always the one wanted last, so that dragging the slider does not queue them up. */
  async #want(change) {
    this.wanted = { ...this.wanted, ...change };
    if (this.#isReading) return;
    this.#isReading = true;
    this.stage.node.setAttribute("aria-busy", "true");
    try {
      for (let wanted = null; !this.signal.aborted && (wanted !== this.wanted || this.#isBehind); ) {
        wanted = this.wanted;
        this.#show(await this.#read(wanted));
      }
      this.wanted.step = this.view.step;
      clearNotice();
    } catch (error) {
      this.setPlaying(false);
      this.wanted.step = this.view.step;
      throw error;
    } finally {
      this.#isReading = false;
      this.stage.node.removeAttribute("aria-busy");
    }
  }

  get #isBehind() {
    return this.#canGrow && this.wanted.step > this.view.step;
  }

  /** Agents are kept a step ahead of the picture, so that it can say what they chose. */
  async #read({ step, seat, judge }) {
    let { id, revision, steps } = this.view;
    if (this.#canGrow && step >= steps) {
      const body = step === Infinity ? { revision } : { revision, steps: step + 1 - steps };
      ({ steps } = await api.post(["tables", id, "advance"], body, { layout: "none" }).catch((error) => {
        if (error.code !== "stale") throw error;
        return api.get(["tables", id], { layout: "none" });
      }));
    }
    return api.get(["tables", id], { step: Math.min(step, steps), seat, judge, layout: layout() });
  }

  #show(view) {
    if (this.signal.aborted) return;
    if (!mayShow(view)) return this.reopen();
    this.view = view;
    this.stage.show(view, view.step - 1);
    this.likeliest.show(view);
    this.curve.mark(view);
    if (!this.#download.firstChild) fill(this.#download, downloadLink(view, "button quiet"));
    this.#slider.max = view.steps;
    this.#slider.value = Math.min(this.wanted.step, view.steps);
    this.#count.textContent = `${view.step} / ${view.steps}${this.#canGrow ? "+" : ""}`;
    const query = { step: view.step, seat: view.seat, judge: this.wanted.judge };
    history.replaceState(null, "", api.withQuery(`#/watch/${encodeURIComponent(view.id)}`, query));
    clearTimeout(this.#timer);
    if (this.#isAtEnd) this.setPlaying(false);
    else if (this.#isPlaying) this.#timer = setTimeout(() => this.#want({ step: view.step + 1 }), timeToRead(view));
    if (this.#curveTimer === null) this.#readCurve();
  }

  async #readCurve() {
    const { id, seat, judge, revision } = this.view;
    const key = JSON.stringify([seat, judge, revision]);
    this.#curveTimer = null;
    if (key === this.#curveRead || this.signal.aborted) return;
    this.#curveRead = key;
    this.#curveTimer = 0; // marks the read as under way
    try {
      this.curve.show(await api.get(["tables", id, "chances"], { seat, judge }), this.view);
    } finally {
      this.#curveTimer = setTimeout(() => this.#readCurve(), this.#canGrow ? CURVE_WAIT_MS : 0);
    }
  }
}
