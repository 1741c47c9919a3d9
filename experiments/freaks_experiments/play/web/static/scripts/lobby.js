// The first screen: the games to start, those under way, and what there is to watch.

import * as api from "./api.js";
import { element, fill, openDialog } from "./dom.js";
import { setHeading } from "./frame.js";
import { counted, lineUp } from "./words.js";

const LISTED_AT_FIRST = 6;

export async function lobbyScreen(screen) {
  const games = await api.get(["games"]);
  if (screen.signal.aborted) return;
  setHeading("");
  const shelves = element("div", { class: "shelves" });
  fill(screen.root, element("div", { class: "lobby" },
    element("h2", { class: "welcome" }, "Pick your monsters"),
    element("p", { class: "muted" }, "Play against agents or friends at this screen, or watch agents play each other."),
    element("ul", { class: "games" }, games.map(gameCard)),
    shelves));
  // Saves that are new to the server take a while to list, and starting a game need not wait for that.
  const [tables, collections] = await Promise.all(["tables", "collections"].map((route) => api.get([route])));
  const unreadable = await api.get(["unreadable"]);
  const isListed = (collection) => collections.some(({ id }) => id === collection);
  const isUnderWay = (table) => ["person", "agent"].includes(table.status);
  const underWay = tables.filter(isUnderWay).map((table) => tableRow(table, "Carry on", closeButton(table, screen)));
  const finished = tables.filter((table) => !isUnderWay(table))
    .map((table) => tableRow(table, table.status === "over" ? "Watch" : "Watch only"));
  fill(shelves,
    element("section", {},
      element("h2", {}, "Under way"),
      underWay.length ? rows(underWay) : element("p", { class: "muted" }, "A game is saved here after every move."),
      unreadableList(unreadable.filter(({ collection }) => collection === null))),
    element("section", {},
      element("h2", {}, "To watch"),
      rows([...collections.map(collectionRow), ...finished]),
      unreadableList(unreadable.filter(({ collection }) => collection && !isListed(collection))),
      replayPicker(screen.root)));
}

/** Such as "2 to 6 players" or "2 or 4 players". */
function playerCounts(counts) {
  const isRange = counts.length > 2 && counts.at(-1) - counts[0] === counts.length - 1;
  return `${isRange ? `${counts[0]} to ${counts.at(-1)}` : counts.join(" or ")} players`;
}

function gameCard(game) {
  return element("li", {}, element("a", { class: "game", href: api.screen("new", game.name) },
    element("img", { src: api.address(["games", game.name, "picture"]), alt: "" }),
    element("h3", {}, game.title),
    element("p", { class: "muted" }, playerCounts(game.player_counts))));
}

function rows(items) {
  const rest = items.slice(LISTED_AT_FIRST);
  return [
    element("ul", { class: "rows" }, items.slice(0, LISTED_AT_FIRST)),
    rest.length > 0 && element("details", {},
      element("summary", {}, `${rest.length} more`), element("ul", { class: "rows" }, rest)),
  ];
}

/** Says what a list leaves out, and why. */
export function unreadableList(faults) {
  return faults.length > 0 && element("details", { class: "unreadable", open: faults.length <= LISTED_AT_FIRST },
    element("summary", {}, `${faults.length.toLocaleString("en")} cannot be read`),
    element("ul", {}, faults.map(({ detail }) => element("li", { class: "problem" }, detail))));
}

/** One line of a list: a link with a name, a line of detail and a verb, and perhaps a button after it. */
export function row(href, name, detail, verb, button) {
  return element("li", {},
    element("a", { href },
      element("span", {}, element("strong", {}, name), element("small", {}, detail)),
      element("span", { class: "verb" }, verb)),
    button);
}

function tableRow(table, verb, button) {
  const when = new Date(1000 * table.saved_at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const detail = [lineUp(table.players), counted(table.steps, "step"), when, `${table.id}.json`].filter(Boolean);
  const href = api.screen(button ? "table" : "watch", table.id);
  return row(href, table.title, detail.join(" · "), verb, button);
}

function collectionRow({ id, name, kind, games }) {
  return row(api.screen("collection", id), name, `${kind} · ${counted(games, "game")}`, "Browse");
}

function closeButton(table, screen) {
  const close = async ({ target }) => {
    target.disabled = true;
    try {
      await api.remove(["tables", table.id]);
    } finally {
      await lobbyScreen(screen);
    }
  };
  const ask = () => openDialog(screen.root, `Give up this game of ${table.title}?`, [
    element("p", {}, `It leaves this list, and ${table.id}.json moves to the folder "closed" among the saved games.`),
    element("button", { class: "primary", "data-once": true, onclick: close }, "Give it up"),
  ]);
  return element("button",
    { class: "quiet", "aria-label": `Give up ${table.title}`, "data-once": true, onclick: ask }, "✕");
}

/** Makes a saved game of a replay that was opened from a file, and goes to it. */
export function resumeButton({ id }) {
  const onclick = async ({ target }) => {
    target.disabled = true;
    const view = await api.post(["tables", id, "resume"], {}, { layout: "none" })
      .finally(() => (target.disabled = false));
    if (target.isConnected) location.hash = api.screen("table", view.id);
  };
  return element("button", { class: "primary", "data-once": true, onclick }, "Carry on");
}

/** Opens a replay file to watch. If its game could go on, it asks first, since watching shows every secret. */
export function replayPicker(root) {
  const onchange = async ({ target }) => {
    const [file] = target.files;
    target.value = ""; // so that the same file, once mended, can be picked again
    const view = await api.post(["replays"], file, { layout: "none" });
    if (!root.isConnected) return; // the person has gone on to something else
    const href = api.screen("watch", view.id);
    if (!view.can_resume) return location.assign(href);
    openDialog(root, `This game of ${view.title} is unfinished`, [
      element("p", {}, "Carrying on puts a copy among the saved games. Watching shows every secret."),
      element("p", { class: "row" }, resumeButton(view), element("a", { class: "button", href }, "Watch")),
    ]);
  };
  return element("label", { class: "button file" },
    "Open a replay file…", element("input", { type: "file", accept: ".json", class: "unseen", onchange }));
}
