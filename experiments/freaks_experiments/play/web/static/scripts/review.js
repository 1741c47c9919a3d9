// A game's review: each player's worst moves and their luck, and what one step cost or brought.

import { element, fill } from "./dom.js";
import { seatBadge } from "./players.js";
import { capitalised, counted } from "./words.js";

const LEAST_TOLD = 0.005;

function points(share) {
  return counted(Math.round(100 * Math.abs(share)), "point");
}

export class Review {
  #found = null;
  node = element("section", { class: "panel review", hidden: true });
  ofStep = element("div", { class: "step-review" });

  /** `link(choice, words)` makes the control that goes to a choice. */
  constructor(link) {
    this.link = link;
  }

  /** Says something in place of a review. */
  say(...words) {
    this.#found = null;
    this.node.hidden = words.length === 0;
    fill(this.node, element("h2", {}, "Review"), element("p", { class: "muted" }, words));
    fill(this.ofStep);
  }

  /** Takes the server's review, and shows it for these seats. */
  show(found, view, seats) {
    this.#found = found;
    this.node.hidden = false;
    fill(this.node, element("h2", {}, "Review"),
      seats.map((seat) => {
        const { luck_text, worst } = found.seats[seat];
        return element("div", { class: "verdicts" },
          element("p", { class: "row" }, seatBadge(view, seat), element("span", {}, luck_text)),
          element("small", {}, worst.length ? "Worst moves" : "No move was a clear mistake."),
          worst.map((choice) => this.link(choice, choice.text)));
      }),
      element("small", {}, `As ${found.judge} judges it.`));
  }

  /** Shows the luck that led to a view's step, and the loss of the decision that is begun there. */
  mark(view) {
    const isFor = (seat) => view.seat === null || seat === view.seat;
    const draws = this.#found?.draws.filter(({ step }) => step === view.step) ?? [];
    const choices = this.#found?.decisions.filter(({ step, seat }) => step === view.step && isFor(seat)) ?? [];
    fill(this.ofStep,
      choices.filter(({ loss }) => loss >= LEAST_TOLD).map(({ loss, better }) => element("p", {},
        element("strong", {}, `This cost ${points(loss)}. Better: `), capitalised(better))),
      draws.map(({ luck }) => {
        const seat = view.seat ?? luck.indexOf(luck.reduce((one, other) => Math.max(one, other)));
        const change = `${points(luck[seat])} ${luck[seat] > 0 ? "for" : "against"} ${view.players[seat].name}`;
        return Math.abs(luck[seat]) >= LEAST_TOLD && element("p", {}, `The luck that led here: ${change}.`);
      }));
  }
}
