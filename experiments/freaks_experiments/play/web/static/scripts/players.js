// The list of players, with each one's chances or result.

import { element, fill } from "./dom.js";
import { recall, remember } from "./preferences.js";
import { holder, nameOf, percent } from "./words.js";

/** A seat's colour with its number, as on its tokens in the picture. */
export function seatBadge(view, seat) {
  return element("span", { class: "badge", css: { "--seat": view.players[seat].colour } }, String(seat));
}

/** A bar that is `share` full. */
export function bar(share, colour) {
  return element("span", { class: "bar", css: { "--share": share, "--seat": colour ?? "var(--muted)" } });
}

function whatTheBarsShow({ result, judge }, shares) {
  if (result) return "Shares of the win";
  if (!judge) return "No network fits this game to judge the chances";
  return shares ? `Chances of winning, as ${judge} sees them` : "";
}

export class Players {
  #list = element("ol", { class: "players" });
  #source = element("small", {});
  #toggle = element("label", { class: "labelled" },
    element("input", {
      type: "checkbox",
      checked: recall("chances", true),
      onchange: ({ target }) => {
        remember("chances", target.checked);
        this.show(this.view);
      },
    }),
    "Chances");
  node = element("section", { class: "panel players-panel" },
    element("header", {}, element("h2", {}, "Players"), this.#toggle), this.#list, this.#source);

  show(view) {
    this.view = view;
    const shares = view.result ?? (recall("chances", true) ? view.chances : null);
    this.#toggle.hidden = !view.chances || view.result !== null;
    this.#source.textContent = whatTheBarsShow(view, shares);
    fill(this.#list, view.players.map((player, seat) => {
      const states = [holder(player.agent), player.is_out && "out"].filter(Boolean);
      const attributes = { class: player.is_out && "out", "aria-current": seat === view.decider && "true" };
      return element("li", attributes,
        seatBadge(view, seat),
        element("span", { class: "who" },
          element("strong", {}, nameOf(view, seat)), " ",
          element("small", {}, states.join(", "))),
        shares && [bar(shares[seat], player.colour), element("span", { class: "figure" }, percent(shares[seat]))]);
    }));
  }
}
