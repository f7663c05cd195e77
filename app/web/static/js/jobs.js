// Running and finished jobs, kept up to date.

import { Widget, fill, h } from "./dom.js";
import { number } from "./format.js";
import { icon } from "./icons.js";
import { prose } from "./parts.js";
import { pulse } from "./pulse.js";

/** All jobs, or only the one with this id. */
export const jobList = (id) => Object.assign(new JobList(), { only: id });

function bar({ stage = "Starting", done = 0, total } = {}) {
  const count = done ? `: ${number(done)}${total ? ` of ${number(total)}` : ""}` : "";
  return [h("progress", { max: total, value: total && done, "aria-label": stage }), h("p.muted", stage + count)];
}

function entry({ title, state, message, export: name }) {
  const download = { href: `/api/exports/${encodeURIComponent(name)}.zip`, download: `${name}.zip` };
  return h(
    `.job.${state}`,
    h("strong", title),
    state === "running" ? bar((!name && pulse.progress) || { stage: name ? "Writing" : "Starting" }) : h("p", prose(message)),
    state === "done" && name && h("a.button.primary", download, icon("download"), "Download"),
  );
}

class JobList extends Widget {
  appear(signal) {
    this.role = "status";
    let shown;
    const draw = () => {
      const jobs = pulse.jobs.filter(({ id }) => !this.only || id === this.only).reverse();
      const foreign = !this.only && pulse.progress && !jobs.some((job) => job.state === "running" && !job.export);
      const state = JSON.stringify([jobs, pulse.progress]);
      if (state !== shown) fill(this, foreign && entry({ title: "A run is under way", state: "running" }), jobs.map(entry));
      shown = state;
    };
    addEventListener("pulse", draw, { signal });
    draw();
  }
}

customElements.define("job-list", JobList);
