// Truncation, class, noise and the transform, of which a model gets those that it has.

import { byId, element, setting, slider } from "./dom.js";
import { go, isMapped, model, set, state, watch, without } from "./state.js";

function addSlider(options, read, write, isIdle = () => false) {
  const control = slider(options, write);
  byId("settings").append(control.row);
  watch(() => control.show(read() ?? options.usual ?? 0, isIdle()));
}

/** The first choice is the default. */
function addChoice(label, key, choices, isIdle = () => false) {
  const select = element("select", {}, ...choices.map(([value, text]) => new Option(text, value)));
  select.onchange = () => set({ [key]: select.selectedIndex === 0 ? undefined : select.value });
  byId("settings").append(setting(label, select));
  watch(() => {
    select.value = state[key] ?? choices[0][0];
    select.disabled = isIdle();
  });
}

function addTransform() {
  const shift = () => (state.translate ?? "0,0").split(",").map(Number);
  for (const [axis, label] of ["Move across", "Move down"].entries()) {
    const write = (value) => {
      const text = shift().with(axis, value).join(",");
      set({ translate: text === "0,0" ? undefined : text });
    };
    addSlider({ label, min: -1, max: 1, step: 0.01 }, () => shift()[axis], write);
  }
  addSlider(
    { label: "Rotate", min: -180, max: 180, step: 1 },
    () => state.rotate,
    (value) => set({ rotate: value || undefined }),
  );
}

export function startControls() {
  const isFixed = () => !isMapped(state);
  if (model.has_mean_latent) {
    const write = (value) => set({ truncation: value === 1 ? undefined : value });
    addSlider({ label: "Truncation", min: -1, max: 2, step: 0.01, usual: 1 }, () => state.truncation, write, isFixed);
  }
  if (model.classes > 0) {
    const classes = Array.from({ length: model.classes }, (_, label) => [label, label]);
    addChoice("Class", "class", [["random", "By seed"], ...classes], isFixed);
  }
  if (model.has_noise)
    addChoice("Noise", "noise_mode", [
      ["const", "Constant"],
      ["random", "By seed"],
      ["none", "None"],
    ]);
  if (model.has_transform) addTransform();
  byId("reset").onclick = () => go(without(["truncation", "class", "noise_mode", "translate", "rotate"]));
  watch(() => {
    byId("fixed-latent").hidden = !isFixed();
  });
}
