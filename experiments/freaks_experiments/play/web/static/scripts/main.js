// Shows the screen that the address names. A screen's whole state is in its address, so a reload returns to it.

import { collectionScreen } from "./collection.js";
import { element, fill } from "./dom.js";
import { clearNotice, report, setHeading } from "./frame.js";
import { lobbyScreen } from "./lobby.js";
import { ignoreRepeatedPresses } from "./presses.js";
import { setupScreen } from "./setup.js";
import { tableScreen } from "./table.js";
import { watchScreen } from "./watch.js";

// Each is given {root, id, query, signal}: where to draw, what the address says, and a signal that it has been left.
const SCREENS = { new: setupScreen, table: tableScreen, watch: watchScreen, collection: collectionScreen };

let leaving = new AbortController();

async function showScreen() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const [path, query] = location.hash.slice(2).split("?");
  const [name, id = ""] = path.split("/");
  const root = element("div", {}, element("p", { class: "loading" }, "Setting the table…",
    element("small", {}, "A game is compiled the first time that it is used, which can take a minute.")));
  fill(document.getElementById("screen"), root);
  clearNotice();
  scrollTo(0, 0);
  try {
    const screen = Object.hasOwn(SCREENS, name) ? SCREENS[name] : lobbyScreen;
    await screen({ root, id: decodeURIComponent(id), query: new URLSearchParams(query), signal });
  } catch (error) {
    if (signal.aborted) return;
    setHeading("");
    fill(root, element("section", { class: "sheet" },
      element("h2", {}, "This could not be opened"),
      element("p", {}, error.message),
      element("p", { class: "row" },
        element("button", { onclick: showScreen }, "Try again"),
        element("a", { class: "button", href: "#/" }, "All games"))));
  }
}

// A handler that fails, as when the server has stopped, needs no code of its own to say so.
addEventListener("unhandledrejection", (event) => {
  if (report(event.reason)) event.preventDefault();
});
addEventListener("hashchange", showScreen);
ignoreRepeatedPresses();
showScreen();
