// The bar that shows the set being collected.

import { undo } from "./changes.js";
import { h } from "./dom.js";
import { askExport } from "./export.js";
import { number } from "./format.js";
import { icon } from "./icons.js";
import { live } from "./live.js";
import { allSets, askNewSet, collect, collectedSet } from "./marks.js";
import { menu } from "./menu.js";
import { button, iconButton } from "./parts.js";
import { to } from "./router.js";

function read() {
  const set = collectedSet();
  return set && { name: set.name, kept: set.kept.length, names: allSets().map(({ name }) => name) };
}

function draw({ name, kept, names }) {
  const choices = names.map((other) => ({ text: other, chosen: other === name, run: () => collect(other) }));
  const opener = h(
    "button.chip",
    { type: "button", title: "The set being collected", "data-key": "set" },
    h("bdi", name),
    icon("down"),
  );
  return h(
    "section.tray",
    { "aria-label": "The set being collected" },
    menu(opener, [...choices, { text: "New set…", lead: icon("plus"), run: () => askNewSet() }]),
    h("a.tally", { href: to("/set", { name }) }, `${number(kept)} kept`),
    h("a.button", { href: to("/set", { name, view: "suggested" }) }, icon("spark"), h("span", "Find more")),
    button("download", "Export", () => askExport(name, { sets: [name] })),
    iconButton("undo", "Undo", () => undo(), { "data-repeats": true }),
  );
}

export const tray = () => live("marks", read, (set) => set && draw(set));
