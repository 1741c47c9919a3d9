// Who is at the screen, when people who share it have secrets. No view is drawn for anyone else.

import { element, fill } from "./dom.js";
import { setHeading } from "./frame.js";
import { seatBadge } from "./players.js";

let sitter = null; // {id, seat} of the person who last said that they alone are looking

/** The seat of the person at the screen, if one has sat down at this table. */
export function seatAtScreen(id) {
  return sitter?.id === id ? sitter.seat : null;
}

/** Forgets who is at the screen, and says whether anyone was. */
export function leaveScreen() {
  const wasTaken = sitter !== null;
  sitter = null;
  return wasTaken;
}

/** Whether a view may be drawn. While nothing is secret, everyone may be looking. */
export function mayShow(view) {
  if (!view.has_secrets) leaveScreen();
  return !view.has_secrets || seatAtScreen(view.id) === view.seat;
}

/** Shows a curtain, and settles when this seat's person says that they are there. */
export function handOver(root, view, seat) {
  leaveScreen();
  const { name } = view.players[seat];
  const ready = element("button", { class: "primary", "data-once": true }, `I am ${name}`);
  setHeading(view.title);
  fill(root, element("section", { class: "sheet curtain" },
    seatBadge(view, seat),
    element("h2", {}, `Over to ${name}`),
    element("p", { class: "muted" }, "This game has secrets, so the others should look away."),
    ready));
  ready.focus();
  return new Promise((resolve) => ready.addEventListener("click", () => {
    sitter = { id: view.id, seat };
    ready.disabled = true;
    resolve();
  }));
}
