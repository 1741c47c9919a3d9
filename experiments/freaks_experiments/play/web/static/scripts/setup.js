// The screen that starts a game: how many play, who takes each seat, and the options.

import * as api from "./api.js";
import { element, fill, select } from "./dom.js";
import { setHeading } from "./frame.js";
import { optionFields } from "./options.js";
import { recall, remember } from "./preferences.js";
import { capitalised } from "./words.js";

const KINDS = { level: "Levels", named: "Your agents", "built-in": "Other agents" };
const CHANCES = [["sampled", "The computer's"], ["explicit", "Real ones, which we enter"]];

export async function setupScreen({ root, id, signal }) {
  const game = (await api.get(["games"])).find(({ name }) => name === id);
  if (!game) throw new Error(`There is no game called "${id}".`);
  if (signal.aborted) return;
  const last = recall(`setup.${id}`, { players: ["human"], options: {} });
  const wanted = [...last.players]; // kept when a seat goes, or its agent stops fitting, in case it comes back
  const options = optionFields(game.options, last.options);
  const seats = element("div", { class: "seats" });
  const problem = element("p", { class: "problem", role: "alert" });
  const seed = element("input",
    { id: "seed", type: "number", min: 0, max: Number.MAX_SAFE_INTEGER, placeholder: "any" });
  const chance = select({ id: "chance" }, CHANCES, last.chance ?? "sampled");
  const start = element("button", { class: "primary", "data-once": true }, "Start the game");
  let count = game.player_counts.includes(wanted.length) ? wanted.length : game.player_counts[0];
  let agents = [];
  let seating;

  function drawSeats() {
    const fits = (name) => name === "human" || agents.some((agent) => agent.name === name);
    const usual = agents.find((agent) => agent.is_default)?.name;
    fill(seats, Array.from({ length: count }, (_, seat) =>
      seatField(seat, agents, fits(wanted[seat]) ? wanted[seat] : usual, (name) => (wanted[seat] = name))));
  }

  /** Which agents fit depends on the options, and asking also has those checked. */
  function reseat() {
    const mine = api.post(["agents"], { game: id, options: { ...options.read(), num_players: count } })
      .then((fitting) => [fitting, ""], (error) => [agents, capitalised(error.message)])
      .then(([fitting, message]) => {
        if (seating !== mine) return;
        const isSame = JSON.stringify(fitting) === JSON.stringify(agents) && seats.children.length === count;
        agents = fitting;
        problem.textContent = message;
        if (!isSame) drawSeats();
      });
    return (seating = mine);
  }

  async function onsubmit(event) {
    event.preventDefault();
    start.disabled = true;
    try {
      await seating;
      const players = [...seats.querySelectorAll("select")].map(({ value }) => value);
      const setup = { players, options: options.read(), chance: chance.value };
      const table = { game: id, ...setup, seed: seed.value === "" ? null : seed.valueAsNumber };
      const view = await api.post(["tables"], table, { layout: "none" });
      remember(`setup.${id}`, setup);
      if (!signal.aborted) location.hash = `#/table/${encodeURIComponent(view.id)}`;
    } catch (error) {
      problem.textContent = capitalised(error.message);
      start.disabled = false;
    }
  }

  const recount = (number) => {
    count = number;
    reseat();
  };
  await reseat();
  if (signal.aborted) return;
  setHeading(game.title);
  fill(root, element("div", { class: "setup" },
    element("form", { class: "sheet", onsubmit },
      element("h2", {}, "Who plays"),
      countField(game.player_counts, count, recount),
      seats,
      element("div", { class: "seat" }, element("label", { for: chance.id }, "Dice and cards"), chance),
      element("details", { open: Object.keys(last.options).length > 0, onchange: reseat },
        element("summary", {}, "Options"),
        options.fields,
        element("div", { class: "option" },
          element("label", { for: "seed" }, "Seed"), seed, element("small", {}, "Fixes the dice and the agents' play"))),
      problem,
      start),
    element("section", { class: "sheet rules" },
      element("h2", {}, "How to play"),
      game.rules.map((paragraph) => element("p", {}, paragraph)))));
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
