// Turns the JSON Schema of a game's options into fields, and reads them back. The server judges the values.

import { element, select } from "./dom.js";
import { capitalised } from "./words.js";

/**
 * Returns the fields; a `read` that gives the options that differ from their defaults; and an `explain` that turns the
 * server's refusal into the field at fault, if there is one, and a sentence in the words of the form.
 */
export function optionFields({ options: schema, option_names: names }, chosen) {
  const options = Object.entries(schema.properties)
    .toSorted(([one], [other]) => (one === "max_turns") - (other === "max_turns")) // the game's own come first
    .map(([name, option]) => ({ name, option, ...control(name, option, chosen[name] ?? option.default) }));
  const isChanged = ({ option, read }) => read() !== undefined && String(read()) !== String(option.default);
  return {
    fields: options.map(({ name, option, input, suggestions }) => element("div", { class: "option" },
      element("label", { for: input.id }, capitalised(inWords(name))),
      input,
      suggestions,
      element("small", { id: `about-${name}` },
        capitalised(inWords(option.description ?? "")), names[name] && nameList(names[name], option)))),
    read: () => Object.fromEntries(options.filter(isChanged).map(({ name, read }) => [name, read()])),
    explain(message) {
      const cause = message.replace(/^(options( of \w+)?: )+/, "").split(" | ")[0];
      const named = options.filter(({ name }) => new RegExp(`\\b${name.replace(/s$/, "s?")}\\b`).test(cause));
      const { input } = named.find(isChanged) ?? named[0] ?? {};
      return { input, sentence: capitalised(inWords(withoutJargon(cause))) };
    },
  };
}

function inWords(text) {
  return text.replace(/\bnum_players\b/g, "the number of players").replace(/(?<=[a-z])_(?=[a-z])/g, " ");
}

/** The validator writes for programmers. */
function withoutJargon(cause) {
  return cause.replace(": Input should", " should").replace(" = ", " ")
    .replace(/a valid integer[^(]*/, "a whole number ").replace(/a valid number[^(]*/, "a number ")
    .replace("less than or equal to", "at most").replace("greater than or equal to", "at least")
    .replace(/ \(got (.*)\)$/, ", not $1");
}

function nameList(names, option) {
  const isByPlayer = option.anyOf?.some(({ items }) => items?.type === "array");
  const how = isByPlayer ? "Put commas between names, and a semicolon between players." : "Put commas between names.";
  return element("span", { class: "names" }, `${how} The names: ${names.join(", ")}.`);
}

function control(name, option, value) {
  const kind = option.anyOf?.[0] ?? option;
  const named = { id: `option-${name}`, name, "aria-describedby": `about-${name}` };
  if (kind.enum) {
    const input = select(named, kind.enum.map((each) => [each, inWords(String(each))]), value);
    return { input, read: () => kind.enum[input.selectedIndex] };
  }
  if (kind.type === "boolean") {
    const input = element("input", { ...named, type: "checkbox", checked: value });
    return { input, read: () => input.checked };
  }
  if (["integer", "number"].includes(kind.type)) { // a field of the type "number" would read a slip as empty
    const input = element("input",
      { ...named, type: "text", inputmode: "decimal", value, placeholder: option.default ?? "off" });
    const typed = () => input.value.trim();
    return { input, read: () => (/^-?\d{1,15}$/.test(typed()) ? Number(typed()) : typed() || undefined) };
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
  if (kind.type === "array") return items(text.replaceAll(";", ","));
  return /[;,]/.test(text) ? text.split(";").map(items).filter((list) => list.length) : text.trim();
}
