// A fixed list of images, such as a sense's or a set's, with filters that narrow it, a map and a timeline.

import { inquire } from "./api.js";
import { filterBar } from "./filters.js";
import { counted, number, senseColour } from "./format.js";
import { grid } from "./grid.js";
import { pictureMap } from "./map.js";
import { notice, tabs } from "./parts.js";
import { amended, params } from "./router.js";
import { timeline } from "./timeline.js";

const passing = (images, filters) => (filters ? inquire("/api/filtered", { images, filters }) : images);

/** Those of `all` that pass the address's filters, with the bar that sets them and a note of their count. */
export async function narrowed(all) {
  const { only = "" } = params();
  const addressOf = (filters) => amended({ only: filters, image: null });
  const [images, filters] = await Promise.all([
    passing(all, only),
    filterBar(only, (text) => passing(all, text), addressOf),
  ]);
  const count = (only ? `${number(images.length)} of ` : "") + counted(all.length, "image");
  return { images, filters, count };
}

/** The tabs of a gallery. `first` is its first tab, where a page has a view of its own. */
export function viewTabs(listName = "Pictures", first = undefined) {
  const { view = first ? null : "all" } = params();
  const tab = (icon, text, key) => [icon, text, amended({ view: key, image: null }), view === key];
  return tabs(
    first && tab("looks", first, null),
    tab("grid", listName, "all"),
    tab("map", "Map", "map"),
    tab("timeline", "Dates", "dates"),
  );
}

/** The grid, map or timeline, as the address says. An image lies on the first of the `islands` that has it. */
export function gallery(
  images,
  { islands = [{ images, colour: senseColour() }], senseOf, narrowedBy = alsoOnly } = {},
) {
  if (!images.length) return notice("search", "No picture passes these filters", "Take one of them off.");
  const { view } = params();
  if (view === "dates") return timeline(images, narrowedBy);
  if (view !== "map") return grid(images, senseOf);
  const unplaced = new Set(images);
  return pictureMap(
    islands.map((island) => ({ ...island, images: island.images.filter((id) => unplaced.delete(id)) })),
  );
}

function alsoOnly(filter) {
  return amended({ only: `${params().only ?? ""} ${filter}`.trim(), view: "all", image: null });
}
