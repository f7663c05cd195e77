// The query view: a combobox with suggestions from the index.

import { fresh } from "./api.js";
import { fill, h } from "./dom.js";
import { showHelp } from "./help.js";
import { icon } from "./icons.js";
import { iconButton } from "./parts.js";
import { go, to } from "./router.js";
import { roving } from "./roving.js";
import { choosePicture } from "./upload.js";

const PAUSE_MS = 70;
const form = document.getElementById("search");
const list = h("ul.suggestions", { id: "suggestions", role: "listbox", "aria-label": "Suggestions", hidden: true });
const input = h("input", {
  name: "q",
  type: "text",
  enterkeyhint: "search",
  placeholder: "Search, or drop a picture",
  autocomplete: "off",
  autocapitalize: "off",
  spellcheck: "false",
  role: "combobox",
  "aria-label": "Search",
  "aria-autocomplete": "list",
  "aria-controls": list.id,
  "aria-expanded": "false",
});
let timer;
let highlighted = -1;

export function showQuery(query = "") {
  input.value = query;
  offer([]);
}

export function focusSearch() {
  input.focus();
  input.select();
}

/** The first visual group or, where the page has none, its first picture. */
export function focusPictures() {
  const first = (selector) => document.querySelector(`.columns :is(${selector})`);
  (
    first(".looks a, .album > a") ??
    first(".tile > a, picture-map canvas, .finding[tabindex='0']") ??
    first("main")
  ).focus();
}

export function startSearchBox() {
  const tools = [
    iconButton("picture", "Search by picture", choosePicture),
    iconButton("help", "Syntax and keys", showHelp),
  ];
  fill(form, icon("search"), input, roving(h(".search-tools", tools), "button"), list);
  input.addEventListener("input", () => {
    clearTimeout(timer);
    highlight(-1);
    timer = setTimeout(suggest, PAUSE_MS);
  });
  input.addEventListener("keydown", steer);
  input.addEventListener("blur", () => offer([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the list open for the click
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    search(list.children[highlighted]?.textContent ?? input.value);
  });
}

function search(query) {
  clearTimeout(timer);
  input.value = query;
  input.blur();
  go(query.trim() ? to("/search", { q: query.trim() }) : "/");
}

async function suggest() {
  const typed = input.value;
  const queries = typed.trim() ? await fresh("/api/suggest", { q: typed }).catch(() => []) : [];
  if (typed === input.value && document.activeElement === input) offer(queries, typed.length);
}

function offer(queries, typed) {
  const options = queries.map((query, place) => {
    const attributes = { id: `suggestion-${place}`, role: "option", onclick: () => search(query) };
    return h("li", attributes, icon("search"), h("span", query.slice(0, typed), h("b", query.slice(typed))));
  });
  fill(list, options).hidden = !options.length;
  input.ariaExpanded = String(!list.hidden);
  highlight(-1);
}

function highlight(place) {
  highlighted = place;
  for (const [other, option] of [...list.children].entries()) option.ariaSelected = String(other === place);
  input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
}

function steer(event) {
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") return list.hidden ? input.blur() : offer([]);
  if (!move || event.isComposing) return;
  event.preventDefault();
  if (move > 0 && list.hidden) return focusPictures();
  const stops = list.children.length + 1; // one is what was typed
  highlight(((highlighted + 1 + move + stops) % stops) - 1);
}
