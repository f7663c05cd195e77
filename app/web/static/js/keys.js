import { showHelp } from "./help.js";
import { mark, undo } from "./marks.js";
import { focusSearch } from "./searchbox.js";

/** What has the focus or, failing that, what is under the pointer. */
function markInHand(verdict) {
  const hovered = [...document.querySelectorAll(".markable:hover")].at(-1);
  const holder = document.activeElement.closest(".markable") ?? hovered;
  const buttons = holder && [...holder.querySelectorAll("mark-buttons")].find((one) => one.closest(".markable") === holder);
  if (buttons) mark(buttons.ids, verdict);
}

const KEYS = { "/": focusSearch, "?": showHelp, k: () => markInHand("keep"), x: () => markInHand("reject"), u: undo };

export function startKeys() {
  addEventListener("keydown", (event) => {
    const action = KEYS[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
    event.preventDefault();
    action();
  });
}
