import { fill, h } from "./dom.js";
import { iconButton, prose } from "./parts.js";

/** A modal sheet that removes itself when closed. A click beside it closes it, unless that would lose a form. */
export function sheet(title, ...contents) {
  const dialog = h(
    "dialog.sheet",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("h2", { dir: "auto" }, title),
    contents,
    iconButton("cross", "Close", () => dialog.close()),
  );
  if (!dialog.querySelector("form")) dialog.setAttribute("closedby", "any");
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export const valuesOf = (form) => Object.fromEntries(new FormData(form));

/** A form that takes one `submit(values)` at a time, and shows why one failed. */
export function form(selector, submit, ...contents) {
  const problem = h("p.problem", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    fill(problem);
    await submit(valuesOf(element)).catch((error) => fill(problem, prose(error.message)));
    element.ariaBusy = null;
  };
  const element = h(selector, { onsubmit }, contents, problem);
  return element;
}

/** A form in a sheet, which stays open if `submit(values)` fails. It gives what that gave, or nothing if closed. */
export function ask(title, fields, verb, submit, { danger = false } = {}) {
  let answer;
  const finish = async (values) => {
    answer = await submit(values);
    dialog.close();
  };
  const confirm = h(danger ? "button.button.primary.danger" : "button.button.primary", verb);
  const dialog = sheet(title, form("form", finish, fields, confirm));
  dialog.querySelector("input[type=text]")?.select();
  if (danger) dialog.querySelector(":scope > .round").focus(); // so that a stray Enter destroys nothing
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(answer)));
}

export const field = (label, control) => h("label.field", h("span", label), control);

export function textField(label, name, attributes = {}) {
  return field(label, h("input", { type: "text", name, required: true, autocomplete: "off", ...attributes }));
}

export const nameField = (value = "") => textField("Name", "name", { value: value.slice(0, 100), maxlength: 100 });

export const numberField = (label, name, attributes) =>
  field(label, h("input", { type: "number", name, ...attributes }));

export const tickField = (label, name, checked) =>
  h("label.tick", h("input", { type: "checkbox", name, checked }), label);

/** Each option is `[value, text]`. */
export function choiceField(label, name, options) {
  return field(
    label,
    h(
      "select",
      { name },
      options.map(([value, text]) => h("option", { value }, text)),
    ),
  );
}
