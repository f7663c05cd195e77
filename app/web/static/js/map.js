// The zoomable map. The server gives each picture a cell; this draws the cells in view on a canvas.

import { inquire } from "./api.js";
import { h, Widget } from "./dom.js";
import { number } from "./format.js";
import { Gestures } from "./gestures.js";
import { MapThumbnails } from "./map-thumbnails.js";
import { dot, iconButton } from "./parts.js";
import { openImage, pageAddress } from "./router.js";
import { roving } from "./roving.js";

const MOST_PICTURES = 5000;
const LARGEST_CELL = 320; // pixels
const SMALLEST_PICTURED = 5;
const SIGN_MARGIN = 4;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Islands are `{colour, images}`, maybe with a `label` and its `href`. Past the limit, each shows the same share of its pictures. */
export async function pictureMap(islands) {
  const total = islands.reduce((sum, island) => sum + island.images.length, 0);
  const share = Math.min(1, MOST_PICTURES / total);
  const asked = islands.map(({ images }) => images.slice(0, Math.ceil(images.length * share)));
  const places = await inquire("/api/map", asked);
  return new PictureMap(
    islands.map((island, place) => ({ ...island, cells: places[place] })).filter(({ cells }) => cells.length),
  );
}

class PictureMap extends Widget {
  #canvas = h("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": "Map. Arrows move, plus and minus zoom, Enter opens the picture in the middle.",
  });
  #thumbnails = new MapThumbnails(() => this.#redraw());
  #view = { x: 0, y: 0, cell: 1 }; // the point in the middle, in cells, and a cell's size in pixels
  #smallestCell = 1;
  #storageKey = `map ${pageAddress()}`;
  #frame = 0;

  constructor(islands) {
    super();
    this.islands = islands;
    this.cells = islands.flatMap((island) => island.cells);
    this.extent = ["x", "y"].map((axis) => Math.max(0, ...this.cells.map((cell) => cell[axis])) + 1);
    for (const island of islands) {
      const [xs, ys] = ["x", "y"].map((axis) => island.cells.map((cell) => cell[axis]));
      island.anchor = [(Math.min(...xs) + Math.max(...xs) + 1) / 2, Math.min(...ys)];
      island.sign = h(
        island.label ? "a.sign" : "span",
        { href: island.href },
        island.label && [dot(island.colour), h("bdi", island.label), h("small", number(island.images.length))],
      );
    }
    const tools = [
      iconButton("plus", "Zoom in", () => this.#zoom(1.6), { "data-repeats": true }),
      iconButton("minus", "Zoom out", () => this.#zoom(1 / 1.6), { "data-repeats": true }),
      iconButton("fit", "Show all", () => this.#fit()),
    ];
    this.append(this.#canvas, ...islands.map((island) => island.sign), h(".map-tools", tools));
    roving(this, ".sign");
  }

  appear(signal) {
    const actions = {
      pan: (right, down) => this.#pan(right, down),
      zoom: (factor, x, y) => this.#zoom(factor, x, y),
      tap: (x, y) => this.#open(x, y),
      hover: (x, y) => this.classList.toggle("over-picture", Boolean(this.#cellAt(x, y))),
    };
    new Gestures(this.#canvas, actions, signal);
    this.#canvas.addEventListener("keydown", (event) => this.#steer(event), { signal });
    signal.addEventListener("abort", () => this.#thumbnails.want([]));
    this.whenResized(() => this.#resume(), signal);
  }

  /** The view in which the person left this map, which outlasts a resize and a reload. */
  #resume() {
    const left = JSON.parse(sessionStorage.getItem(this.#storageKey));
    this.#fit();
    if (!left) return;
    this.#view = { ...left, cell: Math.max(left.cell, this.#smallestCell) };
    this.#pan(0, 0);
  }

  #fit() {
    sessionStorage.removeItem(this.#storageKey);
    const [columns, rows] = this.extent;
    this.#smallestCell = Math.min(120, (this.clientWidth - 32) / columns, (this.clientHeight - 72) / rows);
    this.#view = { x: columns / 2, y: rows / 2 - 12 / this.#smallestCell, cell: this.#smallestCell };
    this.#redraw();
  }

  #pan(right, down) {
    const view = this.#view;
    view.x = Math.max(0, Math.min(this.extent[0], view.x - right / view.cell));
    view.y = Math.max(0, Math.min(this.extent[1], view.y - down / view.cell));
    sessionStorage.setItem(this.#storageKey, JSON.stringify(view));
    this.#redraw();
  }

  /** About a point given in pixels from the middle. */
  #zoom(factor, x = 0, y = 0) {
    const before = this.#view.cell;
    this.#view.cell = Math.max(this.#smallestCell, Math.min(LARGEST_CELL, before * factor));
    const growth = this.#view.cell / before - 1;
    this.#pan(-x * growth, -y * growth);
  }

  #cellAt(x, y) {
    const view = this.#view;
    const [column, row] = [Math.floor(view.x + x / view.cell), Math.floor(view.y + y / view.cell)];
    return this.cells.find((cell) => cell.x === column && cell.y === row);
  }

  #open(x, y) {
    const cell = this.#cellAt(x, y);
    if (cell) openImage(cell.id);
  }

  #steer(event) {
    const step = -this.#view.cell * Math.ceil(30 / this.#view.cell);
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (ARROWS[event.key]) this.#pan(...ARROWS[event.key].map((sign) => sign * step));
    else if ("+=-".includes(event.key)) this.#zoom(event.key === "-" ? 1 / 1.4 : 1.4);
    else if (event.key === "Enter") this.#open(0, 0);
    else return;
    event.preventDefault();
  }

  #redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.isConnected) this.#draw();
    });
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this;
    const { x, y, cell: size } = this.#view;
    const onScreen = (column, row) => [width / 2 + (column - x) * size, height / 2 + (row - y) * size];
    Object.assign(this.#canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = this.#canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const seen = [];
    const [rim, seam] = [Math.min(6, 1 + size / 12), Math.min(3, size / 24)];
    for (const island of this.islands) {
      pen.fillStyle = island.colour;
      for (const cell of island.cells) {
        const [left, top] = onScreen(cell.x, cell.y);
        if (left < -size || top < -size || left > width || top > height) continue;
        pen.fillRect(left - rim, top - rim, size + 2 * rim, size + 2 * rim);
        seen.push({ id: cell.id, left, top });
      }
      const [middle, top] = onScreen(...island.anchor);
      const half = island.sign.offsetWidth / 2 + SIGN_MARGIN;
      const left = middle < 0 || middle > width ? middle : Math.max(half, Math.min(width - half, middle));
      island.sign.style.translate = `calc(${Math.round(left)}px - 50%) calc(${Math.round(top - rim - 2)}px - 100%)`;
    }
    const pictured = size >= SMALLEST_PICTURED ? seen : [];
    this.#thumbnails.want(
      pictured.map(({ id }) => id),
      size * devicePixelRatio,
    );
    for (const { id, left, top } of pictured) {
      const bitmap = this.#thumbnails.get(id);
      if (bitmap) pen.drawImage(bitmap, left + seam, top + seam, size - 2 * seam, size - 2 * seam);
    }
    this.#hideCoveredSigns();
  }

  /** Where two signs collide, the more important sense's stays. */
  #hideCoveredSigns() {
    const shown = [];
    for (const [sign, a] of this.islands.map(({ sign }) => [sign, sign.getBoundingClientRect()])) {
      const covered = shown.some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom);
      sign.style.visibility = covered ? "hidden" : "";
      if (!covered) shown.push(a);
    }
  }
}

customElements.define("picture-map", PictureMap);
