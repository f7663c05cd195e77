// HiCluster's page. Its result view shows the ranked list, a phrase's groups, or one group.

import { get } from "../api.js";
import { h } from "../dom.js";
import { askExport } from "../export.js";
import { filterBar, splitQuery } from "../filters.js";
import { counted, number, senseColour } from "../format.js";
import { grid } from "../grid.js";
import { findGroup, groupCards } from "../groups.js";
import { pictureMap } from "../map.js";
import { markButtons } from "../mark-buttons.js";
import { navigation } from "../navigation.js";
import { heading, iconButton, notice, tabs } from "../parts.js";
import { to } from "../router.js";
import { groupView } from "./groups.js";

const MORE = 10000;

export async function searchPage({ q = "", limit, view, ...at }) {
  const [result, facets, banned] = await Promise.all([get("/api/search", { q, limit }), get("/api/facets"), get("/api/bans", { q })]);
  const filters = filterBar(q, facets, (query) => (query ? to("/search", { q: query, limit, view }) : "/"));
  if (!result.total) return { title: q, main: [h("h1.hidden", q), splitQuery(q).filters.length > 0 && filters, nothingFound(result)] };
  const addressOf = (place) => to("/search", { q, limit, ...place });
  const page = (await opened(result, at, addressOf)) ?? (await overview(result, view, filters, addressOf, limit));
  const side = (result.senses.length > 0 || banned.length > 0) && navigation(result, banned, at, addressOf, limit);
  return { ...page, title: page.title ? `${page.title} · ${q}` : q, side, sideKey: q };
}

function nothingFound({ query, suggestion }) {
  const retry = suggestion && h("a.button.primary", { href: to("/search", { q: suggestion }) }, `Did you mean ${suggestion}?`);
  return notice("search", `Nothing matches ${query}`, "Try fewer words or filters, or join words with `OR`.", retry, h("a.button", { href: "/" }, "See the topics"));
}

async function opened(result, at, addressOf) {
  const sense = at.sense === "other" ? { label: "Other", images: result.other, phrases: [] } : result.senses[at.sense - 1];
  if (!sense) return null;
  const phrase = sense.phrases.find(({ text }) => text === at.phrase);
  const colour = senseColour(at.sense === "other" ? null : at.sense - 1);
  const trail = [[result.query, addressOf({})]];
  if (!phrase) {
    const note = counted(sense.images.length, "image") + (at.sense === "other" ? " in no sense" : "");
    const title = heading({ title: sense.label, note, trail, colour }, markButtons(sense.images, "all of these"));
    return { title: sense.label, main: [title, await grid(sense.images)], images: sense.images };
  }
  const place = { sense: at.sense, phrase: phrase.text };
  trail.push([sense.label, addressOf({ sense: at.sense })]);
  const group = findGroup(phrase, at.group);
  if (group) return groupView(group, [...trail, [phrase.text, addressOf(place)]]);
  const note = `${counted(phrase.images.length, "image")} in ${counted(phrase.groups.length, "visual group")}`;
  const title = heading({ title: phrase.text, note, trail, colour }, markButtons(phrase.images, "all of these"));
  return { title: phrase.text, main: [title, groupCards(phrase, (key) => addressOf({ ...place, group: key }))] };
}

async function overview({ query, total, images, senses, other }, view, filters, addressOf, limit) {
  const islands = senses.map((sense, place) => ({ ...sense, colour: senseColour(place), href: addressOf({ sense: place + 1 }) }));
  const senseOf = new Map(islands.flatMap((island) => island.images.map((id) => [id, island])));
  const rest = { label: "Other", images: other, colour: senseColour(), href: addressOf({ sense: "other" }) };
  const more = total > images.length && images.length < MORE && [" · ", h("a", { href: to("/search", { q: query, limit: MORE, view }) }, `Take ${number(Math.min(total, MORE))}`)];
  const cut = total > images.length ? `The best ${number(images.length)} of ` : "";
  const note = [`${cut}${counted(total, "image")}${senses.length ? ` in ${counted(senses.length, "sense")}` : ""}`, more];
  const views = tabs(["grid", "Ranked", addressOf({}), view !== "map"], ["map", "Map", addressOf({ view: "map" }), view === "map"]);
  const exporting = iconButton("download", "Export these results", () => askExport(query, { query, limit }));
  const body = view === "map" ? await pictureMap([...islands, rest]) : await grid(images, (id) => senseOf.get(id));
  return { main: [heading({ title: query, note }, views, exporting), filters, body], images };
}
