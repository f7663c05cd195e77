// Filter menus. They only write the query language's filters at the end of the query.

import { h } from "./dom.js";
import { capitalised } from "./format.js";
import { icon } from "./icons.js";
import { menu } from "./menu.js";
import { dot } from "./parts.js";

const LAST_FILTER = /(?:^|\s+)(-?(?:site|width|height|shape|colour|format|date|license|flag):(?:"[^"]*"|[^\s()"]+))$/;
const year = new Date().getFullYear();
const SIZES = [
  ["Large, from 1200 px wide", "width:>=1200"],
  ["Medium, from 600 px", "width:>=600"],
  ["From 300 px", "width:>=300"],
  ["Small, under 300 px", "width:<300"],
];
const DATES = [
  ...[0, 1, 3, 5].map((ago) => [`Since ${year - ago}`, `date:>=${year - ago}`]),
  ...[5, 10].map((ago) => [`Before ${year - ago}`, `date:<${year - ago}`]),
];

/** The query's words, and the filters after them that apply to all of it. */
export function splitQuery(query) {
  const filters = [];
  let words = query.trim();
  for (let match; (match = LAST_FILTER.exec(words)); ) {
    const before = words.slice(0, match.index);
    if (/(^|\s)(AND|NOT)$/.test(before) || hasOuterOr(before)) break;
    filters.unshift(match[1]);
    words = before;
  }
  return { words, filters };
}

function hasOuterOr(words) {
  let depth = 0;
  for (const [token] of words.matchAll(/"[^"]*"|[()]|[^\s()"]+/g)) {
    depth += (token === "(") - (token === ")");
    if (token === "OR" && depth === 0) return true;
  }
  return false;
}

const joined = (words, filters) => [filters.length && hasOuterOr(words) ? `(${words})` : words, ...filters].join(" ").trim();

const written = (name, value) => `${name}:${/[\s()]/.test(value) ? `"${value}"` : value}`;

const nameOf = (filter) => filter.replace(/^-|:.*/g, "");

export function filterBar(query, facets, addressOf) {
  const { words, filters } = splitQuery(query);
  const values = (name, label = capitalised) => facets[name].map(({ value }) => [label(value), written(name, value)]);

  /** Options are `[text, filter, lead]`. Choosing one again takes it off; flags add up, the others replace. */
  function chip(title, name, options) {
    const own = filters.filter((filter) => nameOf(filter) === name);
    const others = filters.filter((filter) => nameOf(filter) !== name);
    if (!options.length && !own.length) return null;
    const items = options.map(([text, filter, lead]) => {
      const chosen = own.includes(filter);
      const staying = name === "flag" ? own.filter((flag) => flag !== filter) : [];
      return { text, lead, chosen, href: addressOf(joined(words, [...others, ...staying, ...(chosen ? [] : [filter])])) };
    });
    const shown = own.map((filter) => options.find((option) => option[1] === filter)?.[0] ?? filter).join(", ");
    const opener = h(own.length ? "button.chip.on" : "button.chip", { type: "button" }, shown || title, icon("down"));
    return menu(opener, [{ text: `Any ${title.toLowerCase()}`, href: addressOf(joined(words, others)), chosen: !own.length }, ...items]);
  }

  const licences = values("license", String).filter(([name]) => name !== "unknown");
  return h(
    ".filters",
    { role: "group", "aria-label": "Filters" },
    chip("Site", "site", values("site", String)),
    chip("Size", "width", SIZES),
    chip("Shape", "shape", values("shape")),
    chip("Colour", "colour", values("colour").map(([text, filter]) => [text, filter, dot(`var(--${text.toLowerCase()})`)])),
    chip("Format", "format", values("format", (format) => format.toUpperCase())),
    chip("Date", "date", DATES),
    chip("Licence", "license", [["With a licence", "-license:unknown"], ...licences]),
    chip("Quality", "flag", values("flag", (flag) => `Not ${flag}`).map(([text, filter]) => [text, `-${filter}`])),
    filters.length > 0 && h("a.clear", { href: addressOf(words) }, "Clear"),
  );
}
