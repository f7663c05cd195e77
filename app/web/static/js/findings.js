// Findings, of an audit or a sorting, as cards. K accepts the one in hand and X refuses it, and the next is then in hand.

import { send } from "./api.js";
import { change, inTurn, reportFailure } from "./changes.js";
import { ask, numberField } from "./dialog.js";
import { fill, h } from "./dom.js";
import { number } from "./format.js";
import { icon } from "./icons.js";
import { breakable, button, imageLink, prose, thumbnail } from "./parts.js";
import { beat } from "./pulse.js";
import { amended, openImage, params } from "./router.js";
import { roving } from "./roving.js";

const PAGE = 60;
const SURE = 90; // per cent
const HOW = "Arrows move, `K` takes the first choice and `X` the second, `U` undoes. Your files are never changed.";

export const open = (findings) => findings.filter(({ decision }) => !decision);

export const percent = (score) => `${Math.floor(score * 100)}%`;

export const label = (text) => h("bdi.label", text || "no label");

/**
 * A `kind` has a line `about` it, the words on a card's two buttons as `choices`, what a card `says`, and `request(findings, accepted)`,
 * the address and body that record a decision.
 */
export function review(kind, all) {
  const shown = all.slice(0, params().count ?? PAGE);
  const more = h(
    "a.button",
    { href: amended({ count: shown.length + 2 * PAGE, image: null }), "data-stay": true },
    `Show more of ${number(all.length)}`,
  );
  const acceptAll = open(all).length > 1 && button("check", "Accept all…", () => askAll(kind, open(all)));
  const guide = h(".row.guide", h("div", h("p", kind.about), h("p.muted.keys", prose(HOW))), acceptAll);
  return {
    body: [guide, findingCards(kind, shown), shown.length < all.length && more],
    images: [...new Set(shown.flatMap(imagesOf))],
  };
}

function askAll({ choices: [verb], request }, findings) {
  const isScored = "score" in findings[0];
  const reaching = (least) => findings.filter(({ score }) => !isScored || score * 100 >= least);
  const tally = h("p", { role: "status" });
  const showTally = (least) => fill(tally, `That is ${number(reaching(least).length)} of ${number(findings.length)}.`);
  const oninput = ({ target }) => showTally(target.value);
  const threshold =
    isScored &&
    numberField("With a score of at least (%)", "least", { value: SURE, min: 0, max: 100, required: true, oninput });
  showTally(SURE);
  ask("Accept all", [threshold, tally], verb, async ({ least }) => {
    const chosen = reaching(least);
    if (!chosen.length) throw new Error("None reaches that score; give a lower one.");
    await change("POST", ...request(chosen, true), `Accepted ${number(chosen.length)}.`);
  });
}

function findingCards(kind, findings) {
  const cards = findings.map((finding) => card(kind, finding));
  return roving(
    h(findings[0]?.files ? "ul.findings.families" : "ul.findings", cards),
    ".finding, .finding .chip",
    "[data-marked='']",
  );
}

const imagesOf = (finding) => finding.images ?? [finding.id];

function card({ choices, says, request }, finding) {
  const verdict = { accepted: "keep", refused: "reject" }[finding.decision] ?? "";
  const choice = (own, name, text) => {
    const onclick = () => {
      if (document.activeElement === element) element.nextElementSibling?.focus();
      const accepted = verdict === own ? null : own === "keep";
      inTurn(() => send("POST", ...request([finding], accepted))).then(beat, reportFailure);
    };
    const attributes = {
      type: "button",
      tabindex: -1,
      "data-verdict": own,
      "aria-pressed": String(verdict === own),
      onclick,
    };
    return h("button.button", attributes, icon(name), text);
  };
  const onkeydown = ({ key, target }) => key === "Enter" && target === element && openImage(finding.id);
  const element = h(
    "li.finding.markable",
    { "data-key": finding.key, "data-id": finding.id, "data-marked": verdict, onkeydown },
    h(
      ".files",
      imagesOf(finding).map((id, place) => file(finding, id, place)),
    ),
    h(".says", says?.(finding)),
    h(".choices", choice("keep", "check", choices[0]), choice("reject", "cross", choices[1])),
  );
  return element;
}

function file(finding, id, place) {
  const path = finding.files?.[place] ?? finding.file;
  const link = imageLink(id, thumbnail(id, path ?? "The picture"));
  link.tabIndex = -1;
  const own = (finding.splits ?? finding.labels)?.[place];
  return h(
    "figure",
    link,
    h("figcaption", own != null && label(own), path && h("small.address", breakable(path))),
    id !== finding.id && splitButton(id),
  );
}

export function splitButton(id) {
  const split = () =>
    change("POST", "/api/duplicates/split", [id], "It stands alone once the duplicates are regrouped.");
  return h("button.chip", { type: "button", onclick: () => split().catch(reportFailure) }, icon("split"), "Not a copy");
}
