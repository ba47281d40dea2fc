// The tabs, and the galleries of seeds and of variations.

import { post } from "./api.js";
import { byId, fill, slider } from "./dom.js";
import { Gallery } from "./gallery.js";
import { reporting } from "./notices.js";
import { go, lineOf, only, set, state, watch, without } from "./state.js";

const TABS = ["seeds", "similar", "favourites"];
const LAST_SEED = 2 ** 32 - 1;
const LAST_VARIATION = 2 ** 31 - 1;
const USUAL_RADIUS = 0.3;

let seeds;
let similar;

const whole = (text, last) => Math.min(Math.max(Math.trunc(Number(text)) || 0, 0), last);
const tab = () => (TABS.includes(state.tab) ? state.tab : "seeds");

function chooseSeed(seed, from = seeds.has(seed) ? state.from : seed) {
  go({ seed, from, ...without(["projected_w", "variation", "first"]) });
}

function chooseVariation(variation) {
  go({ variation, first: similar.has(variation) ? state.first : variation });
}

/** Goes to the next or the previous variation, or else seed. */
export function step(by) {
  if (tab() === "similar")
    chooseVariation(whole(Number(state.variation ?? Number(state.first ?? 0) - 1) + by, LAST_VARIATION));
  else chooseSeed(whole(Number(state.seed ?? 0) + by, LAST_SEED));
}

/** A line has one variation, so one that is to be varied in turn is first saved as a latent, with its mix in it. */
async function showMoreLikeThis() {
  if (state.variation === undefined) return set({ tab: "similar" });
  const first = Number(state.variation) + 1;
  const { name } = await post(
    "save-latent",
    lineOf({ ...state, ...without(["edit", "strength", "translate", "rotate"]) }),
  );
  go({ tab: "similar", projected_w: name, first, ...without(["variation", "mix_seed", "mix_w"]) });
}

function startTabs() {
  for (const [place, name] of TABS.entries()) {
    const handle = byId(`tab-${name}`);
    handle.onclick = () => set({ tab: name === "seeds" ? undefined : name });
    handle.onkeydown = (event) => {
      const by = { ArrowLeft: TABS.length - 1, ArrowRight: 1 }[event.key];
      if (!by || event.altKey) return;
      event.preventDefault();
      const next = byId(`tab-${TABS[(place + by) % TABS.length]}`);
      next.click();
      next.focus();
    };
    watch(() => {
      handle.setAttribute("aria-selected", tab() === name);
      handle.tabIndex = tab() === name ? 0 : -1;
      byId(name).hidden = tab() !== name;
    });
  }
}

function startSeeds() {
  seeds = new Gallery(document.querySelector("#seeds .gallery"), {
    noun: "Seed",
    last: LAST_SEED,
    lineAt: (seed) => lineOf({ ...only(["truncation", "class", "noise_mode"], state), seed: String(seed) }),
    choose: chooseSeed,
  });
  byId("seed").onchange = (event) => chooseSeed(whole(event.target.value, LAST_SEED));
  byId("random-seed").onclick = () => chooseSeed(Math.floor(Math.random() * 1e6));
  watch(() => {
    fill(byId("seed"), state.seed ?? 0);
    seeds.show(whole(state.from, LAST_SEED), state.projected_w ? null : Number(state.seed ?? 0));
  });
}

function startSimilar() {
  similar = new Gallery(document.querySelector("#similar .gallery"), {
    noun: "Variation",
    last: LAST_VARIATION,
    lineAt: (variation) => lineOf({ ...state, variation: String(variation) }),
    choose: chooseVariation,
  });
  const radius = slider({ label: "Distance", min: 0, max: 1.5, step: 0.01, usual: USUAL_RADIUS }, (value) =>
    set({ radius: value === USUAL_RADIUS ? undefined : value }),
  );
  byId("radius").append(radius.row);
  byId("more").onclick = reporting(showMoreLikeThis);
  watch(() => {
    radius.show(state.radius ?? USUAL_RADIUS);
    if (tab() === "similar")
      similar.show(whole(state.first, LAST_VARIATION), state.variation ? Number(state.variation) : null);
  });
}

export function startBrowsing() {
  startTabs();
  startSeeds();
  startSimilar();
}
