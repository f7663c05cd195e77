import { fill, h } from "./dom.js";
import { iconButton, prose } from "./parts.js";

/** A modal sheet that removes itself when closed. */
export function sheet(title, ...contents) {
  const dialog = h(
    "dialog.sheet",
    { "aria-label": title, closedby: "any", onclose: () => dialog.remove() },
    h("h2", title),
    contents,
    iconButton("cross", "Close", () => dialog.close()),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** A form in a sheet. It stays open, with the reason, if `submit(values)` fails. */
export function ask(title, fields, verb, submit) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = h("button.button.primary", verb);
  const onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(event.target)));
      dialog.close();
    } catch (error) {
      fill(problem, prose(error.message));
      confirm.disabled = false;
    }
  };
  const dialog = sheet(title, h("form", { onsubmit }, fields, problem, confirm));
  dialog.querySelector("input[type=text]")?.select();
}

export const field = (label, control) => h("label.field", h("span", label), control);

export function textField(label, name, attributes = {}) {
  return field(label, h("input", { type: "text", name, required: true, autocomplete: "off", ...attributes }));
}

/** Each option is `[value, text]`. */
export function choiceField(label, name, options) {
  return field(label, h("select", { name }, options.map(([value, text]) => h("option", { value }, text))));
}
