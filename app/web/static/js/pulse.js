// Asks the server what is new, so that whatever a run, a script or another tab changes shows with no reload.

import { fresh } from "./api.js";

const [BUSY_MS, IDLE_MS] = [400, 2000];
let timer;
let onNews;
let latest = Promise.resolve();
let shown;

/** `snapshot`, `marks` and `edits` each differ whenever what they stand for has changed. */
export const pulse = {
  snapshot: undefined,
  marks: null,
  edits: null,
  progress: null,
  jobs: [],
  begun: false,
  local: false,
};

/** Everything that a page may have to follow. */
const versions = ({ snapshot, marks, edits, jobs, progress }) => {
  return {
    snapshot,
    marks,
    edits,
    jobs: JSON.stringify([jobs.map(({ id, state }) => [id, state]), progress?.process]),
  };
};

export const isActive = (job) => ["waiting", "running", "stopping"].includes(job.state);

/** `listener(changed)` is told which of `snapshot`, `marks`, `edits` and `jobs` are new. */
export async function startPulse(listener) {
  await beat();
  onNews = listener;
  addEventListener("visibilitychange", beat);
}

/** Ask now, and settle once the page shows the answer. */
export async function beat() {
  latest = latest.then(ask);
  const earlier = shown; // it may have brought the news, and be drawing it still
  shown = latest.then(onNews).finally(() => Promise.allSettled([earlier]));
  await shown;
}

async function ask() {
  clearTimeout(timer);
  const now = await fresh("/api/pulse").catch(() => null);
  const before = versions(pulse);
  // A job ends with its server.
  const ended = pulse.jobs.map((job) => (isActive(job) ? { ...job, state: "lost" } : job));
  Object.assign(pulse, now ?? { progress: null, jobs: ended });
  const busy = Boolean(pulse.progress) || pulse.jobs.some(isActive);
  document.body.classList.toggle("running", busy);
  document.getElementById("unanswered").hidden = Boolean(now);
  dispatchEvent(new Event("pulse"));
  if (!document.hidden) timer = setTimeout(beat, busy ? BUSY_MS : IDLE_MS);
  return new Set(now ? Object.keys(before).filter((key) => before[key] !== versions(now)[key]) : []);
}
