// The form that adds a source, with how much of it to take.

import { reportFailure } from "./changes.js";
import { choiceField, form, numberField, textField, tickField } from "./dialog.js";
import { h } from "./dom.js";
import { startJob } from "./jobs.js";
import { button } from "./parts.js";
import { pulse } from "./pulse.js";
import { OPTION_LABELS } from "./wording.js";

const amount = (option, min, placeholder) => numberField(OPTION_LABELS[option], option, { min, placeholder });
const text = (option, placeholder) => textField(OPTION_LABELS[option], option, { required: false, placeholder });
const listed = (typed) => typed?.match(/[^\s,]+/g);

/** Only what was given, so that the rest of a known source's scope stays as it is. */
function scopeOf(given) {
  const scope = {
    depth: given.depth,
    max_pages: given["max-pages"],
    max_images: given["max-images"],
    min_size: given["min-size"],
    include: listed(given.include),
    exclude: listed(given.exclude),
    contact: given.contact,
    render: Boolean(given.render),
    allow_hosts: listed(given["allow-host"]),
    root: given.root,
    searxng_url: given["searxng-url"],
  };
  const labels = given.labels && { labels: given.labels === "labels" };
  return { ...Object.fromEntries(Object.entries(scope).filter(([, value]) => value)), ...labels };
}

export function sourceForm(hasSources) {
  const input = h("input", {
    type: "text",
    name: "source",
    required: true,
    autocomplete: "off",
    "aria-label": "Source",
    placeholder: "A site, a folder or commons:jaguar",
  });
  const options = [
    amount("depth", 0, "20"),
    amount("max-pages", 1, "10,000"),
    amount("max-images", 1, "All"),
    amount("min-size", 0, "Any"),
    text("include", "*/gallery/*"),
    text("exclude", "*/calendar/*"),
    choiceField("Labels", "labels", [
      ["", "Where there are any"],
      ...["labels", "no-labels"].map((option) => [option, OPTION_LABELS[option]]),
    ]),
    text("contact"),
    pulse.local && [
      text("allow-host", "intranet:8080"),
      text("searxng-url"),
      text("root"),
      tickField(OPTION_LABELS.render, "render"),
    ],
  ];
  const add = async (given) => {
    await startJob("/api/runs", { source: given.source, scope: scopeOf(given) });
    document.querySelector("form.add")?.reset();
  };
  const refreshAll = () => startJob("/api/runs", {}).catch(reportFailure);
  return form(
    "form.add",
    add,
    h(".row", input, h("button.button.primary", "Add"), hasSources && button("refresh", "Refresh all", refreshAll)),
    h("details", h("summary", "How much to take"), h(".options", options)),
  );
}
