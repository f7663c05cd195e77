import { fresh } from "../api.js";
import { h } from "../dom.js";
import { FORMATS } from "../export.js";
import { counted, moment, number } from "../format.js";
import { downloadLink, jobList } from "../jobs.js";
import { heading, notice } from "../parts.js";

const MOST_CLASSES = 6;

export async function exportsPage() {
  const exports = await fresh("/api/exports");
  const underWay = jobList(({ call, state }) => call.method === "export" && state !== "done");
  const none = notice(
    "download",
    "No export yet",
    "Export a set, a search, a sense or a topic, and it is listed here.",
  );
  const title = heading({ title: "Exports", note: counted(exports.length, "export") });
  return {
    title: "Exports",
    followsJobs: true,
    main: h(".report", title, underWay, exports.length ? h("ul.entries", exports.map(entry)) : none),
  };
}

function entry({ export: { folder, time, images, classes, settings, present }, download }) {
  const counts = Object.entries(classes).map(([name, count]) => `${name || "No label"} (${number(count)})`);
  const rest = counts.length - MOST_CLASSES;
  return h(
    "li",
    h(
      "div",
      h("strong", folder.split(/[/\\]/).at(-1)),
      h("p", [counted(images, "image"), FORMATS[settings.format], moment(time)].join(" · ")),
      h("p.muted", counts.slice(0, MOST_CLASSES).join(", "), rest > 0 && ` and ${number(rest)} more`),
      h("p.muted.address", present ? folder : `It is no longer in ${folder}`),
    ),
    download && downloadLink(download),
  );
}
