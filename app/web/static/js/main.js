// Draws the page that the address names, and the image panel over it.

import { Refusal } from "./api.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { startKeys } from "./keys.js";
import { loadSets, startMarks } from "./marks.js";
import { groupsPage } from "./pages/groups.js";
import { homePage } from "./pages/home.js";
import { searchPage } from "./pages/search.js";
import { setPage, setsPage } from "./pages/sets.js";
import { similarPage } from "./pages/similar.js";
import { statusPage } from "./pages/status.js";
import { topicPage } from "./pages/topic.js";
import { showPanel } from "./panel.js";
import { notice } from "./parts.js";
import { pulse, startPulse } from "./pulse.js";
import { amended, params, startRouter } from "./router.js";
import { showQuery, startSearchBox } from "./searchbox.js";
import { startTray } from "./tray.js";
import { acceptPictures } from "./upload.js";

const PAGES = {
  "/": homePage,
  "/search": searchPage,
  "/topic": topicPage,
  "/groups": groupsPage,
  "/similar": similarPage,
  "/sets": setsPage,
  "/set": setPage,
  "/status": statusPage,
};
const PLACES = [
  ["grid", "Topics", "/"],
  ["looks", "Looks", "/groups"],
  ["sets", "Sets", "/sets"],
  ["status", "Status", "/status"],
];
const [main, side, places] = ["main", "side", "places"].map((id) => document.getElementById(id));
let drawn = { address: null, images: [] };
let turn = 0;

/** A page is `{title, main, side, images}`; `images` is what the panel's arrows walk through. */
async function load() {
  try {
    return await (pulse.snapshot === null ? statusPage : PAGES[location.pathname])(params());
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const home = h("a.button", { href: "/" }, "See the topics");
    return { title: "Problem", main: [h("h1.hidden", "Problem"), notice("warning", "That did not work", error.message, home)] };
  }
}

async function draw({ again = false } = {}) {
  const address = amended({ image: null });
  const mine = ++turn;
  if (again || address !== drawn.address) {
    main.ariaBusy = "true";
    const page = await load();
    if (mine !== turn) return;
    const scroll = again ? scrollY : (history.state?.scroll ?? 0);
    const [focused, sideScroll] = [side.contains(document.activeElement), side.scrollTop];
    document.title = page.title ? `${page.title} · picsense` : "picsense";
    fill(main, page.main);
    fill(side, page.side).hidden = !page.side;
    side.scrollTop = page.sideKey === drawn.sideKey ? sideScroll : 0;
    if (!again) showQuery(params().q);
    scrollTo(0, scroll);
    if (focused) side.querySelector("[aria-current]")?.focus({ preventScroll: true });
    else if (drawn.address && !again) main.focus({ preventScroll: true });
    drawn = { address, images: page.images ?? [], sideKey: page.sideKey };
    for (const link of places.children) link.ariaCurrent = link.pathname === location.pathname ? "page" : null;
  }
  main.ariaBusy = "false";
  await showPanel(params().image, drawn.images);
}

fill(places, PLACES.map(([name, text, href]) => h("a", { href, title: text }, icon(name), h("span", text))));
startSearchBox();
startKeys();
startTray();
acceptPictures();
startMarks();
await Promise.all([startPulse(), loadSets()]);
await startRouter(draw);
