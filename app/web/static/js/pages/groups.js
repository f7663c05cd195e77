import { get } from "../api.js";
import { h } from "../dom.js";
import { counted } from "../format.js";
import { findGroup, groupCards, groupedImages, groupIslands, groupView } from "../groups.js";
import { pictureMap } from "../map.js";
import { heading, notice, tabs } from "../parts.js";
import { to } from "../router.js";

export async function groupsPage({ group, view }, why) {
  const grouping = await get("/api/groups");
  const addressOf = (key) => to("/groups", { group: key });
  const open = findGroup(grouping, group);
  if (open) return groupView(open, [["Looks", "/groups"]]);
  const images = groupedImages(grouping);
  const views = tabs(
    ["looks", "Groups", "/groups", view !== "map"],
    ["map", "Map", to("/groups", { view: "map" }), view === "map"],
  );
  const title = heading({ title: "Looks", note: why ?? counted(grouping.groups.length, "visual group") }, views);
  if (!images.length) {
    const advice = "The status page says what was skipped and why, and takes another source.";
    return {
      title: "Looks",
      main: [
        title,
        notice("picture", "No pictures yet", advice, h("a.button", { href: "/status" }, "Open the status page")),
      ],
    };
  }
  const body = await (view === "map" ? pictureMap(groupIslands(grouping, addressOf)) : groupCards(grouping, addressOf));
  return { title: "Looks", main: [title, body], images };
}
