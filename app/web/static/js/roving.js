// Many controls that are one stop for Tab, and that the arrow keys move between.

/** `entry` selects the control at which Tab enters; failing that, it is the first. */
export function roving(container, selector, entry = "[aria-current]") {
  const all = () => [...container.querySelectorAll(selector)];
  const makeStop = (stop) => {
    for (const control of all()) control.tabIndex = control === stop ? 0 : -1;
  };
  makeStop(all().find((control) => control.matches(entry)) ?? all()[0]);
  container.addEventListener("focusin", ({ target }) => target.matches(selector) && makeStop(target));
  container.addEventListener("keydown", (event) => {
    if (!event.target.matches(selector) || event.defaultPrevented || event.altKey || event.metaKey) return;
    const next = neighbour(all(), event.target, event.key);
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  return container;
}

function neighbour(controls, from, key) {
  const place = controls.indexOf(from);
  if (key === "ArrowDown") return nearestBeyond(from, controls.slice(place + 1), 1);
  if (key === "ArrowUp") return nearestBeyond(from, controls.slice(0, place).reverse(), -1);
  return controls[{ ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: controls.length - 1 }[key]];
}

/** In the first row past that of `from`, going down (1) or up (-1), the control that starts nearest to it. */
function nearestBeyond(from, controls, direction) {
  const here = from.getBoundingClientRect();
  const middle = (box) => box.top + box.height / 2;
  const beyond = controls
    .map((control) => ({ control, box: control.getBoundingClientRect() }))
    .filter(({ box }) => direction * (middle(box) - middle(here)) > here.height / 2);
  const row = beyond.filter(({ box }) => Math.abs(middle(box) - middle(beyond[0].box)) < box.height / 2);
  const offset = ({ box }) => Math.abs(box.left - here.left);
  return row.sort((one, other) => offset(one) - offset(other))[0]?.control;
}
