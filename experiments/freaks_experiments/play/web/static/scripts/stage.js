// The layout that playing and watching share: the prompt over the picture, with the players and the log beside them.

import * as api from "./api.js";
import { element, fill, openDialog } from "./dom.js";
import { Log } from "./log.js";
import { Picture } from "./picture.js";
import { Players, seatBadge } from "./players.js";
import { markOverflow } from "./sight.js";

const NEWS_LINES = 3;

export class Stage {
  picture = new Picture();
  #players = new Players();
  #log = new Log();
  #prompt = element("h2", { class: "prompt" });
  #news = element("div", { class: "news", "aria-hidden": "true" }); // the log's end, where the log is out of sight
  #origin = element("small", { class: "origin" });
  #spoken = element("p", { class: "unseen", "aria-live": "polite" });

  /** `dock` holds the controls, which stay in sight on a phone. `under` goes below the picture, and `beside` by it. */
  constructor(root, { dock, under, beside }) {
    Object.assign(this, { root, dock });
    dock.prepend(this.#news);
    this.board = markOverflow(element("div", { class: "board" }, this.picture.node, under));
    this.node = element("div", { class: "stage" },
      this.#prompt,
      this.#spoken,
      this.board,
      element("div", { class: "side" }, dock, beside, this.#players.node, this.#log.node, this.#origin));
  }

  /** What happened after the step `since` is news. With `isRecap`, it shows the view's recap and nothing later. */
  show(view, since, isRecap = false) {
    this.view = view;
    if (!this.node.isConnected) fill(this.root, this.node);
    Object.assign(this.node.dataset, { step: view.step, status: view.status, seat: view.seat ?? "" });
    this.node.classList.toggle("recap", isRecap);
    const prompt = isRecap ? view.recap.text : [view.prompt, view.forfeit].filter(Boolean).join(" · ");
    const about = isRecap ? null : view.draw ? view.draw.seat : view.decider;
    const log = isRecap ? view.log.slice(0, view.log.findLastIndex(({ text }) => text === prompt) + 1) : view.log;
    fill(this.#prompt, about !== null && seatBadge(view, about), element("span", {}, prompt));
    this.picture.show(isRecap ? view.recap.svg : view.svg);
    this.#players.show(isRecap ? { ...view, result: null, chances: null, decider: null } : view);
    this.#log.show({ ...view, log }, since);
    this.#origin.textContent = view.origin;
    const events = log.filter(({ is_event }) => is_event);
    fill(this.#news, events.slice(-NEWS_LINES).map(({ text }) => element("p", {}, text)));
    const latest = events.filter(({ step }) => step === view.step).map(({ text }) => text);
    this.#spoken.textContent = [...latest, prompt, ...(isRecap ? [] : view.notes)].join(" ");
  }

  /** The heights on the screen between which nothing covers the picture. */
  inSight() {
    if (getComputedStyle(this.dock).position !== "sticky") return [0, innerHeight];
    return [this.#prompt.getBoundingClientRect().bottom, this.dock.getBoundingClientRect().top];
  }

  async showRules() {
    if (!this.view) return;
    const { id, title } = this.view;
    const rules = await api.get(["tables", id, "rules"]);
    if (!this.node.isConnected) return;
    openDialog(this.root, `How to play ${title}`, rules.map((text) => element("p", {}, text)), { class: "rules" });
  }

  async showText() {
    if (!this.view) return;
    const { id, seat, step } = this.view;
    const { text } = await api.get(["tables", id], { seat, step, layout: "none", you: "alone" });
    if (!this.node.isConnected) return; // the screen may have been passed on meanwhile
    openDialog(this.root, "The position as text", element("pre", { tabindex: 0 }, text), { class: "wide" });
  }

  /** `keys` are pairs of a key and what it does. */
  showKeys(keys) {
    const all = [...keys, ["R", "The rules"], ["T", "The position as text"], ["?", "This list"]];
    openDialog(this.root, "Keys", element("dl", { class: "keys" },
      all.map(([key, effect]) => [element("dt", {}, element("kbd", {}, key)), element("dd", {}, effect)])));
  }

  /** The shortcuts and the heading's buttons for the three dialogs above. */
  help(keys) {
    const [r, t, list] = [() => this.showRules(), () => this.showText(), () => this.showKeys(keys)];
    return {
      shortcuts: { r, t, "?": list },
      buttons: [
        element("button", { class: "quiet", onclick: r }, "Rules"),
        element("button", { class: "quiet roomy", onclick: t }, "As text"),
        element("button", { class: "quiet roomy", onclick: list }, "Keys"),
      ],
    };
  }
}

/** A link that saves the game as a file, if the server allows it yet. */
export function downloadLink(view) {
  const href = api.address(["tables", view.id, "replay"]);
  return view.has_replay && element("a", { class: "button", href, download: true }, "Save the replay");
}
