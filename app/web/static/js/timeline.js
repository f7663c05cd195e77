// Pictures by their dates. One that an archive captured several times stands under each.

import { inquire } from "./api.js";
import { h } from "./dom.js";
import { counted } from "./format.js";
import { imageLink, notice, thumbnail } from "./parts.js";
import { roving } from "./roving.js";

const SHOWN = 8;

/** `addressOf(filter)` gives the address of the pictures that pass one more filter. */
export async function timeline(images, addressOf) {
  const periods = await inquire("/api/timeline", images);
  if (!periods.length)
    return notice("timeline", "None of these has a date", "Dates come from archives, cameras, pages and tables.");
  const most = Math.max(...periods.map((one) => one.images.length));
  const dated = new Set(periods.flatMap((one) => one.images));
  const rows = periods.map(({ period, images }) => {
    const bar = h(
      "a.period",
      { href: addressOf(`date:${period}`), style: { "--share": images.length / most } },
      h("strong", period),
      h("small", counted(images.length, "image")),
    );
    return h(
      "li",
      bar,
      h(
        ".strip",
        images.slice(0, SHOWN).map((id, place) => imageLink(id, thumbnail(id, `Picture ${place + 1} of ${period}`))),
      ),
    );
  });
  return [
    roving(h("ol.timeline", rows), "a"),
    dated.size < images.length && h("p.muted", `With no date: ${counted(images.length - dated.size, "image")}.`),
  ];
}
