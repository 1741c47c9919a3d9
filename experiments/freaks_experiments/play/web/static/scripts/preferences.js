// What this browser remembers between visits. Games themselves are kept by the server.

import { labelled, select } from "./dom.js";

const PACES = { slow: 1500, steady: 750, brisk: 250, instant: 0 }; // milliseconds for a step with one line in the log
const MOST_LINES_WAITED_FOR = 5;

export function recall(name, fallback) {
  return JSON.parse(localStorage.getItem(`freaks.${name}`)) ?? fallback;
}

export function remember(name, value) {
  localStorage.setItem(`freaks.${name}`, JSON.stringify(value));
}

/** How many milliseconds to leave a view on show: longer when more has just happened, and 0 at the instant pace. */
export function timeToRead(view) {
  const lines = view.log.filter((line) => line.step === view.step).length;
  return (PACES[recall("pace", "steady")] * (1 + Math.min(lines, MOST_LINES_WAITED_FOR))) / 2;
}

export function paceControl() {
  const onchange = (event) => remember("pace", event.target.value);
  const paces = Object.keys(PACES).map((name) => [name, name]);
  return labelled("Pace", select({ onchange }, paces, recall("pace", "steady")));
}
