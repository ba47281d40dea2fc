// A slider for each direction of one set. Its value is a plain length in W, as the command line takes it.

import { post } from "./api.js";
import { byId, slider } from "./dom.js";
import { reporting } from "./notices.js";
import { go, model, set, state, watch, without } from "./state.js";

/** The sliders reach so many standard deviations of w. */
const REACH = 3;
const METHODS = { pca: "PCA", sefa: "SeFa" };

let shownSet = null;
let sliders = [];

const currentSet = () => model.directions.find(({ name }) => name === state.direction) ?? model.directions[0];

function lengths() {
  if (!currentSet().is_bank) return { 0: state.strength };
  return Object.fromEntries(state.edit?.split(",").map((term) => term.split("=")) ?? []);
}

function move(component, length) {
  const { name, is_bank } = currentSet();
  if (!is_bank) return set({ direction: name, edit: undefined, strength: length || undefined });
  const terms = Object.entries({ ...lengths(), [component]: length }).filter(([, value]) => Number(value) !== 0);
  set({ direction: name, strength: undefined, edit: terms.map((term) => term.join("=")).join(",") });
}

function sliderFor({ label, deviation }, component) {
  const step = Number(`1e${Math.floor(Math.log10((REACH * deviation) / 40))}`);
  const max = Number((Math.ceil((REACH * deviation) / step) * step).toPrecision(6));
  return slider({ label, min: -max, max, step }, (length) => move(component, length));
}

function show() {
  const chosen = currentSet();
  const select = byId("direction-set");
  if (chosen !== shownSet) {
    shownSet = chosen;
    select.replaceChildren(...model.directions.map(({ name, label }) => new Option(label, name)));
    sliders = chosen?.sliders.map(sliderFor) ?? [];
    byId("direction-sliders").replaceChildren(...sliders.map(({ row }) => row));
  }
  select.hidden = !chosen;
  select.value = chosen?.name;
  byId("unedit").hidden = !state.edit && !state.strength;
  for (const [method, name] of Object.entries(METHODS)) {
    byId(`compute-${method}`).hidden = model.directions.some(
      (known) => known.name.startsWith(method) && known.label === name,
    );
  }
  const values = chosen ? lengths() : {};
  for (const [component, control] of sliders.entries()) control.show(values[component] ?? 0);
}

const choose = (direction) => go({ direction, ...without(["edit", "strength"]) });

async function compute(method) {
  const starter = byId(`compute-${method}`);
  starter.disabled = true;
  starter.textContent = "Computing…";
  try {
    const { name, directions } = await post("directions", {}, { method });
    model.directions = directions;
    choose(name);
    byId("direction-set").focus({ preventScroll: true });
  } finally {
    starter.disabled = false;
    starter.textContent = `Compute ${METHODS[method]}`;
  }
}

export function startDirections() {
  byId("direction-set").onchange = (event) => choose(event.target.value);
  byId("unedit").onclick = () => {
    choose(state.direction);
    byId("direction-set").focus();
  };
  for (const method of Object.keys(METHODS)) byId(`compute-${method}`).onclick = reporting(() => compute(method));
  watch(show);
}
