// Sends a picture to be projected, and shows the search in the large view.

import { connection, get, post } from "./api.js";
import { button, byId, delay } from "./dom.js";
import { reporting } from "./notices.js";
import { borrowView } from "./stage.js";
import { only, open, state, watch } from "./state.js";

const LARGEST_UPLOAD = 64 * 2 ** 20;
const POLL_MS = 80;

let following = false;
/** The latent whose figures stand below the picture, for as long as it is shown. */
let result = null;

const isUnderWay = (status) => status.state === "loading" || status.state === "searching";

function describe(status) {
  const progress = byId("search-progress");
  if (status.state === "loading") {
    progress.removeAttribute("value");
    return `${status.name}: loading the networks. Their weights are downloaded the first time.`;
  }
  Object.assign(progress, { max: status.steps, value: status.step });
  const steps = status.state === "done" ? `${status.step} steps` : `step ${status.step} of ${status.steps}`;
  const psnr = status.psnr ? `, ${status.psnr.toFixed(1)} dB` : "";
  return `${status.name}: ${steps}, LPIPS ${status.lpips?.toFixed(4)}${psnr}`;
}

/** Gives the search's last status. */
async function watchSearch(view) {
  for (let shownStep = 0; ; await delay(POLL_MS)) {
    const status = await get("projection");
    if (status.state === "failed") throw new Error(status.error);
    byId("search-state").textContent = describe(status);
    if (!isUnderWay(status)) return status;
    if (!view.isActive() || !status.step || status.step === shownStep) continue;
    if (shownStep === 0)
      Object.assign(byId("target"), { src: `api/projection/target.jpg?${Date.now()}`, hidden: false });
    shownStep = status.step;
    await view.show(await get("projection/picture.jpg"));
  }
}

/** If the user has gone on to another picture meanwhile, the result is only offered. */
async function follow(name, begin) {
  const view = borrowView(`Projecting ${name}`, () => {
    byId("target").hidden = true;
  });
  following = true;
  result = null;
  byId("search-progress").hidden = byId("stop-search").hidden = false;
  byId("search-state").textContent = describe({ state: "loading", name });
  try {
    await begin();
    const { latent } = await watchSearch(view);
    const show = () => {
      open({ projected_w: latent, ...only(["direction", "truncation", "class"], state) });
      byId("search-state").querySelector("button")?.remove();
      result = latent;
    };
    if (view.isActive()) show();
    else {
      byId("search-state").append(" ", button("Show it", show));
    }
  } catch (error) {
    byId("search-state").textContent = "";
    throw error;
  } finally {
    following = false;
    byId("search-progress").hidden = byId("stop-search").hidden = true;
    view.giveBack();
  }
}

async function project(file) {
  if (following) throw new Error("another picture is being projected. Wait for it, or stop it.");
  if (file.size > LARGEST_UPLOAD) throw new Error(`${file.name}: it is over 64 MiB. Save a smaller copy.`);
  // A folder cannot be read, which fetch would not tell from a lost server.
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name}: it cannot be read. Drop one picture file.`);
  });
  const parameters = { name: file.name, align: byId("align").checked, space: byId("w-plus").checked ? "w+" : "w" };
  if (state.class && state.class !== "random") parameters.class = state.class;
  await follow(file.name, () => post("projection", new Blob([bytes]), parameters));
}

/** A search goes on while the page is reloaded, or the tunnel is down. */
async function rejoin() {
  const status = await get("projection");
  if (isUnderWay(status) && !following) await follow(status.name, () => {});
}

function acceptDrops() {
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").hidden = false;
  });
  document.addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) byId("drop").hidden = true;
  });
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    byId("drop").hidden = true;
    if (event.dataTransfer.files.length > 0) reporting(project)(event.dataTransfer.files[0]);
  });
}

export function startProjection() {
  const chooser = byId("target-file");
  byId("choose-target").onclick = () => chooser.click();
  chooser.onchange = () => {
    if (chooser.files.length > 0) reporting(project)(chooser.files[0]);
    chooser.value = "";
  };
  byId("stop-search").onclick = reporting(() => post("projection/stop"));
  acceptDrops();
  watch(() => {
    if (result && state.projected_w !== result) byId("search-state").textContent = result = null;
  });
  connection.addEventListener("found", reporting(rejoin));
  reporting(rejoin)();
}
