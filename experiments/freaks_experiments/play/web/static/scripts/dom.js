// Builds elements. Strings become text nodes and never markup, so a name stays text.

const SVG = "http://www.w3.org/2000/svg";

/** An HTML element. A function among the attributes is a listener, as in `onclick`; false and null are left out. */
export function element(tag, attributes, ...children) {
  return fill(withAttributes(document.createElement(tag), attributes), children);
}

/** The same for an SVG element. */
export function shape(tag, attributes, ...children) {
  return fill(withAttributes(document.createElementNS(SVG, tag), attributes), children);
}

/** Replaces a node's children. They may be in nested lists, and those that are false, null or "" are left out. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

/** Sets attributes as `element` does. `css` holds style properties, since the server forbids style attributes. */
export function withAttributes(node, { css = {}, ...attributes }) {
  for (const [name, value] of Object.entries(css)) node.style.setProperty(name, value);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return node;
}

/** A drop-down list of `[value, label]` pairs. */
export function select(attributes, pairs, chosen) {
  return element("select", attributes,
    pairs.map(([value, label]) => element("option", { value, selected: value === chosen }, label)));
}

/** A control with its label beside it. */
export function labelled(label, control) {
  return element("label", { class: "labelled" }, element("span", {}, label), control);
}

/** Opens a modal dialog inside `root`. It is removed when it closes. */
export function openDialog(root, title, content, attributes = {}) {
  const dialog = element("dialog", { "aria-label": title, onclose: () => dialog.remove(), ...attributes },
    element("header", {},
      element("h2", {}, title),
      element("button", { class: "quiet close", "aria-label": "Close", onclick: () => dialog.close() }, "✕")),
    content);
  root.append(dialog);
  dialog.showModal();
  return dialog;
}
