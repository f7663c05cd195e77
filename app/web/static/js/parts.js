// Small pieces that many views share.

import { pictureAddress } from "./api.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { amended } from "./router.js";
import { roving } from "./roving.js";

export const thumbnail = (id, alt = "") =>
  h("img", { loading: "lazy", decoding: "async", src: pictureAddress(id), alt });

/** A link that opens the image panel. */
export const imageLink = (id, ...contents) => h("a", { href: amended({ image: id }), "data-image": id }, contents);

export const collage = (ids) =>
  h(
    ".collage",
    { "data-count": ids.length },
    ids.map((id) => thumbnail(id)),
  );

export function iconButton(name, label, onclick, attributes = {}) {
  return h("button.round", { type: "button", title: label, "aria-label": label, onclick, ...attributes }, icon(name));
}

export const button = (name, label, onclick) =>
  h("button.button", { type: "button", onclick }, icon(name), h("span", label));

export const primaryButton = (label, onclick) => h("button.button.primary", { type: "button", onclick }, label);

/** A path or address, which may break after a slash. */
export const breakable = (path) => path.split(/(?<=\/)(?!\/)/).map((part) => [part, h("wbr")]);

/** Crawled addresses are links only if they are web addresses; `javascript:` and the rest stay text. */
export function outsideLink(address) {
  if (!/^https?:\/\//i.test(address)) return h("span.address", breakable(address));
  const text = address.replace(/^https?:\/\//i, "");
  return h("a.address", { href: address, target: "_blank", rel: "noopener noreferrer" }, breakable(text));
}

/** A message in which `this` is code. */
export const prose = (text) => text.split("`").map((part, place) => (place % 2 ? h("code", part) : part));

export function notice(name, title, advice, ...actions) {
  return h(".notice", icon(name), h("h2", title), h("p", prose(advice)), h(".row", actions));
}

/** A page's title, under the links that lead back up. */
export function heading({ title, note, trail = [], colour }, ...actions) {
  const steps = trail.map(([text, href]) => [h("a", { href, dir: "auto" }, text), icon("right")]);
  return h(
    "header.heading.markable",
    h(
      ".titles",
      steps.length > 0 && roving(h("nav.trail", { "aria-label": "Breadcrumb" }, steps), "a"),
      h("h1", colour && dot(colour), h("bdi", title)),
      note && h("p.muted", note),
    ),
    roving(h(".row", { role: "toolbar", "aria-label": "Actions" }, actions), ".tabs a, .button, .round"),
  );
}

export const dot = (colour, title) => h("span.dot", { style: { background: colour }, title });

/** Links to the views of one thing, each `[icon, text, address, is current]`. */
export function tabs(...views) {
  const links = views.filter(Boolean).map(([name, text, href, current]) => {
    return h("a", { href, "aria-current": current && "page" }, name && icon(name), text);
  });
  return h("nav.tabs", { "aria-label": "Views" }, links);
}

export const section = (title, ...contents) => h("section", h("h2", title), contents);

export function table(headers, rows) {
  const body = rows.map((cells) =>
    h(
      "tr",
      cells.map((cell) => h("td", cell)),
    ),
  );
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        headers.map((header) => h("th", header)),
      ),
    ),
    h("tbody", body),
  );
}
