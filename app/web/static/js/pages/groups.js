import { get } from "../api.js";
import { h } from "../dom.js";
import { counted, senseColour } from "../format.js";
import { grid } from "../grid.js";
import { findGroup, groupCards, namedGroups } from "../groups.js";
import { pictureMap } from "../map.js";
import { markButtons } from "../mark-buttons.js";
import { heading, notice, tabs } from "../parts.js";
import { to } from "../router.js";

const MOST_ISLANDS = 200;

/** One visual group's pictures: the third state of HiCluster's result view. */
export async function groupView({ name, note, images }, trail, senseOf) {
  const title = heading({ title: name, note: `${counted(images.length, "image")}, ${note}`, trail }, markButtons(images, name));
  return { title: name, main: [title, await grid(images, senseOf)], images };
}

export function groupMap(grouping, addressOf) {
  const islands = namedGroups(grouping).slice(0, MOST_ISLANDS).map(({ key, name, images }, place) => {
    return { label: name, images, colour: senseColour(key === "outliers" ? null : place), href: addressOf(key) };
  });
  return pictureMap(islands);
}

export async function groupsPage({ group, view }, why) {
  const grouping = await get("/api/groups");
  const addressOf = (key) => to("/groups", { group: key });
  const open = findGroup(grouping, group);
  if (open) return groupView(open, [["Looks", "/groups"]]);
  const views = tabs(["looks", "Groups", "/groups", view !== "map"], ["map", "Map", to("/groups", { view: "map" }), view === "map"]);
  const empty = notice("picture", "No pictures yet", "The status page says what was skipped and why, and takes another source.", h("a.button", { href: "/status" }, "Open the status page"));
  const body = !grouping.groups.length ? empty : view === "map" ? await groupMap(grouping, addressOf) : groupCards(grouping, addressOf);
  return { title: "Looks", main: [heading({ title: "Looks", note: why ?? counted(grouping.groups.length, "visual group") }, views), body] };
}
