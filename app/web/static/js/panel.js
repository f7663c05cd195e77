// The dialog that shows one image over a page, and walks through the page's others.

import { Refusal } from "./api.js";
import { fill, h } from "./dom.js";
import { imageDetails } from "./image-details.js";
import { iconButton, notice } from "./parts.js";
import { keepingPlace } from "./place.js";
import { closeImage, openImage, params } from "./router.js";

let dialog = null;
let walked = []; // the images that the arrows lead through
let linked = []; // those that the open image links to

export async function showPanel(id, among) {
  if (!id) return hide();
  const details = await imageDetails(id).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return { contents: notice("warning", "That picture cannot be shown", error.message), related: [] };
  });
  if (params().image !== id) return;
  walked = [among, walked, linked].find((images) => images.includes(id)) ?? [id, ...details.related];
  linked = details.related;
  const arrow = (side, label, step) =>
    neighbour(id, step) && iconButton(side, label, () => walk(step), { "data-side": side, "data-repeats": true });
  const close = iconButton("cross", "Close", closeImage, { "data-side": "close" });
  const redraw = () => fill(dialog, close, arrow("left", "Previous", -1), arrow("right", "Next", 1), details.contents);
  dialog ??= document.body.appendChild(
    h("dialog.panel.markable", { "aria-label": "Image", tabindex: -1, oncancel, onkeydown }),
  );
  if (dialog.dataset.id === id) return keepingPlace(dialog, redraw);
  dialog.dataset.id = id;
  redraw();
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  (dialog.querySelector(".about") ?? dialog).focus({ preventScroll: true }); // so that up and down scroll it
}

const neighbour = (id, step) => walked[walked.indexOf(id) + step];

function walk(step) {
  const next = neighbour(params().image, step);
  if (next) openImage(next, { replace: true });
}

function hide() {
  if (!dialog) return;
  const { id } = dialog.dataset;
  dialog.close();
  dialog.remove();
  [dialog, walked, linked] = [null, [], []];
  for (const grid of document.querySelectorAll("picture-grid")) grid.reveal(id);
}

function oncancel(event) {
  event.preventDefault();
  closeImage();
}

function onkeydown(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step && !event.altKey && !event.defaultPrevented) walk(step);
}
