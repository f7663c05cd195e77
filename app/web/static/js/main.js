// Draws the page that the address names, and the image panel over it.

import { forget, Refusal } from "./api.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { startKeys } from "./keys.js";
import { loadSets, showSet } from "./marks.js";
import { auditPage } from "./pages/audit.js";
import { exportsPage } from "./pages/exports.js";
import { groupsPage } from "./pages/groups.js";
import { homePage } from "./pages/home.js";
import { searchPage } from "./pages/search.js";
import { setPage } from "./pages/set.js";
import { setsPage } from "./pages/sets.js";
import { similarPage } from "./pages/similar.js";
import { sortPage } from "./pages/sort.js";
import { statusPage } from "./pages/status.js";
import { topicPage } from "./pages/topic.js";
import { showPanel } from "./panel.js";
import { notice } from "./parts.js";
import { keepingPlace } from "./place.js";
import { pulse, startPulse } from "./pulse.js";
import { pageAddress, params, refresh, startRouter } from "./router.js";
import { roving } from "./roving.js";
import { focusPictures, showQuery, startSearchBox } from "./searchbox.js";
import { tray } from "./tray.js";
import { countUnembedded, unembeddedNote } from "./unembedded.js";
import { acceptPictures } from "./upload.js";

const PAGES = {
  "/": homePage,
  "/search": searchPage,
  "/topic": topicPage,
  "/groups": groupsPage,
  "/similar": similarPage,
  "/sets": setsPage,
  "/set": setPage,
  "/audit": auditPage,
  "/sort": sortPage,
  "/exports": exportsPage,
  "/status": statusPage,
};
const PLACES = [
  ["grid", "Topics", "/"],
  ["looks", "Looks", "/groups"],
  ["sets", "Sets", "/sets"],
  ["audit", "Audit", "/audit"],
  ["download", "Exports", "/exports"],
  ["status", "Status", "/status"],
];
const [columns, main, side, places] = ["columns", "main", "side", "places"].map((id) => document.getElementById(id));
let drawn = { address: null, images: [] };
let outdated = false;
let turn = 0;

/**
 * A page is `{title, main, side, sideKey, images, set, followsJobs}`. Pages with one `sideKey` share their side's
 * scroll, `images` is what the panel's arrows walk through, and `set` names the set that it shows.
 */
async function load() {
  // An empty collection has only this page, which is also where the first run's outcome will stand.
  if (pulse.snapshot === null) history.replaceState(history.state, "", "/status");
  try {
    return await PAGES[location.pathname](params());
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const home = h("a.button", { href: "/" }, "See the topics");
    return {
      title: "Problem",
      main: [h("h1.hidden", "Problem"), notice("warning", "That did not work", error.message, home)],
    };
  }
}

function show(page, stay) {
  const scroll = stay ? scrollY : (history.state?.scroll ?? 0);
  const redraw = (region, contents, keep) =>
    keep ? keepingPlace(region, () => fill(region, contents)) : fill(region, contents);
  const address = pageAddress();
  document.title = page.title ? `${page.title} · picsense` : "picsense";
  showSet(page.set);
  side.hidden = !page.side;
  redraw(side, page.side, page.sideKey === drawn.sideKey);
  redraw(main, page.main, stay);
  const current = address !== drawn.address && side.querySelector("[aria-current]:not(.all)");
  if (current) for (const part of [current.closest(".sense"), current]) part?.scrollIntoView({ block: "nearest" });
  scrollTo(0, scroll);
  if (address !== drawn.address) {
    showQuery(params().q);
    if (drawn.address && !columns.contains(document.activeElement)) columns.focus({ preventScroll: true });
  }
  drawn = { images: [], ...page, address };
  for (const link of places.children) link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
}

async function draw({ again = false, stay = false } = {}) {
  const mine = ++turn;
  outdated ||= again;
  if (outdated || pageAddress() !== drawn.address) {
    main.ariaBusy = "true";
    const page = await load();
    if (mine !== turn) return;
    outdated = false;
    show(page, stay || pageAddress() === drawn.address);
  }
  main.ariaBusy = "false";
  await showPanel(params().image, drawn.images);
}

async function takeNews(changed) {
  const isPageOutdated = changed.has("snapshot") || changed.has("edits");
  if (isPageOutdated) forget();
  if (changed.has("snapshot")) countUnembedded();
  if (changed.has("snapshot") || changed.has("marks")) await loadSets();
  if (isPageOutdated || (changed.has("jobs") && drawn.followsJobs)) await refresh();
}

fill(
  places,
  PLACES.map(([name, text, href]) => h("a", { href, title: text }, icon(name), h("span", text))),
);
roving(places, "a");
document.getElementById("skip").addEventListener("click", focusPictures);
columns.before(unembeddedNote());
document.body.append(tray());
startSearchBox();
startKeys();
acceptPictures();
await Promise.all([startPulse(takeNews), loadSets()]);
await startRouter(draw);
countUnembedded();
