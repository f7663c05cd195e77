// Justified rows of pictures. Only the rows near the window exist, and cards load as the scroll nears them.

import { cards } from "./api.js";
import { Widget } from "./dom.js";
import { tile } from "./tile.js";

const GAP = 8;
const TEXT_HEIGHT = 46;
const FIRST_BATCH = 200;
const LARGEST_BATCH = 2000;
const OVERSCAN = 600; // pixels above and below the window

/** `senseOf(id)` may give the `{label, colour}` to show beside a picture. */
export async function grid(ids, senseOf) {
  const element = new PictureGrid(ids, senseOf);
  await element.loadMore();
  return element;
}

const aspect = ({ width, height }) => Math.min(2.4, Math.max(0.62, width / height));

/** A box `{row, left, top, width, height}` for each card, in rows that fill `width` at near the ideal height. */
function justify(cards, width) {
  const ideal = Math.min(190, 64 + width / 9);
  const boxes = [];
  for (let start = 0, top = 0, row = 0; start < cards.length; row++) {
    let end = start;
    let sum = 0;
    while (
      end < cards.length &&
      (end === start || (sum + aspect(cards[end]) / 2) * ideal < width - GAP * (end - start))
    ) {
      sum += aspect(cards[end++]);
    }
    const filling = (width - GAP * (end - start - 1)) / sum;
    const height = Math.round(end === cards.length && filling > ideal * 1.2 ? ideal : filling);
    const scale = Math.min(filling, height + 0.5);
    for (let left = 0; start < end; start++) {
      boxes.push({ row, left, top, width: aspect(cards[start]) * scale, height: height + TEXT_HEIGHT });
      left += boxes.at(-1).width + GAP;
    }
    top += height + TEXT_HEIGHT + GAP;
  }
  return boxes;
}

class PictureGrid extends Widget {
  #cards = [];
  #boxes = [];
  #tiles = new Map(); // by place
  #asked = 0;
  #loading = null;
  #current = 0; // the one tile that Tab stops at
  #width = 0;

  constructor(ids, senseOf) {
    super();
    Object.assign(this, { ids, senseOf });
  }

  appear(signal) {
    this.role = "list";
    addEventListener("scroll", () => this.#draw(), { signal, passive: true });
    this.addEventListener("keydown", (event) => this.#steer(event), { signal });
    this.whenResized(() => this.clientWidth === this.#width || this.#arrange(), signal);
    this.#arrange();
  }

  loadMore() {
    const end = Math.min(this.ids.length, this.#asked + Math.min(LARGEST_BATCH, this.#asked + FIRST_BATCH));
    this.#loading ??= cards(this.ids.slice(this.#asked, end))
      .finally(() => (this.#loading = null))
      .then((more) => {
        this.#cards.push(...more);
        this.#asked = end;
        if (this.isConnected) this.#arrange();
      });
    return this.#loading;
  }

  /** Focus a picture's tile, if the grid has come that far. */
  reveal(id) {
    this.#focus(this.#cards.findIndex((card) => card.id === id));
  }

  #arrange() {
    this.#width = this.clientWidth;
    this.#boxes = justify(this.#cards, this.#width);
    const last = this.#boxes.at(-1);
    this.style.height = last ? `${((last.top + last.height) * this.ids.length) / this.#asked}px` : 0;
    for (const [place, element] of this.#tiles) this.#position(element, place);
    this.#draw();
  }

  #draw() {
    const top = -this.getBoundingClientRect().top - OVERSCAN;
    const bottom = top + innerHeight + 2 * OVERSCAN;
    const wanted = new Set();
    this.#boxes.forEach((box, place) => {
      if ((box.top + box.height > top && box.top < bottom) || place === this.#current) wanted.add(place);
    });
    for (const [place, element] of this.#tiles) {
      if (!wanted.has(place) && this.#tiles.delete(place)) element.remove();
    }
    // Tiles that stay are never moved, which would take their focus.
    let previous = null;
    for (const place of wanted) {
      if (!this.#tiles.has(place))
        this.insertBefore(this.#create(place), previous ? previous.nextSibling : this.firstChild);
      previous = this.#tiles.get(place);
    }
    if (this.#asked < this.ids.length && bottom + OVERSCAN > (this.#boxes.at(-1)?.top ?? 0)) this.loadMore();
  }

  #create(place) {
    const card = this.#cards[place];
    const element = tile(card, this.senseOf?.(card.id));
    Object.assign(element, { ariaPosInSet: place + 1, ariaSetSize: this.ids.length });
    element.firstChild.tabIndex = place === this.#current ? 0 : -1;
    element.addEventListener("focusin", () => this.#makeCurrent(place));
    this.#position(element, place);
    this.#tiles.set(place, element);
    return element;
  }

  #position(element, place) {
    for (const side of ["left", "top", "width", "height"]) element.style[side] = `${this.#boxes[place][side]}px`;
  }

  #makeCurrent(place) {
    this.#current = place;
    for (const [other, element] of this.#tiles) element.firstChild.tabIndex = other === place ? 0 : -1;
  }

  #focus(place) {
    if (!this.#boxes[place]) return;
    this.#makeCurrent(place);
    this.#draw();
    const link = this.#tiles.get(place).firstChild;
    link.focus({ preventScroll: true });
    link.scrollIntoView({ block: "nearest" });
  }

  #steer(event) {
    const here = this.#boxes[this.#current];
    const inRow = (row) =>
      this.#boxes.findLastIndex((box) => box.row === row && box.left <= here.left + here.width / 2);
    const target = {
      ArrowLeft: () => this.#current - 1,
      ArrowRight: () => this.#current + 1,
      ArrowUp: () => inRow(here.row - 1),
      ArrowDown: () => inRow(here.row + 1),
      Home: () => 0,
    }[event.key];
    if (!target || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.#focus(target());
  }
}

customElements.define("picture-grid", PictureGrid);
