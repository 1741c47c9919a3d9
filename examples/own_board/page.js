// Draws the game, and gets each choice: from a click for seat 0, and from an agent on the server for seat 1.

import { Game } from "./game.js";

const query = new URLSearchParams(location.search);
const server = query.get("server") ?? "http://127.0.0.1:8765";
const agent = query.get("agent") ?? "medium";
const [prompt, buttons, log] = ["prompt", "choices", "log"].map((id) => document.getElementById(id));

/** All that the page needs of the server. One that is not on loopback also wants `authorization: Bearer TOKEN`. */
async function agentsAction(position) {
  const response = await fetch(`${server}/api/v1/move`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ agent, position, seed: Math.floor(Math.random() * 2 ** 32) }),
  }).catch(() => {
    throw new Error(`No answer from ${server}. Start it with: freaks serve --allow-origin ${location.origin}`);
  });
  const move = await response.json();
  if (!response.ok) throw new Error(move.detail);
  return move.action;
}

function personsAction(choices) {
  return new Promise((resolve) => buttons.replaceChildren(...choices.map(({ action, label }) =>
    element("button", { textContent: label, onclick: () => resolve(action) }))));
}

async function ask(task, choices) {
  const who = ["You", "The agent"][game.seat];
  show(`${who}: ${task}`);
  let { action } = choices[0];
  if (choices.length > 1) action = await (game.seat === 0 ? personsAction(choices) : agentsAction(game.position()));
  const { label } = choices.find((choice) => choice.action === action);
  log.prepend(element("li", { textContent: `${who}, to ${task}: ${label}` }));
  return action;
}

function show(text) {
  prompt.textContent = text;
  buttons.replaceChildren();
  const card = (name) => element("div", { className: "card", textContent: name, style: `--colour: ${colourOf(name)}` });
  const cells = (column, at) => [element("small", { textContent: at + 1 }), ...column.map(card)];
  const sides = document.querySelectorAll(".columns");
  game.players.forEach((columns, seat) => sides[1 - seat].replaceChildren(...columns.flatMap(cells)));
}

function colourOf(card) {
  return { middle: "gray", bird: "gold", diaper: "gold" }[card] ?? card?.split(" ")[0];
}

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

const game = new Game(ask);
game.play().then(
  (winner) => show(["You win!", "The agent wins!"][winner]),
  (error) => show(`Stopped. ${error.message}`));
