// Dragging, pinching, the wheel and taps, as pan, zoom and tap. Points are in pixels from the element's middle.

const TAP_SLACK = 6;

export class Gestures {
  #pointers = new Map();
  #travelled = 0;

  constructor(element, actions, signal) {
    Object.assign(this, { element, actions });
    const on = (type, listener) => element.addEventListener(type, listener, { signal, passive: false });
    on("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      if (!this.#pointers.size) this.#travelled = 0;
      this.#pointers.set(event.pointerId, this.#point(event));
    });
    on("pointermove", (event) => this.#move(event));
    on("lostpointercapture", (event) => this.#pointers.delete(event.pointerId));
    on("click", (event) => this.#travelled < TAP_SLACK && actions.tap(...this.#point(event)));
    on("wheel", (event) => {
      event.preventDefault();
      // A trackpad's pinch comes as a slow wheel with Ctrl held.
      actions.zoom(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), ...this.#point(event));
    });
  }

  #point({ clientX, clientY }) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return [clientX - left - width / 2, clientY - top - height / 2];
  }

  #move(event) {
    const [now, before] = [this.#point(event), this.#pointers.get(event.pointerId)];
    if (!before) return this.actions.hover(...now);
    const distance = ([x, y], [u, v]) => Math.hypot(x - u, y - v);
    const other = [...this.#pointers.values()].find((point) => point !== before);
    this.#pointers.set(event.pointerId, now);
    this.#travelled += distance(now, before);
    if (other) this.actions.zoom(distance(now, other) / Math.max(1, distance(before, other)), ...other);
    else this.actions.pan(now[0] - before[0], now[1] - before[1]);
  }
}
