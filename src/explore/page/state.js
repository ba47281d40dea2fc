// What the page shows. It is a jobs line with a few keys of the page's own, and lives in the address after the #.

export const PICTURE_KEYS = [
  "seed",
  "projected_w",
  "truncation",
  "class",
  "noise_mode",
  "translate",
  "rotate",
  "mix_seed",
  "mix_w",
  "mix_styles",
  "variation",
  "radius",
  "direction",
  "edit",
  "strength",
];

/** `from` and `first` are where the galleries of seeds and of variations begin. */
const PAGE_KEYS = ["tab", "from", "first", "w_frames"];

/** The server's description of the model, which is filled in before anything else runs. */
export const model = {};

/** Every value is text, and a key at its default is missing. */
export const state = {};

const listeners = [];
let timer;

/** Calls the listener now, and after every change. */
export function watch(listener) {
  listeners.push(listener);
  listener();
}

function address() {
  return `#${new URLSearchParams(state)}`.replaceAll("%2C", ",");
}

function assign(changes) {
  for (const [key, value] of Object.entries(changes)) {
    if (value === undefined || value === null || value === "") delete state[key];
    else if (PICTURE_KEYS.includes(key) || PAGE_KEYS.includes(key)) state[key] = String(value);
  }
}

/** Changes the state in place. Browsers limit how often an address may be rewritten, so that follows a little later. */
export function set(changes) {
  assign(changes);
  for (const listener of listeners) listener();
  clearTimeout(timer);
  timer = setTimeout(() => history.replaceState(null, "", address()), 150);
}

/** Changes the state in a step that the browser's Back button undoes. */
export function go(changes) {
  const before = address();
  history.replaceState(null, "", before);
  set(changes);
  if (address() !== before) history.pushState(null, "", address());
}

export const without = (keys) => Object.fromEntries(keys.map((key) => [key, undefined]));

export const only = (keys, source) => Object.fromEntries(Object.entries(source).filter(([key]) => keys.includes(key)));

/** Goes to the picture of a line. */
export const open = (line) => go({ ...without(PICTURE_KEYS), ...line });

export function readAddress() {
  set({ ...without(Object.keys(state)), ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) });
}

/** Whether the truncation and the class have a say. */
export const isMapped = (line) => !line.projected_w || Boolean(line.mix_seed && line.mix_styles);

/** The jobs line of a state, without the keys that have no effect in it. Equal pictures get equal text. */
export function lineOf(source = state) {
  const given = { seed: "0", ...(model.classes ? { class: "random" } : {}), ...source };
  for (const [key, value] of Object.entries(given)) if (typeof value === "number") given[key] = String(value);
  const idle = [];
  if (!isMapped(given)) idle.push("truncation", "class");
  if (!(given.mix_seed || given.mix_w) || !given.mix_styles) idle.push("mix_seed", "mix_w", "mix_styles");
  if (!given.variation) idle.push("radius");
  if (!given.edit && !given.strength) idle.push("direction");
  if (!isMapped(given) && !given.variation && given.noise_mode !== "random") idle.push("seed");
  const keys = PICTURE_KEYS.filter((key) => given[key] !== undefined && !idle.includes(key));
  return Object.fromEntries(keys.map((key) => [key, given[key]]));
}

export const isSame = (line, other) => JSON.stringify(lineOf(line)) === JSON.stringify(lineOf(other));

export function titleOf(line) {
  const parts = [line.projected_w ? String(line.projected_w).replace(/\.npz$/, "") : `Seed ${line.seed ?? 0}`];
  if (line.mix_seed || line.mix_w) parts.push(line.mix_seed ? `styles of seed ${line.mix_seed}` : "mixed");
  if (line.variation) parts.push(`variation ${line.variation}`);
  if (line.direction) parts.push("edited");
  return parts.join(" · ");
}
