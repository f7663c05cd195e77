// The bar that shows the set being collected.

import { send } from "./api.js";
import { ask, textField } from "./dialog.js";
import { fill, h } from "./dom.js";
import { askExport } from "./export.js";
import { number } from "./format.js";
import { icon } from "./icons.js";
import { activate, activeSet, loadSets, sets, undo } from "./marks.js";
import { menu } from "./menu.js";
import { button, iconButton } from "./parts.js";
import { refresh, to } from "./router.js";

const tray = document.getElementById("tray");

export function askNewSet() {
  ask("New set", textField("Name", "name", { maxlength: 100 }), "Start collecting", async ({ name }) => {
    const made = await send("POST", "/api/marks", { set: name, verdict: "keep", images: [] });
    sets.active = made.name;
    await loadSets();
    if (location.pathname === "/sets") refresh();
  });
}

function draw() {
  const set = activeSet();
  tray.hidden = !set;
  if (!set) return;
  const choices = sets.all.map(({ name }) => ({ text: name, chosen: name === set.name, run: () => activate(name) }));
  const focused = [...tray.querySelectorAll("a, button")].indexOf(document.activeElement);
  fill(
    tray,
    menu(h("button.chip", { type: "button" }, h("bdi", set.name), icon("down")), [...choices, { text: "New set…", lead: icon("plus"), run: askNewSet }]),
    h("a.tally", { href: to("/set", { name: set.name }) }, `${number(set.kept.length)} kept`),
    h("a.button", { href: to("/set", { name: set.name, view: "suggested" }), "aria-label": "Find more" }, icon("spark"), h("span", "Find more")),
    button("download", "Export", () => askExport(set.name, { sets: [set.name] })),
    iconButton("undo", "Undo", undo),
  );
  tray.querySelectorAll("a, button")[focused]?.focus();
}

export const startTray = () => addEventListener("marks", draw);
