// One set. Whatever is marked on its page goes to it, whichever set is in the tray.

import { fresh, Refusal } from "../api.js";
import { change, reportFailure } from "../changes.js";
import { ask, choiceField, nameField } from "../dialog.js";
import { h } from "../dom.js";
import { askExport } from "../export.js";
import { number } from "../format.js";
import { narrowed } from "../gallery.js";
import { grid } from "../grid.js";
import { icon } from "../icons.js";
import { live } from "../live.js";
import { allSets, collect, collectedSet, loadSets, mark, setNamed } from "../marks.js";
import { menu } from "../menu.js";
import { button, heading, iconButton, notice, primaryButton, section, tabs } from "../parts.js";
import { go, refresh, to } from "../router.js";

export const HOW_TO_MARK = "Search or open a topic, then press ✓ on a sense, phrase, group or picture, or the key `K`.";
const LESS_LIKELY = 200;

export async function setPage({ name, view = "kept" }) {
  await loadSets();
  const set = setNamed(name);
  if (!set) throw new Refusal("There is no such set; Sets lists them.");
  const { body, images } =
    view === "suggested" ? await suggested(name) : await marked(view === "rejected" ? set.rejected : set.kept);
  const tab = (icon, text, key) => [icon, text, to("/set", { name, view: key }), view === key];
  const views = tabs(
    tab("check", "Kept", "kept"),
    tab("cross", "Rejected", "rejected"),
    tab("spark", "Suggested", "suggested"),
  );
  const tally = () => {
    const { kept = [], rejected = [] } = setNamed(name) ?? {};
    return `${number(kept.length)} kept, ${number(rejected.length)} rejected`;
  };
  const title = heading(
    { title: name, note: live("marks", tally), trail: [["Sets", "/sets"]] },
    views,
    setMenu(name, view, images),
  );
  return {
    title: name,
    main: [
      title,
      live(
        "marks",
        () => collectedSet()?.name,
        (other) => other !== name && elsewhere(name, other),
      ),
      body,
    ],
    images,
    set: name,
  };
}

function elsewhere(name, collected) {
  const text = `Marks on this page go to ${name}. On other pages they go to ${collected}.`;
  return h(
    ".row.aside",
    h("p", text),
    button("sets", "Collect into this set", () => collect(name)),
  );
}

function setMenu(name, view, shown) {
  const others = allSets()
    .map((set) => [set.name, set.name])
    .filter(([other]) => other !== name);
  const follow = (successor) => {
    if (collectedSet().name === name) collect(successor);
    return go(to("/set", { name: successor, view }), { replace: true });
  };
  const rename = ({ name: typed }) => {
    const next = typed.trim().replace(/\s+/g, " ");
    return change("POST", "/api/sets/rename", { set: name, to: next }, `Renamed to ${next}.`, () => follow(next));
  };
  const merge = ({ other }) =>
    change("POST", "/api/sets/merge", { set: name, to: other }, `Merged into ${other}.`, () => follow(other));
  const move = ({ other }) =>
    change("POST", "/api/sets/move", { set: name, to: other, images: shown }, `Moved to ${other}.`, refresh);
  const remove = () =>
    change("DELETE", to("/api/sets", { name }), undefined, `Deleted ${name}.`, () => go("/sets")).catch(reportFailure);
  const target = () => choiceField("Set", "other", others);
  return menu(iconButton("more", `More for ${name}`), [
    { text: "Rename…", lead: icon("pencil"), run: () => ask("Rename the set", nameField(name), "Rename", rename) },
    others.length > 0 && {
      text: "Merge into…",
      lead: icon("merge"),
      run: () => ask(`Merge ${name} into`, target(), "Merge", merge),
    },
    others.length > 0 &&
      view === "kept" &&
      shown.length > 0 && {
        text: "Move these to…",
        lead: icon("right"),
        run: () => ask(`Move ${number(shown.length)} to`, target(), "Move", move),
      },
    { text: "Export…", lead: icon("download"), run: () => askExport(name, { sets: [name] }) },
    { text: "Delete", lead: icon("trash"), run: remove },
  ]);
}

async function marked(all) {
  if (!all.length) return { images: [], body: notice("sets", "Nothing here yet", HOW_TO_MARK) };
  const { images, filters } = await narrowed(all);
  return { images, body: [filters, await grid(images)] };
}

async function suggested(name) {
  const all = await fresh("/api/suggestions", { set: name });
  if (!all.length)
    return {
      images: [],
      body: notice(
        "spark",
        "Nothing to suggest",
        `Suggestions are unmarked pictures like the kept ones. ${HOW_TO_MARK}`,
      ),
    };
  const [likely, others] = [true, false].map((wanted) =>
    all.filter((one) => one.likely === wanted).map(({ id }) => id),
  );
  const rest = others.slice(0, LESS_LIKELY);
  const accept = () => {
    const rejected = new Set(setNamed(name).rejected);
    mark(
      name,
      "keep",
      likely.filter((id) => !rejected.has(id)),
    ).then(refresh, reportFailure);
  };
  const noneLikely =
    "No unmarked picture is likely to belong, so the set may be complete. If you see one below that does, keep it and press Learn from my marks.";
  const body = [
    h(
      ".row.saved",
      likely.length > 0 && primaryButton("Keep the likely ones", accept),
      button("spark", "Learn from my marks", refresh),
    ),
    section(`Likely (${number(likely.length)})`, likely.length ? await grid(likely) : h("p.muted", noneLikely)),
    rest.length > 0 && section("Less likely", await grid(rest)),
  ];
  return { images: [...likely, ...rest], body };
}
