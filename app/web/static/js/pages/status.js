import { fresh, get, send } from "../api.js";
import { reportFailure } from "../changes.js";
import { h } from "../dom.js";
import { bytes, capitalised, counted, duration, moment, number } from "../format.js";
import { foreignRun, jobList, noteList, skipChips, startJob } from "../jobs.js";
import { button, heading, iconButton, outsideLink, prose, section, table } from "../parts.js";
import { beat, pulse } from "../pulse.js";
import { askRemoval } from "../removal.js";
import { to } from "../router.js";
import { sourceForm } from "../source-form.js";
import { inAppTerms, skipReason } from "../wording.js";

const [FIRST_SKIPS, MOST_SKIPS] = [200, 20000];

const STATES = {
  complete: "Read in full",
  partial: "Read in part",
  held: "Many pictures are missing, and were held back",
  failed: "Could not be read",
  unfinished: "Unfinished",
};

export async function statusPage({ reason, skips = FIRST_SKIPS }) {
  const isEmpty = pulse.snapshot === null;
  const [status, removals, skipped] = await Promise.all([
    pulse.begun ? fresh("/api/status") : { sources: [], runs: [] },
    isEmpty ? [] : get("/api/removals"),
    reason && !isEmpty ? get("/api/skipped", { reason, limit: skips }) : [],
  ]);
  const { sources, runs } = status;
  const welcome = {
    title: "This collection is empty",
    note: "Add a site, folder, archive, table or image search below.",
  };
  const report = h(
    ".report",
    isEmpty ? heading(welcome) : overview(status),
    section(
      "Add a source",
      sourceForm(sources.length > 0),
      foreignRun(),
      jobList(({ call }) => call.method !== "export"),
    ),
    sources.length > 0 && section("Sources", h("ul.entries", sources.map(sourceEntry))),
    !isEmpty && section("Skipped", skippedList(status.skipped, reason, skipped)),
    removals.length > 0 && section("Removed", h("ul.entries", removals.map(removalEntry))),
    runs.length > 0 && section("Runs", table(["Run", "Started", "Outcome"], runs.map(runRow))),
  );
  return { title: "Status", main: report, followsJobs: true };
}

function overview({ folder, features, languages, counts, disk }) {
  const figures = [
    ...Object.entries(counts).map(([name, count]) => [name, number(count)]),
    ["on disk", bytes(disk.originals + disk.databases)],
  ];
  return [
    heading({
      title: "Status",
      note: [folder, `${features} features`, languages.join(", ")].filter(Boolean).join(" · "),
    }),
    h(
      "dl.figures",
      figures.map(([name, figure]) => h("div", h("dt", capitalised(name)), h("dd", figure))),
    ),
  ];
}

function sourceEntry({ source, state, images, held, error, notes }) {
  const read = (more) => () => startJob("/api/runs", { source, ...more }).catch(reportFailure);
  const isUnderWay = state === "unfinished" && pulse.progress;
  const isDiscarded = state === "unfinished" && !images;
  const actions = [
    held > 0 && button("check", `Retire the ${number(held)} missing`, read({ accept_losses: true })),
    button("refresh", { unfinished: "Resume", failed: "Try again" }[state] ?? "Refresh", read()),
    isDiscarded
      ? button("trash", "Discard", () => askRemoval(source, source, "Discard"))
      : iconButton("trash", `Remove ${source}`, () => askRemoval(source, source)),
  ];
  return h(
    "li",
    { "data-id": source },
    h(
      "div",
      outsideLink(source),
      h(
        "p",
        h(`span.state.${state}`, isUnderWay ? "Not finished yet" : STATES[state]),
        ` · ${counted(images, "image")}`,
      ),
      noteList([error, ...notes].filter(Boolean)),
    ),
    !isUnderWay && h(".row", actions),
  );
}

function removalEntry({ target, time }) {
  const lift = () => send("DELETE", to("/api/removals", { target })).then(beat, reportFailure);
  return h(
    "li",
    { "data-id": target },
    h("div", h("span.address", target), time && h("p.muted", moment(time))),
    button("undo", "Allow again", lift),
  );
}

function skippedList(counts, reason, skipped) {
  if (!Object.keys(counts).length) return h("p.muted", "Nothing was skipped.");
  const unlisted = (counts[reason] ?? 0) - skipped.length;
  const more =
    skipped.length < MOST_SKIPS &&
    h("a", { href: to("/status", { reason, skips: Math.min(MOST_SKIPS, skipped.length * 10) }) }, "Show more");
  return h(
    "div",
    { "data-stay": true },
    h(".row", skipChips(counts, reason)),
    skipped.length > 0 &&
      table(
        ["Address", "Reason"],
        skipped.map((skip) => [outsideLink(skip.url), skipReason(skip.reason)]),
      ),
    unlisted > 0 && h("p.muted", `And ${number(unlisted)} others. `, more),
  );
}

function runRow({ run, flow, started, finished, state, error }) {
  const outcome = {
    finished: () => `Took ${duration((new Date(finished) - new Date(started)) / 1000)}`,
    failed: () => prose(`Failed: ${inAppTerms(error)}`),
    stopped: () => "Stopped",
    running: () => "Under way",
  }[state];
  return [`${run} · ${flow}`, moment(started), outcome()];
}
