// Visual groups: four typical pictures of each, and the pictures of one.

import { h } from "./dom.js";
import { counted } from "./format.js";
import { markButtons } from "./mark-buttons.js";
import { collage } from "./parts.js";

/** The groups and then the outliers, each as `{key, name, note, images}`. `key` is its name in an address. */
export function namedGroups({ groups, outliers }) {
  const named = groups.map(({ images }, place) => {
    return { key: String(place + 1), name: `Group ${place + 1}`, note: "most typical first", images };
  });
  const rest = { key: "outliers", name: "Outliers", note: "in no visual group", images: outliers };
  return outliers.length ? [...named, rest] : named;
}

export const findGroup = (grouping, key) => namedGroups(grouping).find((group) => group.key === key);

export function groupCards(grouping, addressOf) {
  const cards = namedGroups(grouping).map(({ key, name, images }) => {
    return albumCard(addressOf(key), images.slice(0, 4), name, counted(images.length, "image"), markButtons(images, name));
  });
  return h("ul.albums", cards);
}

export function albumCard(href, ids, title, note, marks) {
  return h("li.album.markable", h("a", { href }, collage(ids), h("strong", { dir: "auto" }, title), h("span.muted", note)), marks);
}
