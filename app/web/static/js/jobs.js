// Starting and stopping jobs, and showing them as they are.

import { send } from "./api.js";
import { reportFailure } from "./changes.js";
import { h } from "./dom.js";
import { counted, number } from "./format.js";
import { icon } from "./icons.js";
import { live } from "./live.js";
import { button, prose } from "./parts.js";
import { beat, isActive, pulse } from "./pulse.js";
import { to } from "./router.js";
import { inAppTerms, progressText, skipReason } from "./wording.js";

const VERBS = {
  run: { doing: "Reading", done: "Read", failed: "Could not read" },
  export: { doing: "Exporting", done: "Exported", failed: "Could not export" },
  remove: { doing: "Removing", done: "Removed", failed: "Could not remove" },
  lift_removals: { doing: "Allowing", done: "Allowed", failed: "Could not allow" },
  find_duplicates: { doing: "Regrouping", done: "Regrouped", failed: "Could not regroup", all: "the duplicates" },
};
const PAUSES = { waiting: "Waiting for another run to finish", stopping: "Stopping" };

export async function startJob(address, body) {
  const job = await send("POST", address, body);
  await beat();
  return job;
}

/** The jobs that `isWanted`, the latest first, kept up to date. */
export function jobList(isWanted) {
  const list = live(
    "pulse",
    () => pulse.jobs.filter(isWanted).reverse(),
    (jobs) => jobs.map(entry),
  );
  list.role = "status";
  return list;
}

/** A run that was started elsewhere: in a terminal, or on a schedule. */
export function foreignRun() {
  const read = () => !pulse.jobs.some((job) => job.progress) && pulse.progress;
  return live("pulse", read, (progress) => progress && h(".job", h("strong", "A run is under way"), bar(progress)));
}

export function downloadLink(name) {
  const attributes = { href: `/api/exports/${encodeURIComponent(name)}.zip`, download: `${name}.zip` };
  return h("a.button.primary", attributes, icon("download"), "Download");
}

const lastPart = (path) => path.split(/[/\\]/).at(-1);

function title({ state, call, result }) {
  const { doing, done, failed, all = "all sources" } = VERBS[call.method];
  const stopped = `Stopped ${doing.toLowerCase()}`;
  const isWhole = Object.values(result?.sources ?? {}).every((reading) => reading === "complete");
  const verb = { done: isWhole ? done : "Read only part of", failed, stopped, lost: stopped }[state] ?? doing;
  const subject = call.method === "export" ? lastPart(call.arguments[0]) : call.arguments.join(", ");
  return `${verb} ${subject || all}`;
}

function bar(progress) {
  const { done, total } = progress;
  return [
    h("progress", { max: total || null, value: total ? done : null, "aria-label": "Progress" }),
    h("p.muted", progressText(progress)),
  ];
}

function entry(job) {
  const { id, state, call, progress, result, error } = job;
  const stop = () => send("DELETE", `/api/jobs/${id}`).then(beat, reportFailure);
  const pause = PAUSES[state] && { stage: PAUSES[state] };
  return h(
    `.job.${state}`,
    { "data-id": id },
    h("strong", title(job)),
    isActive(job) && bar(pause ?? progress ?? { stage: call.method === "export" ? "Writing" : "Starting" }),
    isActive(job) && state !== "stopping" && button("stop", "Stop", stop),
    state === "lost" && h("p", "The server stopped before it had finished."),
    error && h("p", prose(inAppTerms(error))),
    state === "done" && OUTCOMES[call.method]?.(result),
  );
}

export const noteList = (notes = []) => notes.map((note) => h("p", prose(inAppTerms(note))));

export function skipChips(skipped, chosen) {
  return Object.entries(skipped).map(([kind, count]) => {
    const href = to("/status", { reason: kind === chosen ? null : kind });
    return h(
      kind === chosen ? "a.chip.on" : "a.chip",
      { href, "data-key": kind },
      `${skipReason(kind)} · ${number(count)}`,
    );
  });
}

const OUTCOMES = {
  run: ({ counts, skipped, notes }) => [
    h(
      "p",
      `The collection has ${counted(counts.images, "image")}`,
      counts.duplicates > 0 && `, with ${counted(counts.duplicates, "duplicate")} set aside`,
      ".",
    ),
    Object.keys(skipped).length > 0 &&
      h(
        "p",
        `Skipped: ${Object.entries(skipped)
          .map(([kind, count]) => `${skipReason(kind).toLowerCase()} (${number(count)})`)
          .join(", ")}.`,
      ),
    noteList(notes),
    counts.images > 0 && h("a.button.primary", { href: "/" }, "See the pictures"),
  ],
  export: ({ folder, images, notes }) => [
    h("p", `Wrote ${counted(images, "image")}.`),
    noteList(notes),
    downloadLink(lastPart(folder)),
  ],
  remove: (removed) => h("p", `${counted(removed, "image")} went.`),
  lift_removals: () => h("p", "It comes back when its source is next read."),
};
