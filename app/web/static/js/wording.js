// The server words its messages for a terminal. Here they are put in the app's own terms.

/** The source form's fields, by the option that each stands for. */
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
};
const OPTION = /(?<=^|[\s(])`?(?:picsense run )?--([a-z][a-z-]*)`?/g;
const TERMINAL_ADVICE = /(^|[\s(`])--[a-z]|`picsense /;
const KINDS = { "stop image": "logo or decoration" };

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
