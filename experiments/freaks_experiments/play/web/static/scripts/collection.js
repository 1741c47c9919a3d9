// The games of a tournament or of a folder of replays, to pick one to watch.

import * as api from "./api.js";
import { element, fill, labelled, select } from "./dom.js";
import { setHeading } from "./frame.js";
import { row } from "./lobby.js";
import { counted, holder } from "./words.js";

export async function collectionScreen({ root, id, query, signal }) {
  const loser = query.get("loser") || null;
  const readPage = (start) => api.get(["collections", id], { start, loser });
  const [first, collections, known] = await Promise.all([readPage(0), api.get(["collections"]), api.get(["games"])]);
  const titles = new Map(known.map(({ name, title }) => [name, title]));
  if (signal.aborted) return;
  const collection = collections.find((each) => each.id === id);
  const list = element("ul", { class: "rows" });
  const more = element("div", {});
  const add = ({ games, next }) => {
    list.append(...games.map((game) => recordingRow(game, titles.get(game.game), loser)));
    const onclick = async () => {
      fill(more);
      add(await readPage(next));
    };
    fill(more, next !== null && element("button", { onclick }, "More games"));
  };
  add(first);
  setHeading(collection.name);
  fill(root, element("section", { class: "sheet" },
    element("div", { class: "row spread" },
      element("h2", {}, counted(collection.games, "game")),
      collection.agents.length > 0 && loserFilter(collection, loser)),
    first.games.length ? list : element("p", { class: "muted" }, "There is no such game here."),
    more));
}

function loserFilter({ id, agents }, loser) {
  const onchange = ({ target }) => {
    location.hash = api.withQuery(`#/collection/${encodeURIComponent(id)}`, { loser: target.value || null });
  };
  const pairs = [["", "every game"], ...agents.map((agent) => [agent, `games that ${agent} lost`])];
  return labelled("Show", select({ onchange }, pairs, loser ?? ""));
}

function recordingRow({ id, name, players, steps, result }, title, loser) {
  const seats = players.map((agent, seat) =>
    result && result[seat] === Math.max(...result) ? `${holder(agent)} (won)` : holder(agent));
  const seat = players.includes(loser) ? players.indexOf(loser) : null;
  const href = api.withQuery(`#/watch/${encodeURIComponent(id)}`, { seat });
  return row(href, `${name} · ${title}`, [seats.join(" v "), counted(steps, "step")].filter(Boolean).join(" · "), "Watch");
}
