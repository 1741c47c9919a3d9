// The choice in the position being watched: what a network would do, as a list and as tags, and a model's reasons.

import { element, fill, shape } from "./dom.js";
import { bar } from "./players.js";
import { capitalised, percent } from "./words.js";

const LEAST_TAGGED = 0.05;

export class Likeliest {
  node = element("section", { class: "panel likeliest-panel" });

  /** `review` is a node that says what the choice cost. */
  constructor(picture, review) {
    Object.assign(this, { picture, review });
  }

  show(view) {
    const targets = this.picture.targets();
    const mark = (name, action) => {
      for (const { node, actions } of targets) node.classList.toggle(name, actions.includes(action));
    };
    mark("played", view.played);
    for (const target of targets) this.#tag(target, view.likeliest);
    const rows = view.likeliest.map(({ action, label, probability }) => element("li",
      { onpointerenter: () => mark("pointed", action), onpointerleave: () => mark("pointed", null) },
      element("span", { class: "who" }, capitalised(label), action === view.played && element("em", {}, "✓ played")),
      bar(probability),
      element("span", { class: "figure" }, percent(probability))));
    fill(this.node,
      element("h2", {}, view.judge ? `Likeliest choices, by ${view.judge}` : "The choice"),
      rows.length ? element("ol", { class: "likeliest" }, rows) : element("p", { class: "muted" }, whyNone(view)),
      this.review,
      view.reasoning && [
        element("h2", {}, `What ${view.players[view.decider].agent} wrote`),
        element("p", { class: "reasoning", tabindex: 0 }, view.reasoning),
      ]);
  }

  #tag({ node, actions }, likeliest) {
    const share = likeliest.filter(({ action }) => actions.includes(action))
      .reduce((sum, { probability }) => sum + probability, 0);
    if (share < LEAST_TAGGED) return;
    const { x, y, width } = node.getBBox();
    node.classList.add("likely");
    this.picture.svg.append(shape("g", { class: "tag", transform: `translate(${x + width / 2} ${Math.max(y, 9)})` },
      shape("rect", { x: -21, y: -9, width: 42, height: 18, rx: 9 }),
      shape("text", {}, percent(share))));
  }
}

function whyNone(view) {
  if (view.decider === null) return "The game is over.";
  if (view.draw) return view.played_label === null ? "A draw is due here." : `Drawn: ${view.played_label}.`;
  if (view.played_label !== null) return `Played: ${view.played_label}.`;
  if (view.seat !== null && view.seat !== view.decider) {
    return `${view.players[view.decider].name} decides here. Their view shows what they weighed.`;
  }
  return "Nothing has been played here yet.";
}
