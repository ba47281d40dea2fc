// Starts the page's parts once the model is known, and binds the keys.

import { connection, get } from "./api.js";
import { startBrowsing, step } from "./browsing.js";
import { startControls } from "./controls.js";
import { startDirections } from "./directions.js";
import { byId } from "./dom.js";
import { startFavourites, stopLoop } from "./favourites.js";
import { setPicking, startMixing } from "./mixing.js";
import { closeNotice } from "./notices.js";
import { startProjection } from "./projection.js";
import { startSharing } from "./sharing.js";
import { startStage } from "./stage.js";
import { model, readAddress } from "./state.js";

const BUTTONS = { r: "random-seed", m: "more", f: "favour", s: "save-picture", c: "copy-command", "?": "show-keys" };

function onKey(event) {
  const { key, target } = event;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (byId("keys").open || document.querySelector("main").inert) return;
  if (key === "Escape") {
    stopLoop();
    setPicking(false);
    closeNotice();
  }
  if (target.matches('select, [type="number"]')) return;
  if (key === "ArrowLeft" || key === "ArrowRight") {
    if (!target.matches("input")) step(key === "ArrowLeft" ? -1 : 1);
  } else if (!event.repeat) {
    byId(BUTTONS[key.toLowerCase()])?.click();
  }
}

async function describeModel() {
  for (;;) {
    try {
      return await get("model");
    } catch {
      await new Promise((resolve) => connection.addEventListener("found", resolve, { once: true }));
    }
  }
}

Object.assign(model, await describeModel());
document.title = `${model.name} – gan-generate`;
byId("model").textContent = `${model.name} · ${model.width}×${model.height} · ${model.device}`;
document.documentElement.style.setProperty("--shape", `${model.width} / ${model.height}`);
document.querySelector("main").hidden = false;

readAddress();
addEventListener("popstate", readAddress);
startStage();
startBrowsing();
startControls();
startMixing();
startDirections();
startFavourites();
startProjection();
startSharing();
byId("show-keys").onclick = () => byId("keys").showModal();
document.addEventListener("keydown", onKey);
