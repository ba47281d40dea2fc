// Takes some rows of w from a second picture.

import { post } from "./api.js";
import { button, byId } from "./dom.js";
import { reporting } from "./notices.js";
import { go, isSame, lineOf, model, only, set, state, watch, without } from "./state.js";
import { showThumbnail } from "./thumbnails.js";

let picking = false;

const range = (first, end) => Array.from({ length: end - first }, (_, i) => first + i);

/** The first rows shape a picture, and the last colour it. */
function bands() {
  const [middle, fine] = [Math.round(model.num_ws / 4), Math.round(model.num_ws / 2)];
  return { Coarse: range(0, middle), Middle: range(middle, fine), Fine: range(fine, model.num_ws) };
}

/** Reads "0-3,8". */
function chosenRows() {
  const spans = (state.mix_styles?.split(",") ?? []).map((span) => span.split("-").map(Number));
  return range(0, model.num_ws).filter((row) => spans.some((span) => row >= span[0] && row <= span.at(-1)));
}

function textOf(rows) {
  const firsts = rows.filter((row) => !rows.includes(row - 1));
  const lasts = rows.filter((row) => !rows.includes(row + 1));
  return firsts.map((first, i) => (first === lasts[i] ? first : `${first}-${lasts[i]}`)).join(",");
}

const seedLine = (seed) => lineOf({ ...only(["truncation", "class", "noise_mode"], state), seed });

/** A seed that gives styles takes the picture's class, so it is shown as a mix of all the rows. */
const donorLine = () =>
  lineOf({
    ...only(["seed", "truncation", "class", "noise_mode", "mix_seed"], state),
    mix_styles: `0-${model.num_ws - 1}`,
  });

export function setPicking(on) {
  picking = on;
  document.body.classList.toggle("picking", on);
  byId("pick").setAttribute("aria-pressed", on);
  byId("pick-hint").textContent = on ? "Now choose a picture in any gallery." : "Or hold Shift as you choose one.";
}

/** A plain seed is named as it is. Any other picture, and one whose class follows from its seed, is saved first. */
async function takeDonor(line) {
  const isSeed = line.class !== "random" && isSame(line, seedLine(line.seed));
  const donor = isSeed ? { mix_seed: line.seed } : { mix_w: (await post("save-latent", line)).name };
  go({ ...without(["mix_seed", "mix_w"]), ...donor, mix_styles: state.mix_styles ?? textOf(bands().Fine) });
}

/** Takes a picture that was clicked as the style source if that is wanted, and returns whether it was. */
export function offerDonor(line, event) {
  if (!picking && !event.shiftKey) return false;
  setPicking(false);
  reporting(takeDonor)(line);
  return true;
}

/** A button that turns some rows on or off together. */
function addToggle(container, text, label, rows) {
  const isOn = () => rows.every((row) => chosenRows().includes(row));
  const flip = () => {
    const [on, chosen] = [!isOn(), chosenRows()];
    set({
      mix_styles: textOf(range(0, model.num_ws).filter((row) => (rows.includes(row) ? on : chosen.includes(row)))),
    });
  };
  const toggle = button(text, flip, { "aria-label": label });
  container.append(toggle);
  watch(() => toggle.setAttribute("aria-pressed", isOn()));
}

export function startMixing() {
  setPicking(false);
  byId("pick").onclick = () => setPicking(!picking);
  byId("unmix").onclick = () => {
    go(without(["mix_seed", "mix_w", "mix_styles"]));
    byId("pick").focus();
  };
  for (const [name, rows] of Object.entries(bands())) addToggle(byId("bands"), name, `${name} rows`, rows);
  for (const row of range(0, model.num_ws)) addToggle(byId("rows"), row, `Row ${row}`, [row]);
  watch(() => {
    const isMixed = Boolean(state.mix_seed || state.mix_w);
    for (const id of ["donor", "mixed", "unmix"]) byId(id).hidden = !isMixed;
    if (isMixed) showThumbnail(byId("donor"), state.mix_w ? { projected_w: state.mix_w } : donorLine());
  });
}
