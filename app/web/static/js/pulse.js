// Asks the server what is new, so that a published snapshot or a finished job shows with no reload.

import { forget, fresh } from "./api.js";
import { loadSets } from "./marks.js";
import { refresh } from "./router.js";

const [BUSY_MS, IDLE_MS] = [400, 2000];
let timer;

export const pulse = { snapshot: undefined, progress: null, jobs: [] };

export async function startPulse() {
  const now = document.hidden && pulse.snapshot !== undefined ? null : await fresh("/api/pulse").catch(() => null);
  const published = now && pulse.snapshot !== undefined && now.snapshot !== pulse.snapshot;
  Object.assign(pulse, now);
  const busy = pulse.progress || pulse.jobs.some((job) => job.state === "running");
  document.body.classList.toggle("running", Boolean(busy));
  dispatchEvent(new Event("pulse"));
  clearTimeout(timer);
  timer = setTimeout(startPulse, busy ? BUSY_MS : IDLE_MS);
  if (!published) return;
  forget();
  await loadSets();
  refresh();
}
