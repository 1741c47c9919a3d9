// The panel in which a choice of many parts, such as a trade, is put together and then sent whole.

import { element, fill, labelled, openDialog, select } from "./dom.js";
import { capitalised } from "./words.js";

/** `send(actions)` plays it. If that is refused, the panel stays open and gives the cause. */
export function openForm(root, form, send) {
  const problem = element("p", { class: "problem", role: "alert" });
  const summary = element("div", { class: "summary", "aria-live": "polite" });
  const endings = form.ending.items.map(({ action, label }) => [action, capitalised(label)]);
  const ending = select({}, endings, form.default_ending);
  const isTicked = ({ action }) => fields.querySelector(`[type=checkbox][value="${action}"]`).checked;

  function summarise() {
    const line = (title, text) => element("p", {}, element("strong", {}, `${title}: `), text);
    const last = form.ending.items[ending.selectedIndex];
    problem.textContent = "";
    fill(summary,
      form.groups.map(({ title, items }) =>
        line(title, items.filter(isTicked).map(({ label }) => label).join(", ") || "nothing")),
      last.note && element("p", {}, last.note));
  }

  async function onsubmit(event) {
    event.preventDefault();
    const ticked = form.groups.flatMap(({ items }) => items.filter(isTicked)).map(({ action }) => action);
    try {
      await send([form.opening, ...ticked, Number(ending.value)]);
      dialog.close();
    } catch (error) {
      problem.textContent = capitalised(error.message);
    }
  }

  const fields = element("form", { onsubmit, onchange: summarise },
    element("div", { class: "groups" }, form.groups.map(group)),
    element("footer", {},
      summary,
      problem,
      element("div", { class: "row spread" },
        labelled(form.ending.title, ending),
        element("button", { class: "primary", "data-once": true }, "Send"))));
  summarise();
  const dialog = openDialog(root, form.title, fields, { class: "wide form" });
}

function group({ title, items }) {
  return element("fieldset", {},
    element("legend", {}, title),
    items.length === 0 && element("p", { class: "muted" }, "Nothing to pick."),
    items.map(({ action, label, note }) => element("label", { class: "item" },
      element("input", { type: "checkbox", value: action }),
      element("span", {}, label, element("small", {}, note)))));
}
