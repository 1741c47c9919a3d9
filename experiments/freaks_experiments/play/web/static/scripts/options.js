// Turns the JSON Schema of a game's options into fields, and reads them back. The server judges the values.

import { element, select } from "./dom.js";
import { capitalised } from "./words.js";

/** Returns the fields, and a `read` that gives the options that differ from their defaults. */
export function optionFields(schema, chosen) {
  const options = Object.entries(schema.properties)
    .toSorted(([one], [other]) => (one === "max_turns") - (other === "max_turns")) // the game's own come first
    .map(([name, option]) => ({ name, option, ...control(name, option, chosen[name] ?? option.default) }));
  const isChanged = ({ option, read }) => read() !== undefined && String(read()) !== String(option.default);
  return {
    fields: options.map(({ name, option, input, suggestions }) => element("div", { class: "option" },
      element("label", { for: input.id }, capitalised(name.replaceAll("_", " "))),
      input,
      suggestions,
      element("small", { id: `about-${name}` }, capitalised(option.description ?? "")))),
    read: () => Object.fromEntries(options.filter(isChanged).map(({ name, read }) => [name, read()])),
  };
}

function control(name, option, value) {
  const kind = option.anyOf?.[0] ?? option;
  const named = { id: `option-${name}`, name, "aria-describedby": `about-${name}` };
  if (kind.enum) {
    const input = select(named, kind.enum.map((each) => [each, String(each).replaceAll("_", " ")]), value);
    return { input, read: () => kind.enum[input.selectedIndex] };
  }
  if (kind.type === "boolean") {
    const input = element("input", { ...named, type: "checkbox", checked: value });
    return { input, read: () => input.checked };
  }
  if (["integer", "number"].includes(kind.type)) {
    const limits = { min: kind.minimum, max: kind.maximum, step: kind.type === "integer" ? 1 : "any" };
    const placeholder = option.default ?? "off";
    const input = element("input", { ...named, ...limits, type: "number", value, placeholder });
    return { input, read: () => (input.value === "" ? undefined : input.valueAsNumber) };
  }
  const quoted = [...(option.description ?? "").matchAll(/"([^"]+)"/g)].map((match) => match[1]);
  const suggestions = element("datalist", { id: `values-${name}` },
    quoted.map((value) => element("option", { value })));
  const input = element("input", { ...named, type: "text", list: suggestions.id, value: written(value) });
  return { input, suggestions, read: () => parsed(input.value, kind) };
}

/** A list has commas between its items, and a list of lists has semicolons between the lists. */
function written(value) {
  if (!Array.isArray(value)) return value;
  return value.map(written).join(Array.isArray(value[0]) ? "; " : ", ");
}

function parsed(text, kind) {
  const items = (list) => list.split(",").map((item) => item.trim()).filter(Boolean);
  if (!text.trim()) return undefined;
  if (text.includes(";")) return text.split(";").map(items).filter((list) => list.length);
  return kind.type === "array" ? items(text) : text.trim();
}
