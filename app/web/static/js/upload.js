// Searching by a picture that is dropped, pasted or chosen.

import { Refusal, send } from "./api.js";
import { h } from "./dom.js";
import { pulse } from "./pulse.js";
import { go, to } from "./router.js";

const MOST_BYTES = 50e6; // the server's limit; checking here saves the upload
const OWN_PICTURE = /\/pictures\/([0-9a-f]+)\/|[?&]image=([0-9a-f]+)/;
const files = new Map();

export function choosePicture() {
  h("input", { type: "file", accept: "image/*", onchange: (event) => searchBy(event.target.files[0]) }).click();
}

/** What looks like an upload. The answer is kept for this tab and snapshot; the picture is stored nowhere. */
export async function uploadResults(key, count) {
  const file = files.get(key);
  const answer = `upload ${key} ${pulse.snapshot}`;
  if (!sessionStorage.getItem(answer)) {
    if (!file) throw new Refusal("That picture was not kept; drop it in again.");
    if (file.size > MOST_BYTES) throw new Refusal("That picture is over 50 MB; give a smaller copy.");
    sessionStorage.setItem(answer, JSON.stringify(await send("POST", to("/api/similar", { count }), file)));
  }
  return { found: JSON.parse(sessionStorage.getItem(answer)), file };
}

export function acceptPictures() {
  const hint = (shown) => document.body.classList.toggle("dropping", shown);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    hint(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || hint(false));
  addEventListener("drop", (event) => {
    hint(false);
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    const dragged = event.dataTransfer.getData("text/uri-list");
    const own = dragged.startsWith(location.origin) && OWN_PICTURE.exec(dragged);
    if (own) go(to("/similar", { to: own[1] ?? own[2] }));
    else searchBy(event.dataTransfer.files[0]);
  });
  addEventListener("paste", (event) => event.clipboardData.files.length && searchBy(event.clipboardData.files[0]));
}

function searchBy(file) {
  const key = Date.now().toString(36);
  files.set(key, file);
  go(to("/similar", { upload: key }));
}
