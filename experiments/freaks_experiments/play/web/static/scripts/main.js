// Shows the screen that the address names. A screen's whole state is in its address, so a reload returns to it.

import { ApiError } from "./api.js";
import { collectionScreen } from "./collection.js";
import { element, fill } from "./dom.js";
import { clearNotice, report, setHeading } from "./frame.js";
import { leaveScreen, seatAtScreen } from "./handover.js";
import { lobbyScreen, replayPicker } from "./lobby.js";
import { ignoreRepeatedPresses } from "./presses.js";
import { setupScreen } from "./setup.js";
import { tableScreen } from "./table.js";
import { watchScreen } from "./watch.js";
import { capitalised } from "./words.js";

// Each is given {root, id, query, signal, reopen}: where to draw, what the address says, a signal that it has been
// left, and a function that drops all that it shows and opens it anew.
const SCREENS = { new: setupScreen, table: tableScreen, watch: watchScreen, collection: collectionScreen };

let leaving = new AbortController();

/** Ends the screen on show, with its keys, timers and links, and puts this in its place. */
function replaceScreen(...content) {
  leaving.abort();
  leaving = new AbortController();
  fill(document.getElementById("screen"), content);
  fill(document.getElementById("links"));
  clearNotice();
}

async function showScreen() {
  const [path, query] = location.hash.slice(2).split("?");
  const [name, id = ""] = path.split("/");
  const root = element("div", {}, element("p", { class: "loading" }, "Setting the table…",
    element("small", {}, "A game is compiled the first time that it is used, which can take a minute.")));
  replaceScreen(root);
  const { signal } = leaving;
  scrollTo(0, 0);
  const screen = id && Object.hasOwn(SCREENS, name) ? SCREENS[name] : lobbyScreen;
  try {
    if (screen !== watchScreen || seatAtScreen(decodeURIComponent(id)) === null) leaveScreen();
    await screen({ root, id: decodeURIComponent(id), query: new URLSearchParams(query), signal, reopen: showScreen });
  } catch (error) {
    if (signal.aborted) return;
    setHeading("");
    fill(root, element("section", { class: "sheet" },
      element("h2", {}, "This could not be opened"),
      element("p", {}, error instanceof ApiError ? capitalised(error.message) : "There is nothing at this address."),
      element("p", { class: "row wrapping" },
        element("a", { class: "button primary", href: "#/" }, "All games"),
        screen === watchScreen && replayPicker(root),
        element("button", { onclick: showScreen }, "Try again"))));
    if (!(error instanceof ApiError || error instanceof URIError)) throw error;
  }
}

// A handler that fails, as when the server has stopped, needs no code of its own to say so.
addEventListener("unhandledrejection", (event) => {
  if (report(event.reason)) event.preventDefault();
});
addEventListener("hashchange", showScreen);
// Whoever comes back to a tab, or to a page that the browser kept, may not be the person who left it.
document.addEventListener("visibilitychange", () => {
  if (document.hidden && leaveScreen()) replaceScreen();
  else if (!document.hidden && !document.getElementById("screen").firstChild) showScreen();
});
ignoreRepeatedPresses();
showScreen();
