// The screen for watching: any step of any game, from any seat, with what a network makes of it.

import * as api from "./api.js";
import { Curve } from "./curve.js";
import { element, fill, labelled, select, shape } from "./dom.js";
import { Following } from "./following.js";
import { clearNotice, notify, setHeading } from "./frame.js";
import { handOver, mayShow, seatAtScreen } from "./handover.js";
import { Likeliest } from "./likeliest.js";
import { resumeButton } from "./lobby.js";
import { display, onLayoutChange } from "./picture.js";
import { timeToRead } from "./preferences.js";
import { bindKeys } from "./presses.js";
import { Review } from "./review.js";
import { downloadLink, Stage } from "./stage.js";
import { capitalised, holder } from "./words.js";

const KEYS = [["← →", "A step back or on"], ["Home, End", "The start or the end"], ["Space", "Play or pause"]];
const ICONS = {
  first: "M3 3h2v12H3zM15 3v12L6 9z",
  previous: "M13 3v12L4 9z",
  play: "M5 2v14l11-7z",
  pause: "M4 3h4v12H4zM10 3h4v12h-4z",
  next: "M5 3v12l9-6z",
  last: "M13 3h2v12h-2zM3 3v12l9-6z",
};
const BUSY_WAIT_MS = 200;

export async function watchScreen({ root, id, query, signal, reopen }) {
  const table = await api.get(["tables", id], { layout: "none" });
  // Someone who goes back through the browser's history may come to an address with another person's seat in it.
  const { step, seat, judge, gone } = whatIsLeft(table, query, seatAtScreen(id) ?? query.get("seat"));
  const view = await api.get(["tables", id], { step, seat, judge, ...display() });
  if (!signal.aborted && !mayShow(view)) await handOver(root, view, view.seat);
  if (signal.aborted) return;
  new Watch(root, view, judge, signal, reopen).setPlaying(query.has("play"));
  if (gone.length) notify(gone.join(" "));
}

/** An address can outlive its step, its seat or its judge. This gives the nearest, and says what is gone. */
function whatIsLeft({ steps, viewers, judges }, query, seat) {
  const [step, judge] = [query.get("step") ?? "0", query.get("judge")];
  const hasStep = /^\d+$/.test(step) && Number(step) <= steps;
  const hasSeat = seat === null || viewers.some((each) => String(each) === String(seat) && each !== null);
  const hasJudge = judge === null || judges.includes(judge);
  const gone = [
    !hasStep && `This game has no step ${step}, so here is its latest.`,
    !hasSeat && `The view of seat ${seat} cannot be shown.`,
    !hasJudge && `The server has no network "${judge}" for this game, so another judges.`,
  ].filter(Boolean);
  return { step: hasStep ? step : steps, seat: hasSeat ? seat : null, judge: hasJudge ? judge : null, gone };
}

