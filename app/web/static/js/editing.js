// The menus that rename and merge senses and topics, and ban phrases.

import { ask, choiceField, textField } from "./dialog.js";
import { askExport } from "./export.js";
import { icon } from "./icons.js";
import { edit } from "./marks.js";
import { menu } from "./menu.js";
import { iconButton } from "./parts.js";
import { amended, go, refresh } from "./router.js";
import { toast } from "./toast.js";

const nameField = (value) => textField("Name", "name", { value, maxlength: 100 });

/** `others` are `[key, label]`. `rename(keys, name)` is given the keys of those to merge in. */
function clusterMenu(noun, label, others, rename, selection) {
  const merge = ({ other, name }) => rename([other], name, `Merged into ${name}.`);
  return menu(iconButton("more", `More for ${label}`), [
    { text: "Rename…", lead: icon("pencil"), run: () => ask(`Rename the ${noun}`, nameField(label), "Rename", ({ name }) => rename([], name, `Renamed to ${name}.`)) },
    others.length > 0 && { text: "Merge with…", lead: icon("merge"), run: () => ask(`Merge two ${noun}s`, [choiceField("With", "other", others), nameField(label)], "Merge", merge) },
    { text: "Export…", lead: icon("download"), run: () => askExport(label, selection) },
  ]);
}

/** The senses are about to change, so leave any that is open. */
async function backToResults() {
  await go(amended({ sense: null, phrase: null, group: null }), { replace: true });
  await refresh();
}

export function senseMenu({ query, senses }, { label }, limit) {
  const others = senses.filter((sense) => sense.label !== label).map((sense) => [sense.label, sense.label]);
  const rename = (more, name, told) => edit("POST", "/api/names/senses", { query, labels: [label, ...more], name, limit }, told, backToResults);
  return clusterMenu("sense", label, others, rename, { query, senses: [label], limit });
}

export function topicMenu(topics, { id, label }) {
  const others = topics.filter((topic) => topic.id !== id).map((topic) => [topic.id, topic.label]);
  const rename = (more, name, told) => edit("POST", "/api/names/topics", { topics: [id, ...more], name }, told);
  return clusterMenu("topic", label, others, rename, { topics: [id] });
}

export function ban(query, phrase, banned = true) {
  const told = `${banned ? "Banned" : "Allowed"} “${phrase}”, and found the senses again.`;
  edit("POST", "/api/bans", { query, phrase, banned }, told, backToResults).catch((error) => toast(error.message));
}
