// HiCluster's page. Its result view shows the ranked list, a sense, a phrase's groups, or one group.

import { get } from "../api.js";
import { h } from "../dom.js";
import { askExport } from "../export.js";
import { filterBar, withFilters } from "../filters.js";
import { counted, number, senseColour } from "../format.js";
import { gallery, narrowed, viewTabs } from "../gallery.js";
import { findGroup, groupCards, groupedImages, groupView } from "../groups.js";
import { markButtons } from "../mark-buttons.js";
import { navigation } from "../navigation.js";
import { heading, iconButton, notice } from "../parts.js";
import { go, to } from "../router.js";

const MORE = 10000;

export async function searchPage({ q = "", limit, view, ...at }) {
  if (!q.trim()) return go("/", { replace: true });
  const [found, banned, edits] = await Promise.all(
    ["search", "bans", "edits"].map((route) => get(`/api/${route}`, { q, limit })),
  );
  const result = { ...found, edits };
  const addressOf = (place) => to("/search", { q, limit, ...place });
  const page = (await opened(result, at, addressOf)) ?? (await overview(result, view, addressOf, limit));
  const side = (result.senses.length > 0 || banned.length > 0) && navigation(result, banned, at, addressOf, limit);
  return { ...page, title: page.title ? `${page.title} · ${q}` : q, side, sideKey: q };
}

/** The lists that are opened like a sense, by their names in an address. */
const lists = ({ other, mentions }) => ({
  other: { label: "Other", images: other, phrases: [], note: " in no sense" },
  mentions: { label: "Mentions", images: mentions, phrases: [], note: " near these words, but not known to show them" },
});

async function opened(result, at, addressOf) {
  const sense = result.senses[at.sense - 1] ?? lists(result)[at.sense];
  if (!sense?.images?.length) return null;
  const phrase = sense.phrases.find(({ text }) => text === at.phrase);
  const colour = sense.note ? null : senseColour(at.sense - 1);
  const trail = [[result.query, addressOf({})]];
  const placeOf = (text) => ({ sense: at.sense, phrase: text });
  if (!phrase) {
    const { images, filters, count } = await narrowed(sense.images);
    const marks = markButtons(images, "all of these", { setName: sense.label });
    const title = heading({ title: sense.label, note: count + (sense.note ?? ""), trail, colour }, viewTabs(), marks);
    const islands = sense.phrases.map(({ text, images }) => ({
      label: text,
      images,
      colour,
      href: addressOf(placeOf(text)),
    }));
    const body = await gallery(images, { islands: [...islands, { images, colour: senseColour() }] });
    return { title: sense.label, main: [title, filters, body], images };
  }
  const place = placeOf(phrase.text);
  trail.push([sense.label, addressOf({ sense: at.sense })]);
  const group = findGroup(phrase, at.group);
  if (group) return groupView(group, [...trail, [phrase.text, addressOf(place)]]);
  const note = `${counted(phrase.images.length, "image")} in ${counted(phrase.groups.length, "visual group")}`;
  const title = heading(
    { title: phrase.text, note, trail, colour },
    markButtons(phrase.images, "all of these", { setName: phrase.text }),
  );
  return {
    title: phrase.text,
    main: [title, await groupCards(phrase, (key) => addressOf({ ...place, group: key }))],
    images: groupedImages(phrase),
  };
}

async function overview(result, view, addressOf, limit) {
  const { query, total, images, senses, other, total_mentions: mentions } = result;
  const imagesOf = async (q) => (q ? (await get("/api/search", { q, limit })).images : null);
  const filters = await filterBar(query, imagesOf, (q) => (q ? to("/search", { q, limit, view }) : "/"));
  const mentioned = mentions > 0 && h("a", { href: addressOf({ sense: "mentions" }) }, counted(mentions, "mention"));
  if (!total) return { main: [h("h1.hidden", query), filters, nothingFound(result, mentioned)] };

  const islands = senses.map((sense, place) => ({
    ...sense,
    colour: senseColour(place),
    href: addressOf({ sense: place + 1 }),
  }));
  const senseOf = new Map(islands.flatMap((island) => island.images.map((id) => [id, island])));
  const rest = {
    label: senses.length ? "Other" : null,
    images: other,
    colour: senseColour(),
    href: addressOf({ sense: "other" }),
  };
  const isCut = total > images.length;
  const more =
    isCut &&
    images.length < MORE &&
    h("a", { href: to("/search", { q: query, limit: MORE, view }) }, `Take ${number(Math.min(total, MORE))}`);
  const count = `${isCut ? `The best ${number(images.length)} of ` : ""}${result.estimated ? "about " : ""}${counted(total, "image")}`;
  const note = [
    count,
    senses.length > 0 && ` in ${counted(senses.length, "sense")}`,
    [more, mentioned].map((link) => link && [" · ", link]),
  ];
  const exporting = iconButton("download", "Export these results", () => askExport(query, { query, limit }));
  const title = heading({ title: query, note }, viewTabs("Ranked"), markButtons(images, "all results"), exporting);
  const narrowedBy = (filter) => to("/search", { q: withFilters(query, [filter]), limit });
  const body = await gallery(images, { islands: [...islands, rest], senseOf: (id) => senseOf.get(id), narrowedBy });
  return { main: [title, filters, body], images };
}

function nothingFound({ query, suggestion }, mentioned) {
  const retry =
    suggestion && h("a.button.primary", { href: to("/search", { q: suggestion }) }, `Did you mean ${suggestion}?`);
  const advice = mentioned
    ? "No picture shows it, or has it in its own caption, but some lie near these words."
    : "Try fewer words or filters, or join words with `OR`.";
  if (mentioned) mentioned.className = "button primary";
  return notice(
    "search",
    `Nothing matches ${query}`,
    advice,
    retry,
    mentioned,
    h("a.button", { href: "/" }, "See the topics"),
  );
}
