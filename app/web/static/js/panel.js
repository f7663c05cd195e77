// One image, with all that is known of it.

import { Refusal, get, pictureAddress } from "./api.js";
import { fill, h } from "./dom.js";
import { bytes, dimensions } from "./format.js";
import { icon } from "./icons.js";
import { markButtons } from "./mark-buttons.js";
import { iconButton, notice, outsideLink, section, thumbnail } from "./parts.js";
import { amended, go, params, returnTo, to } from "./router.js";

const MOST_LINKS = 6;
const MOST_REASONS = 4;
const LONG_CAPTION = 90;
const BLOCK_NAMES = {
  label: "Its own caption or name",
  heading: "A heading above it",
  near: "Text beside it",
  middle: "Text nearby",
  far: "Text further off",
  title: "The page's title",
  page: "Elsewhere on the page",
};
let dialog = null;
let neighbours = [];

const close = () => returnTo(amended({ image: null }));

const open = (id) => id && go(amended({ image: id }), { replace: true });

export async function showPanel(id, among) {
  if (!id) return hide();
  const contents = await describe(id).catch((error) => {
    if (error instanceof Refusal) return notice("warning", "That picture cannot be shown", error.message);
    throw error;
  });
  if (params().image !== id) return;
  const place = among.indexOf(id);
  neighbours = place < 0 ? [] : [among[place - 1], among[place + 1]];
  const arrows = ["left", "right"].map((name, side) => {
    return neighbours[side] && iconButton(name, side ? "Next" : "Previous", () => open(neighbours[side]), { "data-side": name });
  });
  dialog ??= document.body.appendChild(h("dialog.panel.markable", { "aria-label": "Image", tabindex: -1, oncancel, onkeydown }));
  dialog.dataset.id = id;
  fill(dialog, iconButton("cross", "Close", close, { "data-side": "close" }), arrows, contents);
  if (!dialog.open) dialog.showModal();
  dialog.focus();
}

function hide() {
  if (!dialog) return;
  const { id } = dialog.dataset;
  dialog.close();
  dialog.remove();
  dialog = null;
  document.querySelector("picture-grid")?.reveal(id);
}

function oncancel(event) {
  event.preventDefault();
  close();
}

function onkeydown(event) {
  if (!event.altKey) open(neighbours[["ArrowLeft", "ArrowRight"].indexOf(event.key)]);
}

async function describe(id) {
  const q = location.pathname === "/search" ? params().q : null;
  const [{ image, duplicates, topics, reasons }, similar] = await Promise.all([get(`/api/images/${encodeURIComponent(id)}`, { q }), get(`/api/similar/${encodeURIComponent(id)}`, { count: 8 })]);
  const facts = [
    ["Size", `${dimensions(image)} · ${image.format.toUpperCase()} · ${bytes(image.bytes)}`],
    ["Licence", outsideLink(image.license)],
    ["Author", image.author],
    ["Date", image.date],
    ["Quality", image.flags.join(", ")],
    ["Pages", links(image.pages)],
    ["Address", links(image.urls)],
  ].filter(([, value]) => value && value.length !== 0);
  const strip = (ids, noun) => h(".strip", ids.map((other, place) => h("a", { href: amended({ image: other }) }, thumbnail(other, `${noun} ${place + 1}`))));
  const stage = h("img", { src: pictureAddress(id, "large"), alt: image.caption || "The picture", style: { "--width": `${Math.max(image.width, 240)}px` } });
  return [
    h(".stage", stage),
    h(
      ".about",
      h(image.caption.length > LONG_CAPTION ? "h2.long" : "h2", { dir: "auto" }, image.caption || "Untitled"),
      h(".row", markButtons([id], "this picture"), h("a.button", { href: to("/similar", { to: id }) }, icon("looks"), "More like this"), h("a.button", { href: pictureAddress(id, "original") }, icon("download"), "Original")),
      h("dl.facts", facts.map(([name, value]) => [h("dt", name), h("dd", value)])),
      reasons.length > 0 && section("Why it matched", reasons.slice(0, MOST_REASONS).map(reason)),
      topics.length > 0 && section("Topics", h(".row", topics.map((topic) => h("a.chip", { href: to("/topic", { id: topic.id }) }, topic.label)))),
      duplicates.length > 0 && section("Duplicates", strip(duplicates, "Duplicate")),
      similar.length > 0 && section("Similar", strip(similar.map((one) => one.id), "Similar picture")),
    ),
  ];
}

function links(addresses) {
  const rest = addresses.length - MOST_LINKS;
  return [...addresses.slice(0, MOST_LINKS).map(outsideLink), ...(rest > 0 ? [h("span.muted", `and ${rest} more`)] : [])];
}

function reason({ block, words, text }) {
  const pattern = new RegExp(`(${words.map((word) => word.replace(/[^\p{L}\p{N}\p{M}]/gu, ".")).join("|")})`, "u");
  const parts = text.split(pattern).map((part, place) => (place % 2 ? h("mark", part) : part));
  return h("p.reason", h("small", BLOCK_NAMES[block]), h("span", { dir: "auto" }, parts));
}
