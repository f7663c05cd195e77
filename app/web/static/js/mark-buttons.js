import { Widget } from "./dom.js";
import { mark, verdictOf } from "./marks.js";
import { iconButton } from "./parts.js";

/** Keep and reject, for these images. It gives the nearest `.markable` around it their verdict. */
export const markButtons = (ids, name, options = {}) => new MarkButtons(ids, name, options);

class MarkButtons extends Widget {
  constructor(ids, name, { tabbable = true }) {
    super();
    this.ids = ids;
    const button = (icon, verdict, verb) =>
      iconButton(icon, `${verb} ${name}`, () => mark(ids, verdict), { "data-verdict": verdict, tabindex: tabbable ? null : -1 });
    this.append(button("check", "keep", "Keep"), button("cross", "reject", "Reject"));
  }

  appear(signal) {
    const show = () => {
      const verdict = verdictOf(this.ids) ?? "";
      this.closest(".markable").dataset.marked = verdict;
      for (const button of this.children) button.ariaPressed = String(button.dataset.verdict === verdict);
    };
    addEventListener("marks", show, { signal });
    show();
  }
}

customElements.define("mark-buttons", MarkButtons);