function tryAgain(error, retry) {
  return [capitalised(error.message), " ", element("button", { onclick: retry }, "Try again")];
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
  #isRecap = false; // a result is on show, before the position that it led to
  #judges = null;
  #slider = element("input", { type: "range", min: 0, "aria-label": "Step" });
  #download = element("div", { class: "download" });
  #count = element("span", { class: "figure" });

  constructor(root, view, judge, signal, reopen) {
    Object.assign(this, { signal, reopen });
    this.wanted = { step: view.step, seat: view.seat, judge };
    this.buttons = {
      Home: button("To the start", "first", () => this.#seek(0)),
      ArrowLeft: button("A step back", "previous", () => this.#seek(Math.min(this.wanted.step, this.view.steps) - 1)),
      " ": element("button", { class: "primary", onclick: () => this.setPlaying(!this.#isPlaying) }),
      ArrowRight: button("A step on", "next", () => this.#stepOn()),
      End: button("To the end", "last", () => this.#seek(Infinity)),
    };
    this.#slider.addEventListener("input", () => this.#seek(this.#slider.valueAsNumber));
    this.curve = new Curve((step) => this.#seek(step), signal);
    const dock = element("section", { class: "panel dock", "aria-label": "Steps" },
      element("div", { class: "transport" }, Object.values(this.buttons)),
      element("div", { class: "row" }, this.#slider, this.#count));
    const beside = element("div", { class: "beside" });
    this.stage = new Stage(root, { dock, beside, under: this.curve.node });
    this.stage.node.classList.add("watching");
    this.review = new Review(({ step }, words) => element("button", { onclick: () => this.#seek(step) }, words));
    this.likeliest = new Likeliest(this.stage.picture, this.review.ofStep);
    this.#follow();
    fill(beside, this.#settings(view), this.likeliest.node, this.review.node, this.#download);
    if (view.why_only_watched && !view.can_resume) {
      dock.append(element("small", { class: "problem" }, capitalised(view.why_only_watched)));
    }

    const { shortcuts, buttons } = this.stage.help(KEYS);
    bindKeys((key) => shortcuts[key] ?? (this.buttons[key] && (() => this.buttons[key].click())), signal);
    onLayoutChange(() => this.#want({}), signal);
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
    const href = api.screen("table", view.id);
    const isBeingPlayed = view.status !== "recording" && !view.viewers.includes(null);
    const playOn = isBeingPlayed && element("a", { class: "button primary", href }, "Play on");
    setHeading(view.title, playOn, view.can_resume && resumeButton(view), buttons);
    this.#show(view);
  }

  #follow() {
    this.followedCurve = new Following({
      clear: () => this.curve.say(),
      show: (curve) => this.curve.show(curve, this.view),
      fail: (error, retry) => this.curve.say(tryAgain(error, retry)),
    }, this.signal);
    this.followedReview = new Following({
      clear: () => this.review.say("Going over the game…"),
      show: (found) => {
        this.review.show(found, this.view, this.view.seat === null ? [...this.view.players.keys()] : [this.view.seat]);
        this.review.mark(this.view);
      },
      fail: (error, retry) => this.review.say(tryAgain(error, retry)),
    }, this.signal);
  }

  #settings(view) {
    const name = (seat) => [view.players[seat].name, holder(view.players[seat].agent)].filter(Boolean).join(", ");
    // People who share a screen see only their own past, not each other's secrets.
    const viewers = view.has_secrets ? [view.seat] : view.viewers;
    const seats = viewers.map((seat) => [seat ?? "", seat === null ? "a spectator, who sees all" : name(seat)]);
    const onSeat = ({ target }) => this.#want({ seat: target.value === "" ? null : Number(target.value) });
    const onJudge = ({ target }) => this.#want({ judge: target.value });
    this.#judges = select({ onchange: onJudge }, view.judges.map((judge) => [judge, judge]), view.judge);
    return element("section", { class: "panel settings", "aria-label": "How to watch" },
      labelled("Seen by", select({ onchange: onSeat }, seats, view.seat ?? "")),
      view.judges.length > 1 && labelled("Network", this.#judges));
  }

  /** Whether agents have yet to finish this game, with no person in it. */
  get #canGrow() {
    return this.view.status === "agent" && this.view.viewers.includes(null);
  }

  get #isAtEnd() {
    return this.view.step === this.view.steps && !this.#canGrow && !this.#isRecap;
  }

  setPlaying(isPlaying) {
    const startsOver = isPlaying && this.#isAtEnd;
    this.#isPlaying = isPlaying;
    fill(this.buttons[" "], icon(isPlaying ? "pause" : "play"), isPlaying ? "Pause" : "Play");
    clearTimeout(this.#timer);
    if (startsOver) return this.#want({ step: 0 });
    if (isPlaying) this.#timer = setTimeout(() => this.#playOn(), timeToRead(this.view) / 2);
  }

  #playOn() {
    return this.#isRecap ? this.#show(this.view) : this.#want({ step: this.view.step + 1 });
  }

  #stepOn() {
    if (!this.#isRecap) return this.#seek(this.wanted.step + 1);
    this.setPlaying(false);
    this.#show(this.view);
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
      if (!this.signal.aborted) clearNotice();
    } catch (error) {
      if (this.signal.aborted) return;
      if (error.code === "invalid") return this.reopen(); // as after an undo in another tab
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
      ({ steps } = await api.post(["tables", id, "advance"], body, { layout: "none" }).catch(async (error) => {
        if (!["stale", "busy"].includes(error.code)) throw error; // those mean that another tab is watching too
        if (error.code === "busy") await api.wait(BUSY_WAIT_MS);
        return api.get(["tables", id], { layout: "none" });
      }));
    }
    return api.get(["tables", id], { step: Math.min(step, steps), seat, judge, ...display() });
  }

  #show(view) {
    if (this.signal.aborted) return;
    if (!mayShow(view)) return this.reopen();
    this.#isRecap = view.recap !== null && view.step === this.view?.step + 1;
    this.view = view;
    this.stage.show(view, view.step - 1, this.#isRecap);
    this.likeliest.show(view);
    this.curve.mark(view);
    this.review.mark(view);
    this.#judges.value = view.judge;
    if (!this.#download.firstChild) fill(this.#download, downloadLink(view));
    this.#slider.max = view.steps;
    this.#slider.value = Math.min(this.wanted.step, view.steps);
    this.#count.textContent = `${view.step} / ${view.steps}${this.#canGrow ? "+" : ""}`;
    const query = { step: view.step, seat: view.seat, judge: this.wanted.judge };
    history.replaceState(null, "", api.screen("watch", view.id, query));
    clearTimeout(this.#timer);
    if (this.#isAtEnd) this.setPlaying(false);
    else if (this.#isPlaying) this.#timer = setTimeout(() => this.#playOn(), timeToRead(view));
    const { id, seat, judge, revision } = view;
    const read = (route, query) => () => api.get(["tables", id, route], { seat, ...query });
    this.followedCurve.want(`${seat} ${judge}`, revision, read("chances", { judge }));
    if (view.viewers.includes(null) && !this.#canGrow) {
      this.followedReview.want(`${seat}`, revision, read("review", { you: "alone" }));
    }
  }
}
