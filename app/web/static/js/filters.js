// Filter menus, which write the query language's filters.

import { inquire } from "./api.js";
import { h } from "./dom.js";
import { capitalised, number } from "./format.js";
import { icon } from "./icons.js";
import { menu } from "./menu.js";
import { dot } from "./parts.js";
import { roving } from "./roving.js";

const TOKENS = /-?(?:[^\s()":]+|"[^"]*"):(?:[<>]?=?"[^"]*"|[^\s()"]+)|"[^"]*"|[()]|[^\s()"]+/g;
const FILTER = /^-?([^\s:"]+|"[^"]*"):./;
const ALIASES = { color: "colour", licence: "license" };
const WITHOUT_MENU = ["height", "topic", "mentions"];
const MOST_OPTIONS = 30;
const WIDTHS = {
  ">=1200": "From 1200 px wide",
  ">=600": "From 600 px",
  ">=300": "From 300 px",
  "<300": "Under 300 px",
};

/** The server counts a picture under the largest width that it reaches, but the filters for smaller ones take it too. */
function cumulativeWidths(values) {
  let larger = 0;
  return Object.keys(WIDTHS).flatMap((width) => {
    const count = values.find(({ value }) => value === width)?.count;
    larger += count ?? 0;
    return count ? [{ value: width, count: width.startsWith("<") ? count : larger }] : [];
  });
}

/** How each menu differs from one that is named for its filter and lists its values as they are. */
const MENUS = {
  width: { title: "Size", text: (value) => WIDTHS[value], arranged: cumulativeWidths },
  date: { arranged: (values) => values.toSorted((one, other) => other.value - one.value) },
  source: { text: (value) => value.replace(/^https?:\/\/|^\/.*\/(?=.)/, "") },
  shape: { text: capitalised },
  colour: { text: capitalised, lead: (value) => dot(`var(--${value})`) },
  format: { text: (value) => value.toUpperCase() },
  license: { title: "Licence", text: capitalised },
  flag: { title: "Quality", text: (value) => `Not ${value}`, excludes: true },
};

function nameOf(token) {
  const name = FILTER.exec(token)?.[1].toLowerCase();
  return ALIASES[name] ?? name;
}

/** The tokens that lie outside all brackets, each with its place in the query. */
function outerTokens(query) {
  let depth = 0;
  return [...query.matchAll(TOKENS)].filter(([token]) => {
    depth += (token === "(") - (token === ")");
    return depth === 0;
  });
}

const hasOuterOr = (query) => outerTokens(query).some(([token]) => token === "OR");

/** The filters of these names that apply to the whole query, wherever they stand, and the rest of it. */
function splitQuery(query, names) {
  const filters = [];
  let words = query;
  for (const { 0: token, index } of hasOuterOr(query) ? [] : outerTokens(query).reverse()) {
    if (!names.some((name) => name.toLowerCase() === nameOf(token))) continue;
    const [operators, negation] = /(?:(?<!\S)AND\s+)?((?<!\S)NOT\s+)?$/.exec(words.slice(0, index));
    filters.unshift(negation ? `-${token}`.replace(/^--/, "") : token);
    words = `${words.slice(0, index - operators.length)}${words.slice(index + token.length).trimStart()}`;
  }
  return { words: words.trim().replace(/^AND\s+/, ""), filters };
}

export const withFilters = (words, filters) =>
  [filters.length && hasOuterOr(words) ? `(${words})` : words, ...filters].join(" ").trim();

const written = (name, value) => `${name}:${/[\s()|]/.test(value) ? `"${value}"` : value}`;

/**
 * Menus of the values that the images of `query` have. `imagesOf(query)` gives any query's images, and
 * `addressOf(query)` its address. A menu's counts leave out its own choice, so that it can be changed.
 */
export async function filterBar(query, imagesOf, addressOf) {
  const facetsOf = async (text) => {
    const images = await imagesOf(text);
    return { total: images?.length, facets: await inquire("/api/facets", images) };
  };
  const shown = await facetsOf(query);
  const names = [...new Set([...Object.keys(shown.facets), ...WITHOUT_MENU])];
  const { words, filters } = splitQuery(query, names);

  async function chip(name) {
    const {
      title = capitalised(name.replaceAll('"', "")),
      text = String,
      arranged = Array.from,
      lead,
      excludes,
    } = MENUS[name] ?? {};
    const own = filters.filter((filter) => nameOf(filter) === name.toLowerCase());
    const others = filters.filter((filter) => !own.includes(filter));
    const { total, facets } = own.length ? await facetsOf(withFilters(words, others)) : shown;
    const values = arranged(facets[name] ?? []);
    if (!own.length && values.every(({ count }) => count === total)) return null;
    const options = values.slice(0, MOST_OPTIONS).map(({ value, count }) => {
      const filter = (excludes ? "-" : "") + written(name, value);
      const chosen = own.includes(filter);
      const staying = excludes ? own.filter((other) => other !== filter) : [];
      const href = addressOf(withFilters(words, [...others, ...staying, ...(chosen ? [] : [filter])]));
      return {
        filter,
        text: text(value),
        lead: lead?.(value),
        note: (excludes ? "−" : "") + number(count),
        chosen,
        href,
      };
    });
    const label = own.map((filter) => options.find((option) => option.filter === filter)?.text ?? filter).join(", ");
    const opener = h(
      own.length ? "button.chip.on" : "button.chip",
      { type: "button", title, "data-key": name },
      h("bdi", label && !MENUS[name] ? `${title}: ${label}` : label || title),
      icon("down"),
    );
    const any = {
      text: `Any ${title.toLowerCase()}`,
      href: addressOf(withFilters(words, others)),
      chosen: !own.length,
    };
    return menu(opener, [any, ...options]);
  }

  const chips = h(".chips", { "data-scrolls": "filters" }, await Promise.all(names.map(chip)));
  const clear = filters.length > 0 && h("a.clear", { href: addressOf(words) }, "Clear");
  const bar = h(".filters", { role: "toolbar", "aria-label": "Filters", "data-stay": true }, chips, clear);
  return roving(bar, ".chip, .clear");
}
