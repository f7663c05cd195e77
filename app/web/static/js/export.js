// The export dialog, which shows what it will write before it writes it.

import { send } from "./api.js";
import { ask, choiceField, numberField, sheet, textField, tickField, valuesOf } from "./dialog.js";
import { fill, h } from "./dom.js";
import { capitalised, counted, number } from "./format.js";
import { jobList, noteList, startJob } from "./jobs.js";
import { targetSet } from "./marks.js";
import { prose, table } from "./parts.js";
import { inAppTerms, OPTION_LABELS } from "./wording.js";

export const FORMATS = {
  folders: "Class folders",
  parquet: "Parquet",
  csv: "CSV and pictures",
  webdataset: "WebDataset",
  html: "Gallery",
};
const SPLITS = [
  ["", "Yours, if any"],
  ["80,10,10", "80 / 10 / 10"],
  ["90,10", "90 train / 10 validation"],
  ["80,0,20", "80 train / 20 test"],
];
const LICENCES = [
  ["", "Any, or none"],
  ["known", "Any that grants reuse"],
  ["CC0,Public domain,CC BY", "CC BY, CC0 or public domain"],
  ["CC0,Public domain", "CC0 or public domain"],
];
const FLAWS = ["blurry", "dark", "blank", "tiny", "odd-shape"];
const CLASSES = [
  ["", "As chosen"],
  ["labels", "Your labels"],
  ["sets", "Sets"],
  ["topics", "Topics"],
  ["none", "None"],
];
const SPLIT_ORDER = ["train", "validation", "test"];
const SWITCHES = ["embeddings", "keep-copies", "keep-metadata", "mentions", "resplit"];
const PAUSE_MS = 200;

const listed = (text) => text.split(",").filter(Boolean);

/** `selection` holds those of the export's settings that say which images. */
export async function askExport(name, selection) {
  const rejecting =
    !selection.sets && selection.classes !== "sets" && targetSet()?.rejected.length > 0 && targetSet().name;
  const settingsOf = (given) => ({
    ...selection,
    format: given.format,
    splits: listed(given.splits),
    licenses: listed(given.licenses),
    sample: given.sample || null,
    size: given.size || null,
    classes: given.classes || selection.classes || null,
    ...Object.fromEntries(SWITCHES.map((option) => [option.replace("-", "_"), Boolean(given[option])])),
    without: FLAWS.filter((flaw) => given[flaw]),
    ...(given.rejected && { without_rejected_in: [rejecting] }),
  });
  const fields = h(
    ".fields",
    textField("Name", "name", { value: name.slice(0, 80), maxlength: 80 }),
    h(".pair", choiceField("Format", "format", Object.entries(FORMATS)), choiceField("Splits", "splits", SPLITS)),
    h(
      ".pair",
      numberField("A varied sample of", "sample", { min: 1, placeholder: "All" }),
      numberField("Longer side (px)", "size", { min: 16, max: 10000, placeholder: "As they are" }),
    ),
    h(".pair", choiceField("Licence", "licenses", LICENCES), choiceField("Classes", "classes", CLASSES)),
    h(
      "fieldset",
      h("legend", "Leave out"),
      FLAWS.map((flaw) => tickField(flaw, flaw)),
      rejecting && tickField(`rejected in ${rejecting}`, "rejected", true),
    ),
    h(
      "fieldset",
      h("legend", "Options"),
      SWITCHES.map((option) => (option !== "mentions" || selection.query) && tickField(OPTION_LABELS[option], option)),
    ),
  );
  const preview = h(".plan", { role: "status", tabindex: 0, "aria-label": "What will be written" });
  const started = ask("Export", h(".export", fields, preview), "Export", (given) =>
    startJob("/api/exports", { name: given.name, settings: settingsOf(given) }),
  );
  keepPreviewing(fields.closest("form"), preview, settingsOf);
  const job = await started;
  if (job)
    sheet(
      "Your export",
      jobList(({ id }) => id === job.id),
    );
}

function keepPreviewing(form, preview, settingsOf) {
  let timer;
  let turn = 0;
  const update = async () => {
    const mine = ++turn;
    const contents = await send("POST", "/api/exports/plan", settingsOf(valuesOf(form))).then(planned, (error) =>
      h("p.problem", prose(error.message)),
    );
    if (mine === turn) fill(preview, contents).ariaBusy = "false";
  };
  form.addEventListener("input", ({ target }) => {
    if (target.name === "name" || !target.validity.valid) return;
    turn++; // an answer that is on its way is for other settings
    preview.ariaBusy = "true";
    clearTimeout(timer);
    timer = setTimeout(update, PAUSE_MS);
  });
  fill(preview, h("p.muted", "Counting…"));
  update();
}

function planned({ images, classes, left_out: leftOut, notes }) {
  const splits = [...new Set(Object.values(classes).flatMap(Object.keys))].sort(
    (one, other) => SPLIT_ORDER.indexOf(one) - SPLIT_ORDER.indexOf(other),
  );
  const rows = Object.entries(classes).map(([label, counts]) => [
    label || "No label",
    ...splits.map((split) => number(counts[split] ?? 0)),
  ]);
  return [
    h("h3", `It will write ${counted(images, "image")}`),
    table(["Class", ...splits.map((split) => capitalised(split || "images"))], rows),
    Object.keys(leftOut).length > 0 &&
      table(
        ["Left out", "Images"],
        Object.entries(leftOut).map(([why, ids]) => [capitalised(inAppTerms(why)), number(ids.length)]),
      ),
    noteList(notes),
  ];
}
