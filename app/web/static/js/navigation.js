// HiCluster's navigation view: a box for each sense, its key phrases, and a thumbnail for each visual group.

import { h } from "./dom.js";
import { ban, senseMenu } from "./editing.js";
import { counted, number, senseColour } from "./format.js";
import { namedGroups } from "./groups.js";
import { icon } from "./icons.js";
import { markButtons } from "./mark-buttons.js";
import { dot, iconButton, thumbnail } from "./parts.js";
import { roving } from "./roving.js";

const MOST_GROUPS = 5;

/** `at` is the open `{sense, phrase, group}`, and `addressOf` gives the address of any such. */
export function navigation(result, banned, at, addressOf, limit) {
  const link = (selector, place, attributes, ...contents) => {
    const current = ["sense", "phrase", "group"].every((key) => place[key] === at[key]);
    return h(selector, { href: addressOf(place), "aria-current": current && "true", ...attributes }, contents);
  };
  const line = (selector, place, text, images, lead) =>
    link(selector, place, { title: text }, lead, h("bdi", text), h("small", number(images.length)));

  function phraseItem(sense, phrase) {
    const place = { sense, phrase: phrase.text };
    const groups = namedGroups(phrase)
      .filter(({ key }) => key !== "outliers")
      .slice(0, MOST_GROUPS);
    const tools = h(
      ".tools",
      markButtons(phrase.images, phrase.text, { setName: phrase.text }),
      iconButton("ban", `Ban the phrase ${phrase.text}`, () => ban(result.query, phrase.text)),
    );
    const looks = groups.map(({ key, name, images }) => {
      const title = `${name}, ${counted(images.length, "image")}`;
      return link("a", { ...place, group: key }, { title }, thumbnail(images[0], title));
    });
    return h(
      "li.phrase.markable",
      h(".line", line("a.name", place, phrase.text, phrase.images), tools),
      h(".looks", looks),
    );
  }

  const boxes = result.senses.map((sense, place) => {
    const key = String(place + 1);
    const tools = h(
      ".tools",
      markButtons(sense.images, `the sense ${sense.label}`, { setName: sense.label }),
      senseMenu(result, sense, limit),
    );
    const title = h(".line", line("a.name", { sense: key }, sense.label, sense.images, dot(senseColour(place))), tools);
    return h(
      "li.sense.markable",
      { "data-scrolls": `sense ${key}` },
      title,
      h(
        "ul",
        sense.phrases.map((phrase) => phraseItem(key, phrase)),
      ),
    );
  });
  const allow = (phrase) =>
    h(
      "button.chip",
      { type: "button", title: "Allow again", onclick: () => ban(result.query, phrase, false) },
      h("s", phrase),
      icon("undo"),
    );
  const nav = h(
    "nav.senses",
    { "aria-label": "Senses", "data-scrolls": "senses" },
    line("a.name.plain.all", {}, "All results", result.images),
    h("ul.boxes", boxes),
    result.senses.length > 0 &&
      result.other.length > 0 &&
      line("a.name.plain", { sense: "other" }, "Other", result.other),
    result.mentions.length > 0 && line("a.name.plain", { sense: "mentions" }, "Mentions", result.mentions),
    banned.length > 0 && h(".row.banned", banned.map(allow)),
  );
  return roving(nav, "a, .round, .chip", at.sense ? "[aria-current]" : ".looks a");
}
