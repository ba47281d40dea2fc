// Makes the page's elements. Text only ever goes in as text.

export const byId = (id) => document.getElementById(id);

/** A key that is no property of the element, such as "aria-label", becomes an attribute. */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [key, value] of Object.entries(properties)) {
    if (key in made) made[key] = value;
    else made.setAttribute(key, value);
  }
  made.append(...children);
  return made;
}

export const button = (text, onclick, properties = {}) =>
  element("button", { type: "button", onclick, ...properties }, text);

let controls = 0;

/** A row that has a label, and the inputs that it names. */
export function setting(label, ...inputs) {
  inputs[0].id = `control-${++controls}`;
  const name = element("label", { htmlFor: inputs[0].id, title: label }, label);
  return element("div", { className: "setting" }, name, ...inputs);
}

/** Leaves a field alone while the user is typing in it. */
export function fill(field, value) {
  if (field !== document.activeElement || !field.dataset.typing) field.value = value;
}

document.addEventListener(
  "input",
  (event) => {
    event.target.dataset.typing = "yes";
  },
  true,
);
document.addEventListener("change", (event) => delete event.target.dataset.typing, true);

/** A slider with a field, which also takes numbers beyond its ends. `show(value, disabled)` sets both. */
export function slider({ label, min, max, step, usual = 0 }, onChange) {
  const range = element("input", { type: "range", min, max, step });
  const field = element("input", { type: "number", step, "aria-label": `${label}, as a number` });
  range.oninput = () => onChange(range.valueAsNumber);
  range.ondblclick = () => onChange(usual);
  field.onchange = () => onChange(Number.isFinite(field.valueAsNumber) ? field.valueAsNumber : usual);
  const show = (value, disabled = false) => {
    range.value = value;
    fill(field, value);
    range.disabled = field.disabled = disabled;
  };
  return { row: setting(label, range, field), show };
}

export const delay = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
