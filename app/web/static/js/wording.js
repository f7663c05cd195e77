// The server words its messages for a terminal. Here they are put in the app's own terms.

import { number } from "./format.js";

/** The fields of the source form and the export dialog, by the option that each stands for. */
export const OPTION_LABELS = {
  depth: "Link depth",
  "max-pages": "Most pages",
  "max-images": "Most pictures",
  "min-size": "Least side (px)",
  include: "Take only",
  exclude: "Leave out",
  render: "Read pages in a browser",
  "allow-host": "Private hosts",
  root: "Folder of a table's files",
  "searxng-url": "SearXNG address",
  contact: "Your e-mail, for sites",
  "no-labels": "Read no labels",
  labels: "Take folders as classes",
  "keep-copies": "Every copy",
  "keep-metadata": "GPS and local paths",
  embeddings: "Embeddings",
  mentions: "Mentions",
  resplit: "Ignore my splits",
};
const OPTION = /(?<=^|[\s(])`?(?:picsense run )?--([a-z][a-z-]*)`?/g;
const TERMINAL_ADVICE = /(^|[\s(`])--[a-z]|`picsense /;
const KINDS = { "stop image": "logo or decoration" };
const STAGES = {
  Pictures: "Taking pictures in",
  Features: "Measuring the pictures",
  Models: "Fetching the models",
  "Stop images": "Setting logos aside",
  "Embed pictures": "Looking at the pictures",
  Duplicates: "Finding duplicates",
  OCR: "Reading the text in pictures",
  Tags: "Naming what the pictures show",
  Catalogue: "Listing the pictures",
  Index: "Indexing the words",
  "Embed text": "Reading the captions",
  TSN: "Relating the terms",
  CHAMELEON: "Clustering the terms",
  HITS: "Weighing the terms",
  Topics: "Forming topics",
  Searches: "Running the saved queries",
};

export function progressText({ stage, done, total }) {
  const count = done ? `: ${number(done)}${total ? ` of ${number(total)}` : ""}` : "";
  return (STAGES[stage] ?? stage) + count;
}

/** Options that the app has are called by their labels, and advice that needs a terminal is left out. */
export function inAppTerms(message) {
  const labelled = message.replace(OPTION, (whole, name) =>
    name in OPTION_LABELS ? `“${OPTION_LABELS[name]}”` : whole,
  );
  const [cause, ...advice] = labelled.split(/(?=; )|(?<=\.)(?= [A-Z`])/);
  const kept = [cause, ...advice.filter((clause) => !TERMINAL_ADVICE.test(clause))].join("");
  return message.endsWith(".") && !kept.endsWith(".") ? `${kept}.` : kept;
}

/** A reason for skipping is a kind, and then any detail after a colon. */
export function skipReason(reason) {
  const [kind, ...detail] = reason.split(":");
  const named = KINDS[kind] ?? kind;
  return inAppTerms([named.charAt(0).toUpperCase() + named.slice(1), ...detail].join(":"));
}
