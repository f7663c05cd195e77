import { h } from "./dom.js";
import { icon } from "./icons.js";

const MARGIN = 8;

/** Makes `opener` show a list of `{text, lead, href | run, chosen}`. */
export function menu(opener, items) {
  const list = h(".menu", { popover: "auto", onclick: () => list.hidePopover(), onkeydown: step }, items.filter(Boolean).map(entry));
  opener.popoverTargetElement = list;
  list.addEventListener("beforetoggle", () => requestAnimationFrame(() => place(list, opener)));
  return h("span.with-menu", opener, list);
}

function entry({ text, lead, href, run, chosen }) {
  const contents = [lead, h("span", { dir: "auto" }, text), chosen && icon("check")];
  const state = { "aria-current": chosen && "true" };
  return href ? h("a", { href, ...state }, contents) : h("button", { type: "button", onclick: run, ...state }, contents);
}

function place(list, opener) {
  const { left, top, bottom } = opener.getBoundingClientRect();
  const fitsBelow = bottom + list.offsetHeight + MARGIN < innerHeight;
  list.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - list.offsetWidth - MARGIN))}px`;
  list.style.top = `${fitsBelow ? bottom + 4 : Math.max(MARGIN, top - list.offsetHeight - 4)}px`;
}

function step(event) {
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  event.target[event.key === "ArrowDown" ? "nextElementSibling" : "previousElementSibling"]?.focus();
}
