// Every element is made here. Text only ever becomes a text node, so crawled text stays text.

const SVG = "http://www.w3.org/2000/svg";

/** `h("a.chip", {href, onclick, style: {"--hue": 20}}, "text", [more])`; null and false are left out. */
export function h(selector, ...contents) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElement(tag || "div"), classes, contents);
}

export function svg(selector, ...contents) {
  const [tag, ...classes] = selector.split(".");
  return furnish(document.createElementNS(SVG, tag), classes, contents);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

function furnish(element, classes, contents) {
  element.classList.add(...classes);
  const attributes = contents[0]?.constructor === Object ? contents.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const rule of Object.entries(value)) element.style.setProperty(...rule);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, contents);
}

/** A custom element whose listeners, given `signal`, end when it leaves the page. */
export class Widget extends HTMLElement {
  #presence;

  connectedCallback() {
    this.#presence = new AbortController();
    this.appear(this.#presence.signal);
  }

  disconnectedCallback() {
    this.#presence.abort();
  }

  whenResized(action, signal) {
    const observer = new ResizeObserver(() => requestAnimationFrame(() => signal.aborted || action()));
    observer.observe(this);
    signal.addEventListener("abort", () => observer.disconnect());
  }
}
