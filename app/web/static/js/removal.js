import { send } from "./api.js";
import { reportFailure } from "./changes.js";
import { ask, sheet } from "./dialog.js";
import { h } from "./dom.js";
import { counted, number } from "./format.js";
import { jobList, startJob } from "./jobs.js";
import { closeImage, params } from "./router.js";

/** Says what removing a source or an image would take, and asks whether to. */
export async function askRemoval(target, name, verb = "Remove") {
  const plan = await send("POST", "/api/removals/plan", { target }).catch(reportFailure);
  if (!plan) return;
  const { images, sets, spared, exports } = plan;
  const listed = (counts) =>
    Object.entries(counts)
      .map(([set, count]) => `${set} (${number(count)})`)
      .join(", ");
  const effects = [
    `This deletes ${counted(images.length, "image")} from the collection for good, duplicates included. Your own files are not touched.`,
    listed(sets) && `Sets that lose pictures: ${listed(sets)}.`,
    listed(spared) && `What your sets keep of it stays: ${listed(spared)}.`,
    exports.length > 0 && `These exports still hold some: ${exports.join(", ")}.`,
  ].map((effect) => effect && h("p", effect));
  const job = await ask(`${verb} ${name}?`, effects, verb, () => startJob("/api/removals", { target }), {
    danger: true,
  });
  if (!job) return;
  if (params().image) closeImage();
  if (location.pathname !== "/status")
    sheet(
      "Removal",
      jobList(({ id }) => id === job.id),
    );
}
