import { get } from "../api.js";
import { h } from "../dom.js";
import { topicMenu } from "../editing.js";
import { counted } from "../format.js";
import { gallery, narrowed, viewTabs } from "../gallery.js";
import { findGroup, groupCards, groupedImages, groupIslands, groupView } from "../groups.js";
import { markButtons } from "../mark-buttons.js";
import { termNetwork } from "../network.js";
import { heading, section } from "../parts.js";
import { to } from "../router.js";

const [LISTED_TERMS, DRAWN_TERMS] = [10, 20];

export async function topicPage({ id = "0", group, view }) {
  const { topic, query, network } = await get(`/api/topics/${encodeURIComponent(id)}`);
  const [grouping, topics, edits] = await Promise.all([
    get("/api/groups", { q: query }),
    get("/api/topics"),
    get("/api/edits"),
  ]);
  const address = (values) => to("/topic", { id, ...values });
  const trail = [["Topics", "/"]];
  const open = findGroup(grouping, group);
  if (open) return groupView(open, [...trail, [topic.label, address()]]);

  const { images, filters, count } = view
    ? await narrowed(groupedImages(grouping))
    : { images: groupedImages(grouping) };
  const marks = markButtons(images, "this topic", { setName: topic.label });
  const title = heading(
    { title: topic.label, note: count ?? counted(topic.size, "image"), trail },
    viewTabs("All", "Overview"),
    marks,
    topicMenu(topics, topic, edits),
  );
  const addressOf = (key) => address({ group: key });
  const body = view
    ? [filters, await gallery(images, { islands: groupIslands(grouping, addressOf) })]
    : [await groupCards(grouping, addressOf), topic.terms.length > 0 && terms(topic, query, network)];
  return { title: topic.label, main: [title, body], images };
}

function terms({ terms, parts }, query, network) {
  const addressOf = (term) => to("/search", { q: `${term} ${parts.length > 1 ? `(${query})` : query}` });
  const bars = terms.slice(0, LISTED_TERMS).map(({ term, weight }) => {
    const style = { "--share": weight / (terms[0].weight || 1) };
    return h("li", h("a", { href: addressOf(term), style }, h("bdi", term), h("small", weight.toFixed(2))));
  });
  const size = innerWidth < 720 ? [360, 460] : [760, 340];
  return h(
    ".terms",
    section("Terms", h("ol.bars", bars)),
    network.length > 0 && section("Term network", termNetwork(terms.slice(0, DRAWN_TERMS), network, size, addressOf)),
  );
}
