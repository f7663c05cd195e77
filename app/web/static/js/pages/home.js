import { get } from "../api.js";
import { h } from "../dom.js";
import { askExport } from "../export.js";
import { counted } from "../format.js";
import { albumCard, albums, mixedLast } from "../groups.js";
import { icon } from "../icons.js";
import { button, heading } from "../parts.js";
import { to } from "../router.js";
import { roving } from "../roving.js";
import { groupsPage } from "./groups.js";

const MOST_QUERIES = 12;

export async function homePage() {
  const [topics, { counts, queries }] = await Promise.all([get("/api/topics"), get("/api/status")]);
  if (!topics.length) return groupsPage({}, "There is too little text for topics, so these are grouped by look.");
  const saved = queries
    .slice(0, MOST_QUERIES)
    .map((q) => h("a.chip", { href: to("/search", { q }) }, icon("search"), q));
  const cards = mixedLast(topics, ({ label }) => label).map(({ id, label, size, images }) =>
    albumCard(
      to("/topic", { id }),
      images.map((image) => image.id),
      label,
      counted(size, "image"),
    ),
  );
  const note = `${counted(counts.images, "image")} in ${counted(topics.length, "topic")}`;
  return {
    main: [
      heading(
        { title: "Topics", note },
        button("download", "Export", () => askExport("topics", {})),
      ),
      saved.length > 0 && roving(h(".row.saved", { role: "toolbar", "aria-label": "Saved queries" }, saved), "a"),
      albums(cards),
    ],
  };
}
