// Entering a roll or a card from a real table: a button for each outcome, and a search unless they are a die's.

import { element, fill } from "./dom.js";
import { capitalised } from "./words.js";

const MOST_SHOWN = 64;
const [LONGEST_TILE, LONGEST_IN_COLUMNS] = [3, 20];
const FILLERS = ["the", "of"];

/** Returns the controls for the draw that a view asks for. `onPick(choice)` plays an outcome. */
export function outcomeControls(view, onPick) {
  const outcomes = view.choices.slice(0, -1);
  const isSeen = !view.draw.is_secret || view.draw.seat === view.seat;
  const button = (choice, kind) => element("button",
    { class: kind, "data-action": choice.action, "data-once": true, onclick: () => onPick(choice) },
    capitalised(choice.label));
  const longest = Math.max(...outcomes.map(({ label }) => label.length));
  const shape = longest <= LONGEST_TILE ? "tiles" : longest <= LONGEST_IN_COLUMNS ? "" : "lines";
  const list = element("div", { class: `outcomes ${shape}` });
  const show = (found) => fill(list,
    found.slice(0, MOST_SHOWN).map((choice) => button(choice, "outcome")),
    found.length > MOST_SHOWN && element("small", {}, `and ${found.length - MOST_SHOWN} more`),
    found.length === 0 && element("small", {}, "Nothing is called that."));
  const search = outcomes.some(({ label }) => !/^\d$/.test(label)) && element("input", {
    type: "text", class: "search", "aria-label": "Find the outcome", placeholder: "Type the start of its words",
    autocomplete: "off", autocapitalize: "off", spellcheck: "false",
    oninput: () => show(fitting(search.value, outcomes)),
    onkeydown: ({ key, repeat }) => {
      const found = fitting(search.value, outcomes);
      const whole = found.filter(({ label }) => isWhole(search.value, label));
      const [only, other] = whole.length ? whole : found;
      if (key === "Enter" && !repeat && only && !other) onPick(only);
    },
  });
  show(outcomes);
  if (isSeen) return [search, list, button(view.choices.at(-1), "quiet")];
  return [
    button(view.choices.at(-1), "primary"),
    element("details", {}, element("summary", {}, "No player may see it, but an onlooker can enter it"), search, list),
  ];
}

/** For `bindKeys`: a letter or a digit goes to the search. Where there is none, a digit enters its outcome. */
export function outcomeKey(root, key) {
  const search = root.querySelector(".draw > .search, [open] > .search");
  if (search && /^[\p{L}\d]$/u.test(key)) {
    return () => {
      search.value += key;
      search.focus();
      search.dispatchEvent(new Event("input"));
    };
  }
  const button = /^\d$/.test(key)
    && [...root.querySelectorAll(".outcome")].find(({ textContent }) => textContent === key);
  return button ? () => button.click() : undefined;
}

/** The outcomes with words that begin as typed, in that order. A number must be whole. */
function fitting(text, outcomes) {
  const typed = wordsOf(text);
  const begins = (word, part) => (/\d/.test(part) ? word === part : word.startsWith(part));
  return outcomes.filter(({ label }) =>
    wordsOf(label).reduce((met, word) => met + (met < typed.length && begins(word, typed[met])), 0) === typed.length);
}

function isWhole(text, label) {
  return String(wordsOf(text)) === String(wordsOf(label.split(" (")[0]));
}

function wordsOf(text) {
  const words = text.toLowerCase().match(/\d+|\p{L}+/gu) ?? [];
  const telling = words.filter((word) => !FILLERS.includes(word));
  return telling.length ? telling : words;
}
