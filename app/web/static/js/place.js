// What a person would lose when a part of the page is drawn anew: focus, typed text, open folds and scroll.

const FOCUSABLE = "a[href], button, input, select, textarea, summary, [tabindex]";
const FIELDS = "input[name], select[name], textarea[name]";

/** What tells an element from its like in another drawing of the same view. */
function identity(element) {
  const own = element.dataset.key ?? element.getAttribute("name") ?? element.getAttribute("href");
  const row = element.parentElement.closest("[data-id]")?.dataset.id;
  return [element.tagName, row, own ?? element.ariaLabel ?? element.textContent].join(" ");
}

const byIdentity = (root, selector) => new Map([...root.querySelectorAll(selector)].map((one) => [identity(one), one]));

/** Runs `redraw`, and carries the person's place over to what it put under `root`. */
export function keepingPlace(root, redraw) {
  const active = document.activeElement;
  const control = active.closest(".with-menu")?.firstChild ?? active;
  const focused = control !== root && root.contains(control) && identity(control);
  const [fields, folds] = [FIELDS, "details[open] > summary"].map((selector) => byIdentity(root, selector));
  const scrolled = [...root.querySelectorAll("[data-scrolls]")].map((one) => {
    return [one.dataset.scrolls, one.scrollLeft, one.scrollTop];
  });
  redraw();
  for (const [key, field] of byIdentity(root, FIELDS)) {
    const { value, checked } = fields.get(key) ?? field;
    Object.assign(field, { value, checked });
  }
  for (const [key, summary] of byIdentity(root, "summary")) summary.parentElement.open ||= folds.has(key);
  for (const [key, left, top] of scrolled)
    root.querySelector(`[data-scrolls="${CSS.escape(key)}"]`)?.scrollTo(left, top);
  const successor = focused && byIdentity(root, FOCUSABLE).get(focused);
  if (!successor) return;
  successor.focus({ preventScroll: true });
  if (active.selectionStart != null) successor.setSelectionRange(active.selectionStart, active.selectionEnd);
}
