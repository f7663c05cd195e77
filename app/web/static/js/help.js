import { sheet } from "./dialog.js";
import { h } from "./dom.js";

const SYNTAX = [
  ["jaguar car", "Pictures that show both, or whose own text says so"],
  ["cat OR car", "Either word"],
  ["jaguar AND NOT car", "Without a word; -car is short for it"],
  ['"big cat"', "These words in a row, in written text alone"],
  ["(cat OR car) night", "Brackets group"],
  ["width:>800 date:>=2020", "Compare width, height or date"],
  ["colour:red -flag:blurry", "Also label, split, source, folder, site, shape, format, license, topic and your columns"],
];
const KEYS = [
  ["/", "Search"],
  ["← → ↑ ↓", "Move between pictures, or over the map"],
  ["Enter", "Open; Esc closes"],
  ["K", "Keep the picture, group, phrase or sense in hand"],
  ["X", "Reject it"],
  ["U", "Undo"],
];

export function showHelp() {
  const terms = (tag, rows) =>
    h(
      "dl.facts",
      rows.map(([term, meaning]) => [h("dt", h(tag, term)), h("dd", meaning)]),
    );
  sheet("Syntax and keys", terms("code", SYNTAX), h("hr"), terms("kbd", KEYS));
}
