// Keys, and what they act on: the thing that was last pointed at or moved to.

import { undo } from "./changes.js";
import { showHelp } from "./help.js";
import { focusSearch } from "./searchbox.js";

let pointing = false;
let movedTo = null; // by keyboard; a click also leaves the focus behind, but means nothing by it

function inHand() {
  const hovered = [...document.querySelectorAll(".markable:hover")].at(-1);
  const focused = movedTo === document.activeElement ? movedTo.closest(".markable") : null;
  return document.querySelector("dialog.markable[open]") ?? (pointing ? (hovered ?? focused) : (focused ?? hovered));
}

/** Presses the button of the thing in hand that stands for this verdict. */
function press(verdict) {
  const holder = inHand();
  const buttons = [...(holder?.querySelectorAll(`[data-verdict="${verdict}"]`) ?? [])];
  buttons.find((button) => button.closest(".markable") === holder)?.click();
}

const KEYS = { "/": focusSearch, "?": showHelp, k: () => press("keep"), x: () => press("reject"), u: () => undo() };

/** The second click of a double click would take back a mark, start a job again, or hit what the first opened. */
function ignoreRepeatedClick(event) {
  const { detail, target } = event;
  if (detail < 2 || !(target.closest("button:not([data-repeats]), dialog a") || target.matches("dialog"))) return;
  event.preventDefault();
  event.stopPropagation();
}

export function startKeys() {
  addEventListener("pointermove", () => (pointing = true));
  addEventListener("focusin", ({ target }) => {
    movedTo = target.matches(":focus-visible") ? target : null;
    pointing &&= !movedTo;
  });
  for (const type of ["mousedown", "click"]) addEventListener(type, ignoreRepeatedClick, { capture: true });
  addEventListener("keydown", (event) => {
    const action = KEYS[event.key?.toLowerCase()];
    const typing = event.target.closest("input, select, textarea, dialog.sheet");
    if (!action || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) action();
  });
}
