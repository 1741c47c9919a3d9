// The log of what the viewer has seen happen.

import { element, fill } from "./dom.js";

export class Log {
  #list = element("ol", { class: "log", tabindex: 0, "aria-label": "What has happened" });
  node = element("section", { class: "panel log-panel" }, element("h2", {}, "Log"), this.#list);

  /** Lines after the step `since` are marked as new. */
  show(view, since) {
    fill(this.#list, view.log.map(({ step, seat, text }) =>
      element("li", { class: step > since && "new", css: { "--seat": view.players[seat]?.colour ?? "transparent" } }, text)));
    this.#list.scrollTop = this.#list.scrollHeight;
  }
}
