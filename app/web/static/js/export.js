import { send } from "./api.js";
import { ask, choiceField, field, sheet, textField } from "./dialog.js";
import { h } from "./dom.js";
import { jobList } from "./jobs.js";
import { startPulse } from "./pulse.js";

const FORMATS = [
  ["folders", "Class folders"],
  ["parquet", "Parquet"],
  ["csv", "CSV and pictures"],
  ["webdataset", "WebDataset"],
  ["html", "Gallery"],
];
const SPLITS = [
  ["", "None"],
  ["80,10,10", "80 / 10 / 10"],
  ["90,10", "90 train / 10 validation"],
  ["80,0,20", "80 train / 20 test"],
];
const LICENCES = [
  ["", "Any, or none"],
  ["known", "Any that is stated"],
  ["CC0,Public domain,CC BY", "CC BY, CC0 or public domain"],
  ["CC0,Public domain", "CC0 or public domain"],
];
const FLAWS = ["blurry", "dark", "blank", "tiny", "odd-shape"];

const listed = (text) => text.split(",").filter(Boolean);

/** `selection` holds those of the export's settings that say which images. */
export function askExport(name, selection) {
  const amount = (label, key, min, placeholder) => field(label, h("input", { type: "number", name: key, min, placeholder }));
  const fields = [
    textField("Name", "name", { value: name.slice(0, 80), maxlength: 80 }),
    h(".pair", choiceField("Format", "format", FORMATS), choiceField("Splits", "splits", SPLITS)),
    h(".pair", amount("A varied sample of", "sample", 1, "All"), amount("Longer side (px)", "size", 16, "As they are")),
    choiceField("Licence", "licenses", LICENCES),
    h("fieldset", h("legend", "Leave out"), FLAWS.map((flaw) => h("label", h("input", { type: "checkbox", name: flaw }), flaw))),
  ];
  ask("Export", fields, "Export", async (given) => {
    const settings = {
      ...selection,
      format: given.format,
      splits: listed(given.splits),
      licenses: listed(given.licenses),
      sample: given.sample || null,
      size: given.size || null,
      without: FLAWS.filter((flaw) => given[flaw]),
    };
    const job = await send("POST", "/api/exports", { name: given.name, settings });
    await startPulse();
    setTimeout(() => sheet("Your export", jobList(job.id)));
  });
}
