import { get, send } from "../api.js";
import { fill, h } from "../dom.js";
import { bytes, capitalised, duration, moment, number } from "../format.js";
import { jobList } from "../jobs.js";
import { button, heading, outsideLink, prose, section, table } from "../parts.js";
import { pulse, startPulse } from "../pulse.js";
import { to } from "../router.js";

function sourceForm(refreshing) {
  const problem = h("p.problem", { role: "alert" });
  const input = h("input", { type: "text", required: true, "aria-label": "Source", placeholder: "https://example.org/, a folder, or commons:jaguar" });
  const start = async (source) => {
    try {
      await send("POST", "/api/runs", { source });
      input.value = "";
      fill(problem);
      startPulse();
    } catch (error) {
      fill(problem, prose(error.message));
    }
  };
  const onsubmit = (event) => {
    event.preventDefault();
    start(input.value);
  };
  const form = h("form.row.add", { onsubmit }, input, h("button.button.primary", "Add"), refreshing && button("undo", "Refresh all", () => start("")));
  return section("Add a source", form, problem, jobList());
}

export async function statusPage({ reason }) {
  if (pulse.snapshot === null) {
    const note = prose("Add a site, folder, archive, table or image search below, or try `picsense demo`.");
    return { main: h(".report", heading({ title: "This collection is empty", note }), sourceForm(false)) };
  }
  const [status, skipped] = await Promise.all([get("/api/status"), reason ? get("/api/skipped", { reason }) : []]);
  const figures = [...Object.entries(status.counts).map(([name, count]) => [name, number(count)]), ["on disk", bytes(status.disk.originals + status.disk.databases)]];
  const kinds = Object.entries(status.skipped).map(([kind, count]) => {
    return h(kind === reason ? "a.chip.on" : "a.chip", { href: to("/status", { reason: kind === reason ? null : kind }) }, `${capitalised(kind)} · ${number(count)}`);
  });
  const took = ({ started, finished }) => (finished ? duration((new Date(finished) - new Date(started)) / 1000) : "Broke off");
  const unlisted = (status.skipped[reason] ?? 0) - skipped.length;
  return {
    title: "Status",
    main: h(
      ".report",
      heading({ title: "Status", note: `${status.folder} · ${status.features} features · ${status.languages.join(", ")}` }),
      h("dl.figures", figures.map(([name, figure]) => h("div", h("dt", capitalised(name)), h("dd", figure)))),
      sourceForm(true),
      section("Sources", table(["Source", "Last reading"], status.sources.map(({ source, error, notes }) => [outsideLink(source), prose([error, ...notes].filter(Boolean).join(" ") || "Read in full")]))),
      section(
        "Skipped",
        kinds.length ? h(".row", kinds) : h("p.muted", "Nothing was skipped."),
        skipped.length > 0 && table(["Address", "Reason"], skipped.map((skip) => [outsideLink(skip.url), skip.reason])),
        unlisted > 0 && h("p.muted", prose(`And ${number(unlisted)} more, which \`picsense skipped\` lists.`)),
      ),
      section("Runs", table(["Run", "Flow", "Started", "Took"], status.runs.map((run) => [String(run.run), run.flow, moment(run.started), took(run)]))),
    ),
  };
}
