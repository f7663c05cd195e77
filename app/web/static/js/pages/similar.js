import { get, pictureAddress } from "../api.js";
import { h } from "../dom.js";
import { grid } from "../grid.js";
import { heading } from "../parts.js";
import { uploadResults } from "../upload.js";

const COUNT = 200;

export async function similarPage({ to = "0", upload }) {
  const { found, file } = upload
    ? await uploadResults(upload, COUNT)
    : { found: await get(`/api/similar/${encodeURIComponent(to)}`, { count: COUNT }) };
  const src = upload ? file && URL.createObjectURL(file) : pictureAddress(to);
  const images = found.map(({ id }) => id);
  const title = heading({
    title: "Similar pictures",
    note: images.length ? "Most alike first" : "There is nothing to compare it with yet",
  });
  if (src)
    title.prepend(
      h("img.asked", { src, alt: "The picture that was asked about", onerror: (event) => event.target.remove() }),
    );
  return { title: "Similar pictures", main: [title, await grid(images)], images };
}
