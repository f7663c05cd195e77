// The address holds the whole state, so any view can be bookmarked and Back always works.

const SERVED_ELSEWHERE = /^\/(api\/|pictures\/|openapi\.json)/;
let onChange;

export const params = () => Object.fromEntries(new URLSearchParams(location.search));

export function to(path, values = {}) {
  const given = Object.entries(values).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/** This page's address with some parameters changed; null drops one. */
export const amended = (changes) => to(location.pathname, { ...params(), ...changes });

/** The address of the page under the image panel. */
export const pageAddress = () => amended({ image: null });

/** With `stay`, the new view is another state of this one, and keeps its scroll, focus and typed text. */
export function go(address, { replace = false, stay = false } = {}) {
  if (replace || address === location.pathname + location.search) {
    history.replaceState(history.state, "", address);
  } else {
    rememberScroll();
    history.pushState({ scroll: stay ? scrollY : 0 }, "", address);
  }
  return onChange({ stay });
}

/** History entries count the pictures that were opened over a page, so that closing can leave them all. */
export function openImage(image, { replace = false } = {}) {
  const depth = history.state?.depth ?? 0;
  const cameByAddress = params().image && !depth;
  if (replace || cameByAddress) return go(amended({ image }), { replace: true });
  rememberScroll();
  history.pushState({ ...history.state, depth: depth + 1 }, "", amended({ image }));
  return onChange();
}

export function closeImage() {
  if (history.state?.depth) history.go(-history.state.depth);
  else go(pageAddress(), { replace: true });
}

/** Draw the current page again, after its data has changed. */
export const refresh = () => onChange?.({ again: true });

export function startRouter(listener) {
  onChange = listener;
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => onChange());
  addEventListener("scrollend", rememberScroll);
  addEventListener("click", followLink);
  return onChange();
}

function rememberScroll() {
  history.replaceState({ ...history.state, scroll: scrollY }, "");
}

function followLink(event) {
  const link = event.target.closest("a[href^='/']");
  const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!link || modified || event.defaultPrevented || SERVED_ELSEWHERE.test(link.getAttribute("href"))) return;
  event.preventDefault();
  if (link.dataset.image) openImage(link.dataset.image);
  else go(link.getAttribute("href"), { stay: Boolean(link.closest("[data-stay]")) });
}
