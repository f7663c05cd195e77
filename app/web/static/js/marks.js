// The set that is being collected, and every change that can be undone.

import { forget, fresh, send } from "./api.js";
import { refresh } from "./router.js";
import { toast } from "./toast.js";

const FIRST_NAME = "My set";
let verdicts = new Map();
let queue = Promise.resolve(); // changes reach the server in the order in which they were made

export const sets = { all: [], active: localStorage.getItem("set") };

export const activeSet = () => sets.all.find(({ name }) => name === sets.active);

/** "keep" or "reject" if all these images have that mark. */
export function verdictOf(ids) {
  const first = verdicts.get(ids[0]);
  return ids.every((id) => verdicts.get(id) === first) ? first : undefined;
}

export function activate(name) {
  sets.active = name;
  if (name) localStorage.setItem("set", name);
  const { kept = [], rejected = [] } = activeSet() ?? {};
  verdicts = new Map([...kept.map((id) => [id, "keep"]), ...rejected.map((id) => [id, "reject"])]);
  dispatchEvent(new Event("marks"));
}

export async function loadSets() {
  const found = await fresh("/api/sets").catch(() => null);
  if (!found) return;
  sets.all = found;
  activate(activeSet()?.name ?? sets.all[0]?.name);
}

function inTurn(change) {
  queue = queue.then(change).catch((error) => toast(error.message));
  return queue;
}

/** Giving images the mark that they have takes it off, unless `toggle` is false. */
export const mark = (images, wanted, toggle = true) =>
  inTurn(async () => {
    const verdict = toggle && verdictOf(images) === wanted ? "unmark" : wanted;
    const marks = await send("POST", "/api/marks", { set: sets.active ?? FIRST_NAME, verdict, images });
    sets.all = [...sets.all.filter(({ name }) => name !== marks.name), marks];
    activate(marks.name);
  });

export const undo = () =>
  inTurn(async () => {
    const undone = await send("POST", "/api/undo");
    toast(undone ? `Undid: ${undone}` : "There is nothing to undo.");
    await loadSets();
    forget();
    if (undone && !/^(Kept|Rejected|Unmarked)/.test(undone)) await refresh();
  });

/** A change to names, bans or sets, after which the page is drawn anew. */
export async function edit(method, address, body, told, then = refresh) {
  await send(method, address, body);
  forget();
  await loadSets();
  await then();
  setTimeout(() => toast(told, { text: "Undo", run: undo })); // once the form that asked for it has closed
}

export function startMarks() {
  addEventListener("focus", () => inTurn(loadSets)); // another tab or a script may have made marks
}
