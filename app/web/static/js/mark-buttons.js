import { Widget } from "./dom.js";
import { shares, toggle } from "./marks.js";
import { iconButton } from "./parts.js";

/** Keep and reject, for these images. It gives the nearest `.markable` around it their verdict. */
export const markButtons = (ids, name, options = {}) => new MarkButtons(ids, name, options);

class MarkButtons extends Widget {
  /** `setName` is what to propose if this is the first mark, and so makes a set. */
  constructor(ids, name, { tabbable = true, setName }) {
    super();

    this.ids = ids;
    const button = (icon, verdict, verb) => {
      const attributes = { "data-verdict": verdict, tabindex: tabbable ? null : -1 };
      return iconButton(icon, `${verb} ${name}`, () => toggle(ids, verdict, setName), attributes);
    };
    this.append(button("check", "keep", "Keep"), button("cross", "reject", "Reject"));
  }

  appear(signal) {
    const show = () => {
      const share = shares(this.ids);
      const whole = Object.keys(share).find((verdict) => share[verdict] === 1);
      this.closest(".markable").dataset.marked = whole ?? (share.keep || share.reject ? "partly" : "");
      for (const button of this.children) {
        const own = share[button.dataset.verdict];
        button.ariaPressed = own === 1 ? "true" : own ? "mixed" : "false";
        button.style.setProperty("--share", own);
      }
    };
    addEventListener("marks", show, { signal });
    show();
  }
}

customElements.define("mark-buttons", MarkButtons);
