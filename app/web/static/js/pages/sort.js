// Sorting unlabelled pictures into classes that are given by name. Each decision improves the proposals.

import { get, Refusal } from "../api.js";
import { form } from "../dialog.js";
import { h } from "../dom.js";
import { label, percent, review } from "../findings.js";
import { counted } from "../format.js";
import { grid } from "../grid.js";
import { albumCard, albums } from "../groups.js";
import { heading, notice } from "../parts.js";
import { go, to } from "../router.js";

const NONE = "No class";
const PROPOSALS = {
  about: "The surest come first. What you decide is learnt from at once.",
  choices: ["Label", "Not this"],
  says: (proposal) => [label(proposal.label), h("small", percent(proposal.score))],
  request: (proposals, accepted) => [
    accepted ? "/api/labels" : "/api/classes/refusals",
    Object.fromEntries(proposals.map(({ id, label }) => [id, label])),
  ],
};

export async function sortPage({ names = "", label: opened, none }) {
  const asked = new URLSearchParams(
    names
      .split(/[,，、]/)
      .filter((name) => name.trim())
      .map((name) => ["name", name.trim()]),
  );
  const hasClasses = asked.size > 0 || (await get("/api/facets")).label.length > 0;
  const proposals = hasClasses
    ? await get(`/api/classes?${asked}`).catch((error) => (error instanceof Refusal ? error : Promise.reject(error)))
    : [];
  const classes = Map.groupBy(Array.isArray(proposals) ? proposals : [], ({ label }) => label);
  const trail = [["Audit", "/audit"]];
  if (opened || none)
    return oneClass(opened ?? null, classes.get(opened ?? null) ?? [], [
      ...trail,
      ["Sort into classes", to("/sort", { names })],
    ]);

  const cards = [...classes]
    .sort(([one], [other]) => (one === null) - (other === null))
    .map(([name, members]) => {
      const href = to("/sort", name === null ? { names, none: 1 } : { names, label: name });
      return albumCard(
        href,
        members.map(({ id }) => id),
        name ?? NONE,
        counted(members.length, name === null ? "image" : "proposal"),
      );
    });
  const input = h("input", {
    type: "text",
    name: "names",
    value: names,
    autocomplete: "off",
    "aria-label": "Classes",
    placeholder: "dog, cat, ok=an undamaged bottle",
  });
  const naming = form(
    "form.add.saved",
    (given) => go(to("/sort", given)),
    h(".row", input, h("button.button.primary", "Sort")),
  );
  const note = "Name the classes, and each picture with no label is proposed for one, or none.";
  const nothing = proposals.message
    ? notice("warning", "That did not work", proposals.message)
    : hasClasses && notice("tag", "Nothing to sort", "Every picture has a label.");
  return {
    title: "Sort into classes",
    main: [heading({ title: "Sort into classes", note, trail }), naming, cards.length ? albums(cards) : nothing],
  };
}

async function oneClass(name, proposals, trail) {
  const title = heading({ title: name ?? NONE, note: counted(proposals.length, "unlabelled image"), trail });
  const ids = proposals.map(({ id }) => id);
  const { body, images } =
    name === null
      ? { body: await grid(ids), images: ids }
      : review(
          PROPOSALS,
          proposals.map((one) => ({ ...one, key: one.id })),
        );
  return { title: name ?? NONE, main: [title, body], images };
}
