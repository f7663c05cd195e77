import { askExport } from "../export.js";
import { counted, number } from "../format.js";
import { albumCard, albums } from "../groups.js";
import { live } from "../live.js";
import { allSets, askNewSet } from "../marks.js";
import { button, heading, notice } from "../parts.js";
import { to } from "../router.js";
import { HOW_TO_MARK } from "./set.js";

const summaries = () => allSets().map(({ name, kept }) => ({ name, count: kept.length, cover: kept.slice(0, 4) }));

function draw(sets) {
  const cards = sets.map(({ name, count, cover }) =>
    albumCard(to("/set", { name }), cover, name, `${number(count)} kept`),
  );
  const exporting =
    sets.length > 1 && button("download", "Export as classes", () => askExport("sets", { classes: "sets" }));
  return [
    heading(
      { title: "Sets", note: counted(sets.length, "set") },
      exporting,
      button("plus", "New set", () => askNewSet()),
    ),
    sets.length ? albums(cards) : notice("sets", "No set yet", HOW_TO_MARK),
  ];
}

export const setsPage = () => ({ title: "Sets", main: live("marks", summaries, draw) });
