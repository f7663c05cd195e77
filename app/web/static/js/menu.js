import { h } from "./dom.js";
import { icon } from "./icons.js";

const MARGIN = 8;

/** Makes `opener` show a list of `{text, lead, note, href | run, chosen}`. */
export function menu(opener, items) {
  const entries = items.filter(Boolean).map(entry);
  const list = h(".menu", { popover: "auto", onclick: () => list.hidePopover(), onkeydown: step }, entries);
  opener.popoverTargetElement = list;
  (entries.find((one) => one.ariaCurrent) ?? entries[0]).autofocus = true;
  list.addEventListener("beforetoggle", () => requestAnimationFrame(() => place(list, opener)));
  opener.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    list.showPopover({ source: opener });
  });
  return h("span.with-menu", opener, list);
}

function entry({ text, lead, note, href, run, chosen }) {
  const contents = [lead, h("span", { dir: "auto" }, text), note && h("small", note), chosen && icon("check")];
  const state = { "aria-current": chosen && "true" };
  return href
    ? h("a", { href, ...state }, contents)
    : h("button", { type: "button", onclick: run, ...state }, contents);
}

function place(list, opener) {
  const { left, top, bottom } = opener.getBoundingClientRect();
  const fitsBelow = bottom + list.offsetHeight + MARGIN < innerHeight;
  list.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - list.offsetWidth - MARGIN))}px`;
  list.style.top = `${fitsBelow ? bottom + 4 : Math.max(MARGIN, top - list.offsetHeight - 4)}px`;
}

function step(event) {
  const entries = [...event.currentTarget.children];
  const here = entries.indexOf(event.target);
  const next = { ArrowDown: here + 1, ArrowUp: here - 1, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  entries.at(next % entries.length).focus();
}
