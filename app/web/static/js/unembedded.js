// A run publishes before the models have looked at its pictures. Every page says so while that lasts.

import { get } from "./api.js";
import { h } from "./dom.js";
import { counted } from "./format.js";
import { live } from "./live.js";
import { pulse } from "./pulse.js";
import { progressText } from "./wording.js";

let count = 0;

export async function countUnembedded() {
  const status = pulse.snapshot && (await get("/api/status").catch(() => null));
  count = status?.unembedded ?? 0;
  dispatchEvent(new Event("pulse"));
}

function draw([pictures, doing]) {
  const state = `Not looked at yet: ${counted(pictures, "picture")}, which only written words can find, and no visual group has.`;
  const next = h("a", { href: "/status" }, doing ?? "Refresh a source to go on");
  return pictures > 0 && h("p.unembedded", state, " ", next);
}

export const unembeddedNote = () => live("pulse", () => [count, pulse.progress && progressText(pulse.progress)], draw);
