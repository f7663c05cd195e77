// All that is known of one image.

import { get, pictureAddress } from "./api.js";
import { reportFailure } from "./changes.js";
import { h } from "./dom.js";
import { splitButton } from "./findings.js";
import { bytes, dimensions } from "./format.js";
import { icon } from "./icons.js";
import { markButtons } from "./mark-buttons.js";
import { iconButton, imageLink, outsideLink, section, thumbnail } from "./parts.js";
import { askRemoval } from "./removal.js";
import { params, to } from "./router.js";
import { roving } from "./roving.js";
import { toast } from "./toast.js";

const MOST_LINKS = 6;
const MOST_REASONS = 5;
const SIMILAR = 8;
const LONG_CAPTION = 90;
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}]/u;
const SEEN = { shows: "The picture shows it", ocr: "Text in the picture" };
const BLOCKS = {
  label: "Its own caption or name",
  heading: "A heading above it",
  near: "Text beside it",
  middle: "Text nearby",
  far: "Text further off",
  title: "The page's title",
  page: "Elsewhere on the page",
};

/** The panel's `contents`, and the `related` images that they link to. */
export async function imageDetails(id) {
  const q = location.pathname === "/search" ? params().q : null;
  const key = encodeURIComponent(id);
  const [details, neighbours] = await Promise.all([
    get(`/api/images/${key}`, { q }),
    get(`/api/similar/${key}`, { count: SIMILAR }),
  ]);
  const { image, duplicates, topics, reasons } = details;
  const similar = neighbours.map((one) => one.id);
  const picture = h("img", {
    src: pictureAddress(id, "large"),
    alt: image.caption || "The picture",
    style: { "--width": `${Math.max(image.width, 240)}px` },
  });
  const about = h(
    ".about",
    { tabindex: -1, "data-scrolls": "about" },
    h(image.caption.length > LONG_CAPTION ? "h2.long" : "h2", { dir: "auto" }, image.caption || fileName(image)),
    actions(id),
    reasons.length > 0 && section("Why it matched", reasons.slice(0, MOST_REASONS).map((one) => reason(one, image))),
    facts(details),
    image.captures.length > 0 && section("Captures", h("ol.captures", image.captures.map(capture))),
    topics.length > 0 &&
      section(
        "Topics",
        h(
          ".row",
          topics.map((topic) => h("a.chip", { href: to("/topic", { id: topic.id }) }, h("bdi", topic.label))),
        ),
      ),
    duplicates.length > 0 &&
      section("Duplicates", strip(duplicates, "Duplicate"), image.duplicate_of && splitButton(id)),
    similar.length > 0 && section("Similar", strip(similar, "Similar picture")),
  );
  return { contents: [h(".stage", picture), about], related: [...duplicates, ...similar] };
}

const fileName = ({ path }) => path?.split("/").at(-1) || "Untitled";

function actions(id) {
  return h(
    ".row",
    markButtons([id], "this picture"),
    h("a.button", { href: to("/similar", { to: id }) }, icon("looks"), "More like this"),
    h("a.round", { href: pictureAddress(id, "original"), title: "Download the original" }, icon("download")),
    iconButton("trash", "Remove from the collection", () => askRemoval(id, "this picture")),
  );
}

function facts({ image }) {
  const distinct = (key) => [...new Set(image.samples.map((sample) => sample[key]).filter(Boolean))].join(", ");
  const rows = [
    ["Label", distinct("label")],
    ["Split", distinct("split")],
    ...Object.entries(image.columns)
      .filter(([, value]) => value !== null && value !== image.caption)
      .map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
    ["Size", `${dimensions(image)} · ${image.format.toUpperCase()} · ${bytes(image.bytes)}`],
    ["Licence", outsideLink(image.license)],
    ["Author", image.author],
    ["Date", image.date],
    ["Quality", image.flags.join(", ")],
    ["Pages", addresses(image.pages)],
    ["Address", addresses(image.urls)],
  ];
  return h(
    "dl.facts",
    rows.filter(([, value]) => value && value.length !== 0).map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}

const strip = (ids, noun) =>
  roving(
    h(
      ".strip",
      ids.map((id, place) => imageLink(id, thumbnail(id, `${noun} ${place + 1}`))),
    ),
    "a",
  );

function copyButton(label, text) {
  // Browsers lend their clipboard only to pages on loopback or HTTPS.
  const copy = () => navigator.clipboard.writeText(text).then(() => toast("Copied."), reportFailure);
  return navigator.clipboard && iconButton("copy", label, copy);
}

function addresses(all) {
  const rest = all.length - MOST_LINKS;
  const lines = all.slice(0, MOST_LINKS).map((address) => {
    const text = address.startsWith("file://") ? decodeURIComponent(address.slice("file://".length)) : address;
    return h(".copyable", outsideLink(text), copyButton("Copy the address", text));
  });
  return rest > 0 ? [...lines, h("span.muted", `and ${rest} more`)] : lines;
}

function capture({ time, url, archive, offset, record_id: record }) {
  const when = time.replace("T", " ").replace("Z", " UTC");
  const where = [archive, offset != null && `offset ${offset}`, record && `record ${record}`]
    .filter(Boolean)
    .join(", ");
  const citation = `${url}, captured ${when}. In ${where}.`;
  return h(
    "li.copyable",
    h("div", h("time", { datetime: time }, when), h("small", `${url} · ${where}`)),
    copyButton("Copy the citation", citation),
  );
}

/** Whole words only, in scripts that have spaces between them. */
function wordPattern(word) {
  const exact = word.replace(/[^\p{L}\p{N}\p{M}]/gu, ".");
  return UNSPACED.test(word) ? exact : `(?<![\\p{Lowercase}\\p{M}])${exact}(?![\\p{Lowercase}\\p{M}])`;
}

function reason({ kind, block, words, text }, { pages }) {
  const place = block === "title" && !pages.length ? "Its folder or title" : BLOCKS[block];
  const evidence = SEEN[kind] ?? place + (kind === "mention" ? " mentions it" : "");
  const parts = words.length ? text.split(new RegExp(`(${words.map(wordPattern).join("|")})`, "u")) : [text];
  return h(
    "p.reason",
    h("small", evidence),
    h(
      "span",
      { dir: "auto" },
      parts.map((part, place) => (place % 2 ? h("mark", part) : part)),
    ),
  );
}
