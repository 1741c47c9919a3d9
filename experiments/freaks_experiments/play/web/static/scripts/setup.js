// The screen that starts a game: how many play, who takes each seat, and the options.

import * as api from "./api.js";
import { element, fill, select } from "./dom.js";
import { setHeading } from "./frame.js";
import { optionFields } from "./options.js";
import { recall, remember } from "./preferences.js";

const KINDS = { level: "Levels", named: "Your agents", "built-in": "Other agents" };
const START = "Start the game";
const CHANCES = [["sampled", "The computer's"], ["explicit", "Real ones, which we enter"]];

export async function setupScreen({ root, id, signal }) {
  const game = (await api.get(["games"])).find(({ name }) => name === id);
  if (!game) throw new api.ApiError({ code: "not_found", detail: `There is no game called "${id}".` });
  if (signal.aborted) return;
  const last = recall(`setup.${id}`, { players: ["human"], options: {} });
  const wanted = [...last.players]; // kept when a seat goes, or its agent stops fitting, in case it comes back
  const options = optionFields(game, last.options);
  const seats = element("div", { class: "seats" });
  const problem = element("p", { class: "problem", role: "alert" });
  const seed = element("input", { id: "seed", type: "text", inputmode: "numeric", placeholder: "any" });
  const rules = element("div", { class: "paragraphs" });
  const chance = select({ id: "chance" }, CHANCES, last.chance ?? "sampled");
  const start = element("button", { class: "primary", "data-once": true }, START);
  const seated = () => [...seats.querySelectorAll("select")].map(({ value }) => value);
  let count = game.player_counts.includes(wanted.length) ? wanted.length : game.player_counts[0];
  let agents = [];
  let seating;
  let isEdited = false; // since the options were last sent to be checked

  /** Puts a refusal beside the field that it is about, or else over the button. With none, it takes the last away. */
  function complain({ input, sentence }) {
    for (const field of root.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
    problem.textContent = sentence;
    if (!sentence) return;
    if (!input) return start.before(problem);
    input.setAttribute("aria-invalid", "true");
    input.after(problem);
    folded.open = true;
  }

  function drawRules(paragraphs) {
    fill(rules, paragraphs.map((paragraph) => element("p", {}, paragraph)));
  }

  function drawSeats() {
    const fits = (name) => name === "human" || agents.some((agent) => agent.name === name);
    const usual = agents.find((agent) => agent.is_default)?.name;
    fill(seats, Array.from({ length: count }, (_, seat) =>
      seatField(seat, agents, fits(wanted[seat]) ? wanted[seat] : usual, (name) => (wanted[seat] = name))));
    for (const list of seats.querySelectorAll("select")) list.disabled = start.disabled;
  }

  /** The agents that fit and the rules depend on the options, and asking also has those checked. */
  function reseat() {
    const setup = { game: id, options: { ...options.read(), num_players: count } };
    isEdited = false;
    const mine = Promise.all([api.post(["agents"], setup), api.post(["rules"], setup)])
      .catch((error) => [agents, null, options.explain(error.message)])
      .then(([fitting, paragraphs, fault]) => {
        if (seating !== mine) return;
        const isSame = JSON.stringify(fitting) === JSON.stringify(agents) && seats.children.length === count;
        agents = fitting;
        if (!isEdited) complain(fault ?? seedFault() ?? { sentence: "" });
        if (paragraphs) drawRules(paragraphs);
        if (!isSame) drawSeats();
      });
    return (seating = mine);
  }

  function seedFault() {
    const isSound = /^\s*\d*\s*$/.test(seed.value) && Number.isSafeInteger(Number(seed.value));
    return isSound ? null : { input: seed, sentence: "The seed should be a whole number of up to 15 digits, or empty" };
  }

  function chanceFault() {
    const isSound = chance.value === "sampled" || seated().includes("human");
    return isSound ? null : { sentence: "Real dice and cards need a person at this screen to enter them" };
  }

  /** An option that was typed just before the press may have put another agent in a seat. */
  function seatFault(pressed) {
    const now = seated();
    const seat = now.findIndex((name, at) => name !== (pressed[at] ?? name));
    const change = `Player ${seat} is no longer ${pressed[seat]}, but ${now[seat]}`;
    return seat < 0 ? null : { sentence: `With these options ${change}. Start again if that suits you` };
  }

  /** Until the server answers, the form stays as it was at the press. */
  function setStarting(isStarting) {
    for (const field of form.elements) field.disabled = isStarting;
    start.textContent = isStarting ? "Starting…" : START;
  }

  async function onsubmit(event) {
    event.preventDefault();
    const pressed = seated();
    setStarting(true);
    await seating;
    const fault = seedFault() ?? seatFault(pressed) ?? chanceFault()
      ?? await begin().catch((error) => options.explain(error.message));
    if (!fault) return;
    complain(fault);
    setStarting(false);
    (fault.input ?? start).focus({ preventScroll: true });
    problem.scrollIntoView({ block: "center" });
  }

  async function begin() {
    const setup = { players: seated(), options: options.read(), chance: chance.value };
    const table = { game: id, ...setup, seed: seed.value.trim() ? Number(seed.value) : null };
    const view = await api.post(["tables"], table, { layout: "none" });
    remember(`setup.${id}`, setup);
    if (!signal.aborted) location.hash = api.screen("table", view.id);
  }

  const onchange = async () => {
    await reseat();
    if (problem.textContent) problem.scrollIntoView({ block: "nearest" });
  };
  const oninput = () => {
    isEdited = true;
    complain({ sentence: "" }); // it was about what the field held before
  };
  const folded = element("details", { open: Object.keys(last.options).length > 0, onchange, oninput },
    element("summary", {}, "Options"),
    options.fields,
    element("div", { class: "option" },
      element("label", { for: "seed" }, "Seed"), seed, element("small", {}, "Fixes the dice and the agents' play")));
  const form = element("form", { class: "sheet", onsubmit },
    element("h2", {}, "Who plays"),
    countField(game.player_counts, count, (number) => {
      count = number;
      return onchange();
    }),
    seats,
    element("div", { class: "seat" }, element("label", { for: chance.id }, "Dice and cards"), chance),
    folded,
    start);
  drawRules(game.rules);
  await reseat();
  if (signal.aborted) return;
  setHeading(game.title);
  fill(root, element("div", { class: "setup" },
    form, element("section", { class: "sheet rules" }, element("h2", {}, "How to play"), rules)));
}

function countField(counts, chosen, onPick) {
  return element("div", { class: "counts", role: "radiogroup", "aria-label": "Number of players" },
    element("span", {}, "Players"),
    counts.map((count) => element("label", {},
      element("input", {
        type: "radio", name: "count", class: "unseen", checked: count === chosen, onchange: () => onPick(count),
      }),
      String(count))));
}

function seatField(seat, agents, chosen, onPick) {
  const onchange = ({ target }) => onPick(target.value);
  const list = select({ id: `seat-${seat}`, onchange }, [["human", "A person at this screen"]], chosen);
  for (const [kind, label] of Object.entries(KINDS)) {
    const names = agents.filter((agent) => agent.kind === kind).map(({ name }) => name);
    const items = names.map((name) => element("option", { value: name, selected: name === chosen }, name));
    if (items.length) list.append(element("optgroup", { label }, items));
  }
  return element("div", { class: "seat" }, element("label", { for: list.id }, `Player ${seat}`), list);
}
