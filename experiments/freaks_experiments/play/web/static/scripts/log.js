// The log of what the viewer has seen happen.

import * as api from "./api.js";
import { element, fill } from "./dom.js";
import { paceControl } from "./preferences.js";
import { counted } from "./words.js";

export class Log {
  #list = element("ol", { class: "log", tabindex: 0, "aria-label": "What has happened" });
  node = element("section", { class: "panel log-panel" },
    element("header", {}, element("h2", {}, "Log"), paceControl()), this.#list);

  constructor() {
    new ResizeObserver(() => this.#showLatest()).observe(this.#list);
  }

  /** Lines after the step `since` are marked as new. */
  show(view, since) {
    const earlier = async () => {
      const { id, seat, step } = view;
      const whole = await api.get(["tables", id], { seat, step, log_from: 0, layout: "none", you: "alone" });
      if (!more.isConnected) return;
      const below = this.#list.scrollHeight - this.#list.scrollTop;
      more.replaceWith(...lines(view, whole.log.slice(0, view.log_omitted), since));
      this.#list.scrollTop = this.#list.scrollHeight - below;
    };
    const more = element("li", {},
      element("button", { onclick: earlier }, `Show ${counted(view.log_omitted, "earlier line")}`));
    fill(this.#list, view.log_omitted > 0 && more, lines(view, view.log, since));
    this.#showLatest();
  }

  #showLatest() {
    this.#list.scrollTop = this.#list.scrollHeight;
  }
}

function lines({ players }, log, since) {
  return log.map(({ step, seat, text, is_event }) => {
    const css = { "--seat": players[seat]?.colour ?? "transparent" };
    return element("li", { class: step > since && "new", css }, is_event ? text : element("strong", {}, text));
  });
}
