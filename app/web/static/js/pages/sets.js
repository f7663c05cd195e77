import { Refusal, fresh } from "../api.js";
import { h } from "../dom.js";
import { askExport } from "../export.js";
import { counted, number } from "../format.js";
import { grid } from "../grid.js";
import { albumCard } from "../groups.js";
import { activate, edit, loadSets, mark, sets } from "../marks.js";
import { button, heading, iconButton, notice, section, tabs } from "../parts.js";
import { go, refresh, to } from "../router.js";
import { askNewSet } from "../tray.js";

const HOW = "Search or open a topic, then press ✓ on a sense, phrase, group or picture, or the key `K`.";
const LESS_LIKELY = 200;

export async function setsPage() {
  await loadSets();
  const cards = sets.all.map(({ name, kept }) => albumCard(to("/set", { name }), kept.slice(0, 4), name, `${number(kept.length)} kept`));
  const exporting = sets.all.length > 1 && button("download", "Export as classes", () => askExport("sets", { classes: "sets" }));
  const title = heading({ title: "Sets", note: counted(cards.length, "set") }, exporting, button("plus", "New set", askNewSet));
  return { title: "Sets", main: [title, cards.length ? h("ul.albums", cards) : notice("sets", "No set yet", HOW)] };
}

export async function setPage({ name, view = "kept" }) {
  await loadSets();
  const set = sets.all.find((one) => one.name === name);
  if (!set) throw new Refusal("There is no such set; Sets lists them.");
  activate(name);
  const tab = (icon, text, key) => [icon, text, to("/set", { name, view: key }), view === key];
  const views = tabs(tab("check", "Kept", "kept"), tab("cross", "Rejected", "rejected"), tab("spark", "Suggested", "suggested"));
  const remove = () => edit("DELETE", to("/api/sets", { name }), undefined, `Deleted ${name}.`, () => go("/sets"));
  const note = `${number(set.kept.length)} kept, ${number(set.rejected.length)} rejected`;
  const title = heading({ title: name, note, trail: [["Sets", "/sets"]] }, views, iconButton("trash", "Delete this set", remove));
  const { body, images } = view === "suggested" ? await suggested(name) : await marked(view === "rejected" ? set.rejected : set.kept);
  return { title: name, main: [title, body], images };
}

async function marked(images) {
  return { images, body: images.length ? await grid(images) : notice("sets", "Nothing here yet", HOW) };
}

async function suggested(set) {
  const all = await fresh("/api/suggestions", { set });
  if (!all.length) return { images: [], body: notice("spark", "Nothing to suggest", `Suggestions are unmarked pictures like the kept ones. ${HOW}`) };
  const [likely, others] = [true, false].map((wanted) => all.filter((one) => one.likely === wanted).map(({ id }) => id));
  const rest = others.slice(0, LESS_LIKELY);
  const accept = async () => {
    const rejected = new Set(sets.all.find(({ name }) => name === set).rejected);
    await mark(likely.filter((id) => !rejected.has(id)), "keep", false);
    refresh();
  };
  const actions = h(
    ".row.saved",
    likely.length > 0 && h("button.button.primary", { type: "button", onclick: accept }, "Keep the likely ones"),
    button("spark", "Learn from my marks", refresh),
  );
  const body = [
    actions,
    likely.length > 0 && section(`Likely (${number(likely.length)})`, await grid(likely)),
    rest.length > 0 && section("Less likely", await grid(rest)),
  ];
  return { images: [...likely, ...rest], body };
}
