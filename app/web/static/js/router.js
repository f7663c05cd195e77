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

export function go(address, { replace = false } = {}) {
  const here = location.pathname + location.search;
  if (replace || address === here) {
    history.replaceState(history.state, "", address);
  } else {
    rememberScroll();
    history.pushState({ from: here }, "", address);
  }
  return onChange();
}

/** Like `go`, but by Back if that leads there, so that closing a panel leaves no trail. */
export function returnTo(address) {
  if (history.state?.from === address) history.back();
  else go(address, { replace: true });
}

/** Draw the current page again, after its data has changed. */
export const refresh = () => onChange({ again: true });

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
  go(link.getAttribute("href"));
}
