import { fill, Widget } from "./dom.js";
import { keepingPlace } from "./place.js";

/** Shows `draw(read())`, and draws again whenever `event` finds that `read` has a new answer. */
export const live = (event, read, draw = (text) => text) => Object.assign(new LiveView(), { event, read, draw });

class LiveView extends Widget {
  #shown;

  appear(signal) {
    const update = () => {
      const state = this.read();
      const written = JSON.stringify([state]);
      if (written !== this.#shown) keepingPlace(this, () => fill(this, this.draw(state)));
      this.#shown = written;
    };
    addEventListener(this.event, update, { signal });
    update();
  }
}

customElements.define("live-view", LiveView);
