// The games of a tournament or of a folder of replays, to pick one to watch.

import * as api from "./api.js";
import { element, fill, labelled, select } from "./dom.js";
import { setHeading } from "./frame.js";
import { row, unreadableList } from "./lobby.js";
import { counted, holder, winners } from "./words.js";

export async function collectionScreen({ root, id, query, signal }) {
  const loser = query.get("loser") || null;
  const readPage = (start) => api.get(["collections", id], { start, loser });
  const [first, collections, known, unreadable] =
    await Promise.all([readPage(0), ...["collections", "games", "unreadable"].map((route) => api.get([route]))]);
  const titles = new Map(known.map(({ name, title }) => [name, title]));
  if (signal.aborted) return;
  const collection = collections.find((each) => each.id === id);
  if (!collection) throw new api.ApiError({ code: "not_found", detail: "These games can no longer be read." });
  const [count, list, more] = [element("h2", {}), element("ul", { class: "rows" }), element("div", {})];
  const add = ({ games, next }) => {
    list.append(...games.map((game) => recordingRow(game, titles.get(game.game), loser)));
    const onclick = async ({ target }) => {
      target.disabled = true;
      add(await readPage(next).finally(() => (target.disabled = false)));
    };
    const lost = `${loser} lost ${next === null ? "" : "at least "}${list.children.length.toLocaleString("en")} of `;
    count.textContent = (loser ? lost : "") + counted(collection.games, "game");
    fill(more, next !== null && element("button", { onclick }, "More games"));
  };
  add(first);
  setHeading(collection.name);
  fill(root, element("section", { class: "sheet" },
    element("div", { class: "row spread" }, count, collection.agents.length > 0 && loserFilter(collection, loser)),
    unreadableList(unreadable.filter((each) => each.collection === id)),
    list,
    more));
}

function loserFilter({ id, agents }, loser) {
  const onchange = ({ target }) => {
    location.hash = api.screen("collection", id, { loser: target.value || null });
  };
  const listed = loser === null || agents.includes(loser) ? agents : [...agents, loser]; // an address may outlive one
  const pairs = [["", "every game"], ...listed.map((agent) => [agent, `games that ${agent} lost`])];
  return labelled("Show", select({ onchange }, pairs, loser ?? ""));
}

function recordingRow({ id, name, players, steps, result }, title, loser) {
  const leaders = winners(result ?? []);
  const mark = leaders.length > 1 ? "drew" : "won";
  const seats = players.map((agent, seat) => holder(agent) + (leaders.includes(seat) ? ` (${mark})` : ""));
  const seat = players.includes(loser) ? players.indexOf(loser) : null;
  const href = api.screen("watch", id, { seat });
  const detail = [seats.join(" v "), counted(steps, "step")].filter(Boolean);
  return row(href, `${name} · ${title}`, detail.join(" · "), "Watch");
}
