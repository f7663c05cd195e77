import { fill, h } from "./dom.js";
import { prose } from "./parts.js";

const SHOWN_MS = 6000;
const box = document.getElementById("toast");
let timer;

/** A passing message, maybe with one thing to do about it: `{text, run}`. */
export function toast(message, action) {
  const act = () => {
    box.hidePopover();
    action.run();
  };
  box.hidePopover();
  // All outside an open dialog is inert.
  (document.querySelector("dialog[open]") ?? document.body).append(box);
  fill(box, h("span", prose(message)), action && h("button", { type: "button", onclick: act }, action.text));
  box.showPopover();
  clearTimeout(timer);
  timer = setTimeout(() => box.hidePopover(), SHOWN_MS);
}
