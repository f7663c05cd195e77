// Square crops for the map, fetched a few at a time and kept no larger than they are drawn.

import { pictureAddress } from "./api.js";

const AT_ONCE = 6;
const SMALL = 64;
const LARGE = 240;
const MOST_LARGE = 1200;

export class MapThumbnails {
  #bitmaps = { [SMALL]: new Map(), [LARGE]: new Map() };
  #queue = [];
  #side = SMALL;
  #loading = 0;

  constructor(onLoad) {
    this.onLoad = onLoad;
  }

  get(id) {
    return this.#bitmaps[this.#side].get(id) ?? this.#bitmaps[SMALL].get(id) ?? this.#bitmaps[LARGE].get(id);
  }

  /** Replaces what was wanted before, so that pictures which have left the view are never fetched. */
  want(ids, pixels) {
    this.#side = pixels > SMALL * 1.2 ? LARGE : SMALL;
    if (this.#bitmaps[LARGE].size > Math.max(MOST_LARGE, 2 * ids.length)) this.#bitmaps[LARGE].clear();
    this.#queue = ids.filter((id) => !this.#bitmaps[this.#side].has(id)).reverse();
    while (this.#loading < AT_ONCE && this.#queue.length) this.#work();
  }

  async #work() {
    this.#loading++;
    while (this.#queue.length) {
      const [id, side] = [this.#queue.pop(), this.#side];
      this.#bitmaps[side].set(id, null);
      this.#bitmaps[side].set(id, await crop(id, side).catch(() => null));
      this.onLoad();
    }
    this.#loading--;
  }
}

async function crop(id, side) {
  const whole = await createImageBitmap(await (await fetch(pictureAddress(id))).blob());
  const short = Math.min(whole.width, whole.height);
  const resize = { resizeWidth: side, resizeHeight: side, resizeQuality: "medium" };
  const square = await createImageBitmap(
    whole,
    (whole.width - short) / 2,
    (whole.height - short) / 2,
    short,
    short,
    resize,
  );
  whole.close();
  return square;
}
