// The panel in which a choice of many parts, such as a trade, is put together and then sent whole.

import { element, fill, labelled, openDialog, select } from "./dom.js";
import { capitalised } from "./words.js";

/**
 * Opens the panel, and returns its dialog.
 *
 * @param forms - All that may be sent now. The panel can switch between them.
 * @param steps - The action that opens the form to show first, and any others to have picked already.
 * @param send - Plays a list of actions. If that is refused, the panel stays open and gives the cause.
 */
export function openForm(root, forms, steps, send) {
  const body = element("div", {});
  const show = ([opening, ...picked]) => {
    const form = forms.find((each) => each.opening === opening);
    dialog.setAttribute("aria-label", form.title);
    fill(body, fields(form, picked, async (actions) => {
      await send(actions);
      dialog.close();
    }));
  };
  const onchange = ({ target }) => show([Number(target.value)]);
  const titles = forms.map(({ opening, title }) => [opening, title]);
  const which = forms.length > 1 && select({ "aria-label": "Which", onchange }, titles, steps[0]);
  const dialog = openDialog(root, which || forms[0].title, body, { class: "form" });
  show(steps);
  return dialog;
}

function fields(form, picked, send) {
  const problem = element("p", { class: "problem", role: "alert" });
  const summary = element("div", { class: "summary", "aria-live": "polite" });
  const endings = form.ending.items.map(({ action, label }) => [action, capitalised(label)]);
  const ending = select({}, endings, endings.find(([action]) => picked.includes(action))?.[0] ?? form.default_ending);
  const ticked = ({ items }) => items.filter(({ action }) => node.querySelector(`input[value="${action}"]`).checked);

  function summarise() {
    const { note } = form.ending.items[ending.selectedIndex];
    problem.textContent = "";
    fill(summary,
      form.groups.map((each) => element("p", {},
        element("strong", {}, `${each.title}: `), ticked(each).map(({ label }) => label).join(", ") || "nothing")),
      note && element("p", {}, note));
  }

  async function onsubmit(event) {
    event.preventDefault();
    try {
      await send([form.opening, ...form.groups.flatMap(ticked).map(({ action }) => action), Number(ending.value)]);
    } catch (error) {
      problem.textContent = capitalised(error.message);
    }
  }

  const node = element("form", { onsubmit, onchange: summarise },
    element("div", { class: "groups" }, form.groups.map((each) => group(each, picked))),
    element("footer", {},
      summary,
      problem,
      element("div", { class: "row" },
        labelled(form.ending.title, ending),
        element("button", { class: "primary", "data-once": true }, "Send"))));
  summarise();
  return node;
}

function group({ title, items }, picked) {
  return element("fieldset", {},
    element("legend", {}, title),
    items.length === 0 && element("p", { class: "muted" }, "Nothing to pick."),
    items.map(({ action, label, note }) => element("label", { class: "item" },
      element("input", { type: "checkbox", value: action, checked: picked.includes(action) }),
      element("span", {}, label, element("small", {}, note)))));
}
