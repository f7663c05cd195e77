// The menus that rename and merge senses and topics, take that back, and ban phrases.

import { change, reportFailure } from "./changes.js";
import { ask, choiceField, nameField } from "./dialog.js";
import { askExport } from "./export.js";
import { icon } from "./icons.js";
import { menu } from "./menu.js";
import { iconButton } from "./parts.js";
import { amended, go, to } from "./router.js";

/** `others` are `[key, label]`, and `rename(keys, name, told)` is given the keys of those to merge in. */
function clusterMenu({ noun, label, others, edits, rename, leave, selection }) {
  const askName = () =>
    ask(`Rename the ${noun}`, nameField(label), "Rename", ({ name }) => rename([], name, `Renamed to ${name}.`));
  const merge = ({ other, name }) => rename([other], name, `Merged into ${name}.`);
  const askMerge = () =>
    ask(`Merge two ${noun}s`, [choiceField("With", "other", others), nameField(label)], "Merge", merge);
  const takingBack = (isMerge, text, told) => {
    const edit = edits.findLast((one) => one.label === label && one.merged === isMerge);
    const run = () => change("DELETE", to("/api/edits", { id: edit.id }), undefined, told, leave).catch(reportFailure);
    return edit && { text, lead: icon(isMerge ? "split" : "undo"), run };
  };
  return menu(iconButton("more", `More for ${label}`), [
    { text: "Rename…", lead: icon("pencil"), run: askName },
    takingBack(false, "Reset name", `Reset the name ${label}.`),
    others.length > 0 && { text: "Merge with…", lead: icon("merge"), run: askMerge },
    takingBack(true, "Unmerge", `Unmerged ${label}.`),
    { text: "Export…", lead: icon("download"), run: () => askExport(label, selection) },
  ]);
}

/** The senses are about to change, so leave any that is open. */
const backToResults = () => go(amended({ sense: null, phrase: null, group: null, only: null }), { replace: true });

export function senseMenu({ query, senses, edits }, { label }, limit) {
  return clusterMenu({
    noun: "sense",
    label,
    others: senses.filter((sense) => sense.label !== label).map((sense) => [sense.label, sense.label]),
    edits,
    rename: (more, name, told) =>
      change(
        "POST",
        "/api/names/senses",
        { query, labels: [label, ...more], name, limit },
        told,
        more.length ? backToResults : undefined,
      ),
    leave: backToResults,
    selection: { query, senses: [label], limit },
  });
}

export function topicMenu(topics, { id, label }, edits) {
  return clusterMenu({
    noun: "topic",
    label,
    others: topics.filter((topic) => topic.id !== id).map((topic) => [topic.id, topic.label]),
    edits,
    rename: (more, name, told) => change("POST", "/api/names/topics", { topics: [id, ...more], name }, told),
    selection: { topics: [id] },
  });
}

export function ban(query, phrase, banned = true) {
  const told = `${banned ? "Banned" : "Allowed"} “${phrase}”, and found the senses again.`;
  change("POST", "/api/bans", { query, phrase, banned }, told, backToResults).catch(reportFailure);
}
