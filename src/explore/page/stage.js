// The large view. While the state is changing it asks for JPEGs, and once that rests, for the exact PNG.

import { connection, post } from "./api.js";
import { byId } from "./dom.js";
import { wording } from "./notices.js";
import { lineOf, model, open, titleOf, watch } from "./state.js";

/** The server drops a request that is still waiting when a newer one comes on the same channel. */
const channel = crypto.randomUUID();
/** A second request travels while the first is drawn, which hides part of a tunnel's delay. */
const MOST_UNDER_WAY = 2;
const REST_MS = 150;
const SUPERSEDED = 409;
const TOO_MANY = 429;

const canvas = byId("view");
let wanted = "";
let lastAsked = "";
let underWay = 0;
let asked = 0;
let shown = 0;
let restTimer;
/** What has borrowed the view, as a function that makes it let go. */
let borrower = null;

async function paint(blob, number) {
  const bitmap = await createImageBitmap(blob, { colorSpaceConversion: "none" });
  if (number >= shown) {
    shown = number;
    canvas.getContext("bitmaprenderer").transferFromImageBitmap(bitmap);
    byId("view-error").hidden = true;
  }
  bitmap.close();
}

function setTitle(title) {
  byId("title").textContent = title;
  canvas.setAttribute("aria-label", title);
}

async function ask(format) {
  const text = wanted;
  const number = ++asked;
  const start = performance.now();
  lastAsked = text;
  ++underWay;
  try {
    const quality = format === "jpg" ? { quality: 90 } : {};
    await paint(await post(`picture.${format}`, { ...JSON.parse(text), ...quality }, { channel }), number);
    if (number !== shown) return;
    if (format === "jpg") byId("timing").textContent = `${Math.round(performance.now() - start)} ms`;
    if (number !== asked || text !== wanted) return;
    if (format === "png") canvas.setAttribute("aria-busy", "false");
    else askAgain("png");
  } catch (error) {
    if (number !== asked || text !== wanted || error.status === 0) return;
    if (error.status === SUPERSEDED || error.status === TOO_MANY) return askAgain(format);
    shown = number;
    canvas.setAttribute("aria-busy", "false");
    byId("view-error").hidden = false;
    byId("view-error").firstElementChild.textContent = wording(error);
  } finally {
    --underWay;
    catchUp();
  }
}

function askAgain(format) {
  restTimer = setTimeout(() => ask(format), REST_MS);
}

function catchUp() {
  if (!borrower && wanted !== lastAsked && underWay < MOST_UNDER_WAY) ask("jpg");
}

function redraw() {
  borrower?.();
  borrower = null;
  wanted = JSON.stringify(lineOf());
  lastAsked = "";
  clearTimeout(restTimer);
  canvas.setAttribute("aria-busy", "true");
  setTitle(titleOf(lineOf()));
  for (const action of byId("actions").children) action.disabled = false;
  catchUp();
}

/**
 * Lends the view to a loop or a projection, until that gives it back or the picture is changed, and then calls `onEnd`.
 * Meanwhile nothing can be saved, since the view does not show the state.
 */
export function borrowView(title, onEnd) {
  borrower?.();
  borrower = onEnd;
  clearTimeout(restTimer);
  shown = ++asked;
  setTitle(title);
  byId("timing").textContent = "";
  canvas.setAttribute("aria-busy", "true");
  for (const action of byId("actions").children) action.disabled = true;
  const isActive = () => borrower === onEnd;
  return {
    channel,
    isActive,
    show: async (blob) => {
      if (!isActive()) return;
      canvas.setAttribute("aria-busy", "false");
      await paint(blob, ++asked);
    },
    giveBack: () => isActive() && redraw(),
  };
}

export function startStage() {
  canvas.width = model.width;
  canvas.height = model.height;
  byId("view-error").lastElementChild.onclick = () => open({});
  connection.addEventListener("found", redraw);
  watch(() => JSON.stringify(lineOf()) !== wanted && redraw());
}
