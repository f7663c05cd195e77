// The sets, held once. Whatever shows a mark or a count reads it here, on each "marks" event.

import { fresh, send } from "./api.js";
import { inTurn, reportFailure } from "./changes.js";
import { ask, nameField } from "./dialog.js";
import { params } from "./router.js";

const NO_MARKS = { kept: [], rejected: [] };
let sets = new Map();
let chosen = localStorage.getItem("set");
let shown = null;
let verdicts = new Map(); // in the target

export const allSets = () => [...sets.values()];

export const setNamed = (name) => sets.get(name);

/** The set in the tray. */
export const collectedSet = () => sets.get(chosen) ?? allSets()[0];

/** Where marks go: to the set whose page is open, and on any other page to the one in the tray. */
export const targetSet = () => sets.get(shown) ?? collectedSet();

export function collect(name) {
  chosen = name;
  localStorage.setItem("set", name);
  announce();
}

/** The page that is drawn says which set it shows, if any. */
export function showSet(name) {
  shown = name;
  announce();
}

function announce() {
  const { kept, rejected } = targetSet() ?? NO_MARKS;
  verdicts = new Map([...kept.map((id) => [id, "keep"]), ...rejected.map((id) => [id, "reject"])]);
  dispatchEvent(new Event("marks"));
}

export const loadSets = () =>
  inTurn(async () => {
    sets = new Map((await fresh("/api/sets").catch(() => [])).map((set) => [set.name, set]));
    announce();
  });

/** The share of these images that is kept, and that is rejected. */
export function shares(ids) {
  const share = (verdict) => ids.filter((id) => verdicts.get(id) === verdict).length / (ids.length || 1);
  return { keep: share("keep"), reject: share("reject") };
}

async function record(set, verdict, images) {
  const marks = await send("POST", "/api/marks", { set, verdict, images });
  sets.set(marks.name, marks);
  announce();
  return marks;
}

export const mark = (set, verdict, images) => inTurn(() => record(set, verdict, images));

/** Asks for a new set's name, and collects into it. */
export function askNewSet(proposal) {
  return ask("New set", nameField(proposal), "Start collecting", async ({ name }) => {
    if (sets.has(name.trim())) throw new Error(`There is a set named ${name.trim()} already; choose another name.`);
    const made = await mark(name, "keep", []);
    collect(made.name);
    return made;
  });
}

/** What pressing Keep or Reject does. Keeping spares the rejections among the images, and a second press unmarks. */
export async function toggle(images, verdict, proposal = params().q) {
  const name = (targetSet() ?? (await askNewSet(proposal)))?.name;
  if (!name) return;
  await inTurn(() => {
    const [kept, rejected] = [new Set(sets.get(name).kept), new Set(sets.get(name).rejected)];
    const unrejected = images.filter((id) => !rejected.has(id));
    const meant = verdict === "keep" && unrejected.length ? unrejected : images;
    const alreadySo = meant.every((id) => (verdict === "keep" ? kept : rejected).has(id));
    return record(name, alreadySo ? "unmark" : verdict, meant);
  }).catch(reportFailure);
}
