// What surrounds every screen: the heading, its links, and the notice that says what went wrong.

import { ApiError } from "./api.js";
import { element, fill } from "./dom.js";
import { capitalised } from "./words.js";

export function setHeading(title, ...links) {
  document.title = title ? `${title} · Freaks` : "Freaks";
  document.getElementById("heading").textContent = title;
  fill(document.getElementById("links"), links);
}

/** Shows a message until it is dismissed. With `retry`, its button calls that. */
export function notify(message, retry) {
  const dismiss = () => {
    clearNotice();
    return retry?.();
  };
  fill(document.getElementById("notice"),
    element("p", {}, capitalised(message)),
    element("button", { onclick: dismiss }, retry ? "Try again" : "Dismiss"));
}

export function clearNotice() {
  fill(document.getElementById("notice"));
}

/** Shows a refusal by the server, and says whether it was one. Anything else is a fault of this page. */
export function report(error) {
  if (error instanceof ApiError) notify(error.message);
  return error instanceof ApiError;
}
