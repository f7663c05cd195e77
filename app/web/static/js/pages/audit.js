import { get } from "../api.js";
import { h } from "../dom.js";
import { askExport } from "../export.js";
import { label, open, percent, review } from "../findings.js";
import { counted, number } from "../format.js";
import { icon } from "../icons.js";
import { jobList, noteList } from "../jobs.js";
import { button, heading, notice, tabs } from "../parts.js";
import { to } from "../router.js";
import { roving } from "../roving.js";

const relabelling = (from, { suggested, score }) => [
  from,
  icon("right"),
  h("bdi.label.suggested", suggested),
  h("small", percent(score)),
];

/** For each kind: its tab, what a decision does, the words on its two buttons, and what a card says. */
const KINDS = {
  mislabelled: {
    title: "Wrong labels",
    about: "Pictures that look like another class than their own.",
    choices: ["Relabel", "Leave"],
    says: (finding) => relabelling(label(finding.label), finding),
  },
  leaks: {
    title: "Leaks",
    about: "Copies of one picture in several splits. Unless you leave them, an export puts the picture in train alone.",
    choices: ["Train alone", "Leave"],
    says: ({ certain }) => !certain && h("small", "Perhaps a copy; it moves only if you say so."),
  },
  conflicts: {
    title: "Conflicts",
    about: "Copies of one picture under several labels. Until you choose, an export has it under each.",
    choices: ["Relabel", "Leave"],
    says: (finding) => relabelling("All", finding),
  },
  duplicates: {
    title: "Duplicates",
    about: "Copies of one picture. Unless you take all, an export has only the best.",
    choices: ["Best alone", "Take all"],
  },
  outliers: {
    title: "Outliers",
    about: "Pictures that are unlike the rest of their class.",
    choices: ["Leave out", "Keep"],
    says: (finding) => [label(finding.label), h("small", percent(finding.score))],
  },
  flagged: {
    title: "Quality",
    about: "Pictures that are blurry, dark, blank, tiny or oddly shaped.",
    choices: ["Leave out", "Keep"],
    says: ({ flags }) => flags.map(label),
  },
};

const request = (findings, accepted) => ["/api/audit/decisions", { keys: findings.map(({ key }) => key), accepted }];

export async function auditPage({ view }) {
  const audit = await get("/api/audit", { decided: true });
  const kinds = Object.keys(KINDS).filter((kind) => audit[kind].length);
  const views = [...kinds, ...(audit.balance.length ? ["balance"] : [])];
  const shown = views.includes(view) ? view : views[0];
  const links = views.map((key) => {
    const text = key in KINDS ? [KINDS[key].title, h("small", number(open(audit[key]).length))] : "Balance";
    return [null, text, to("/audit", { view: key }), key === shown];
  });
  const remaining = kinds.reduce((sum, kind) => sum + open(audit[kind]).length, 0);
  const note = `${counted(audit.images, "image")}, ${number(audit.unlabelled)} with no label · ${counted(remaining, "open finding")}`;
  const exporting = button("download", "Export", () => askExport("dataset", {}));
  const sound = notice("audit", "Nothing to mend", "No picture is a copy of another, or has a flaw.");
  const { body, images } =
    shown in KINDS
      ? review({ ...KINDS[shown], request }, audit[shown])
      : { body: shown ? balance(audit.balance) : sound };
  return {
    title: "Audit",
    main: [
      heading({ title: "Audit", note }, h("a.button", { href: "/sort" }, icon("tag"), "Sort into classes"), exporting),
      h(".muted.notes", noteList(audit.notes)),
      jobList((job) => job.call.method === "find_duplicates" && job.state !== "done"),
      links.length > 0 && roving(tabs(...links), "a"),
      body,
    ],
    images,
  };
}

function balance(classes) {
  const bars = classes.map(({ label, images, splits }) => {
    const shares = Object.entries(splits).map(([split, count]) => `${split} ${number(count)}`);
    const attributes = {
      href: to("/search", { q: `label:"${label}"` }),
      style: { "--share": images / classes[0].images },
    };
    return h("li", h("a", attributes, h("bdi", label), h("small", [...shares, counted(images, "image")].join(" · "))));
  });
  return roving(h("ol.bars.balance", bars), "a");
}
