// The log of what the viewer has seen happen.

import { element, fill } from "./dom.js";
import { paceControl } from "./preferences.js";

export class Log {
  #list = element("ol", { class: "log", tabindex: 0, "aria-label": "What has happened" });
  node = element("section", { class: "panel log-panel" },
    element("header", {}, element("h2", {}, "Log"), paceControl()), this.#list);

  constructor() {
    new ResizeObserver(() => this.#showLatest()).observe(this.#list);
  }

  /** Lines after the step `since` are marked as new. */
  show(view, since) {
    fill(this.#list, view.log.map(({ step, seat, text }) => {
      const css = { "--seat": view.players[seat]?.colour ?? "transparent" };
      return element("li", { class: step > since && "new", css }, text);
    }));
    this.#showLatest();
  }

  #showLatest() {
    this.#list.scrollTop = this.#list.scrollHeight;
  }
}
