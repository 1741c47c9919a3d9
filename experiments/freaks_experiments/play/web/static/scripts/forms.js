// The panel in which a choice of many parts, such as a trade, is put together and then sent whole.

import { element, fill, labelled, openDialog, select } from "./dom.js";
import { markOverflow } from "./sight.js";
import { capitalised } from "./words.js";

/**
 * Opens the panel, and returns its dialog.
 *
 * @param forms - All that may be sent now. The panel can switch between them, and keeps what both hold.
 * @param steps - The action that opens the form to show first, and any others to have picked already.
 * @param server - `preview(actions)` says what they would do, and `send(actions)` plays them. If that is refused, the
 *   panel stays open and gives the cause.
 */
export function openForm(root, forms, steps, { preview, send }) {
  const body = element("div", {});
  let picked;
  const show = ([opening, ...rest]) => {
    const form = forms.find((each) => each.opening === opening);
    const sendAndClose = async (actions) => {
      await send(actions);
      dialog.close();
    };
    dialog.setAttribute("aria-label", form.title);
    const fields = formFields(form, rest, preview, sendAndClose);
    picked = fields.picked;
    fill(body, fields.node);
  };
  const onchange = ({ target }) => show([Number(target.value), ...picked()]);
  const titles = forms.map(({ opening, title }) => [opening, title]);
  const which = forms.length > 1 && select({ "aria-label": "Which", onchange }, titles, steps[0]);
  const dialog = openDialog(root, which || forms[0].title, body, { class: "form" });
  show(steps);
  return dialog;
}

function formFields(form, given, preview, send) {
  const problem = element("p", { class: "problem", role: "alert" });
  const summary = markOverflow(element("div", { class: "summary", "aria-live": "polite" }));
  const endings = form.ending.items.map(({ action, label }) => [action, capitalised(label)]);
  const ending = select({}, endings, endings.find(([action]) => given.includes(action))?.[0] ?? form.default_ending);
  const picked = () => [...node.querySelectorAll("input:checked"), ending].map(({ value }) => Number(value));
  let asked;

  async function summarise() {
    const isUntouched = String(picked()) === String(form.default_ending);
    summary.setAttribute("aria-busy", "true");
    const mine = (asked = preview([form.opening, ...picked()]).catch(({ message }) => ({ refusal: message })));
    const outlook = await mine;
    if (asked !== mine) return;
    summary.removeAttribute("aria-busy");
    problem.textContent = isUntouched ? "" : capitalised(outlook.refusal ?? "");
    fill(summary, outlook.preview, isUntouched && element("span", { class: "muted" }, outlook.refusal));
  }

  async function onsubmit(event) {
    event.preventDefault();
    const [actions, mine] = [[form.opening, ...picked()], asked];
    await mine;
    try {
      await send(actions);
    } catch (error) {
      if (asked !== mine) return; // the panel holds something else by now
      fill(summary);
      problem.textContent = capitalised(error.message);
    }
  }

  const node = element("form", { onsubmit, onchange: summarise },
    markOverflow(element("div", { class: "groups" }, form.groups.map((each) => group(each, given)))),
    element("footer", {},
      summary,
      problem,
      element("div", { class: "row" },
        labelled(form.ending.title, ending),
        element("button", { class: "primary", "data-once": true }, "Send"))));
  summarise();
  return { node, picked };
}

function group({ title, items }, picked) {
  return element("fieldset", {},
    element("legend", {}, title),
    items.length === 0 && element("p", { class: "muted" }, "Nothing to pick."),
    items.map(({ action, label, note }) => element("label", { class: "item" },
      element("input", { type: "checkbox", value: action, checked: picked.includes(action) }),
      element("span", {}, label, element("small", {}, note)))));
}
