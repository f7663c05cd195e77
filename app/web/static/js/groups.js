// Visual groups: four typical pictures of each, and the pictures of one.

import { h } from "./dom.js";
import { counted, senseColour } from "./format.js";
import { gallery, narrowed, viewTabs } from "./gallery.js";
import { grid } from "./grid.js";
import { markButtons } from "./mark-buttons.js";
import { collage, heading } from "./parts.js";
import { roving } from "./roving.js";

const MOST_ISLANDS = 200;

/** The groups and then the outliers, each as `{key, name, note, images}`. `key` is its name in an address. */
export function namedGroups({ groups, outliers }) {
  const named = groups.map(({ label, images }, place) => {
    return { key: String(place + 1), name: label, note: "most typical first", images };
  });
  const rest = { key: "outliers", name: named.length ? "Outliers" : "Not grouped", note: "in no visual group", images: outliers };
  return outliers.length ? [...named, rest] : named;
}

export const findGroup = (grouping, key) => namedGroups(grouping).find((group) => group.key === key);

export const groupedImages = (grouping) => namedGroups(grouping).flatMap(({ images }) => images);

/** Where there is no group, the pictures themselves. */
export async function groupCards(grouping, addressOf) {
  if (!grouping.groups.length) return grid(grouping.outliers);
  const cards = mixedLast(namedGroups(grouping), ({ name }) => name).map(({ key, name, images }) => {
    const marks = markButtons(images, name, { tabbable: false, setName: name });
    return albumCard(addressOf(key), images, name, counted(images.length, "image"), marks);
  });
  return albums(cards);
}

export function groupIslands(grouping, addressOf) {
  return namedGroups(grouping)
    .slice(0, MOST_ISLANDS)
    .map(({ key, name, images }, place) => {
      return { label: name, images, colour: senseColour(key === "outliers" ? null : place), href: addressOf(key) };
    });
}

/** One visual group's pictures: the third state of HiCluster's result view. */
export async function groupView({ name, note, images: all }, trail) {
  const { images, filters, count } = await narrowed(all);
  const title = heading(
    { title: name, note: `${count}, ${note}`, trail },
    viewTabs(),
    markButtons(images, name, { setName: name }),
  );
  return { title: name, main: [title, filters, await gallery(images)], images };
}

/** What no name fits tells a visitor least. */
export function mixedLast(items, nameOf) {
  const isMixed = (item) => /^(mixed( \d+)?|Outliers)$/.test(nameOf(item));
  return items.toSorted((one, other) => isMixed(one) - isMixed(other));
}

export const albums = (cards) => roving(h("ul.albums", cards), ".album > a");

export function albumCard(href, ids, title, note, marks) {
  return h(
    "li.album.markable",
    h("a", { href }, collage(ids.slice(0, 4)), h("strong", { dir: "auto", title }, title), h("span.muted", note)),
    marks,
  );
}
