import { h } from "./dom.js";
import { dimensions } from "./format.js";
import { markButtons } from "./mark-buttons.js";
import { dot, thumbnail } from "./parts.js";
import { amended } from "./router.js";

const UNCROPPED_BEYOND = 2.8; // a strip or a tower, which a crop would make unrecognisable

/** One picture of a grid, with its caption, name, size and site. Its first child is its link. */
export function tile(card, sense) {
  const title = card.caption || card.name || "Untitled";
  const extreme = Math.max(card.width / card.height, card.height / card.width) > UNCROPPED_BEYOND;
  const facts = [
    h("span", dimensions(card)),
    card.site && h("span", card.site),
    card.caption && card.name && h("span", card.name),
  ];
  return h(
    ".tile.markable",
    { role: "listitem", "data-id": card.id },
    h(
      "a",
      {
        href: amended({ image: card.id }),
        "data-image": card.id,
        title: [card.caption, card.name, card.site].filter(Boolean).join("\n"),
      },
      h(
        extreme ? ".frame.whole" : ".frame",
        thumbnail(card.id),
        h(
          ".flags",
          card.flags.map((flag) => h("span", flag)),
        ),
      ),
      h(".caption", sense && dot(sense.colour, sense.label), h("span", { dir: "auto" }, title)),
      h(".facts-line", facts),
    ),
    markButtons([card.id], "this picture", { tabbable: false }),
  );
}
