// The favourites, which the server keeps, and the loop through them.

import { connection, get, post } from "./api.js";
import { button, byId, element, fill } from "./dom.js";
import { pictureCell } from "./gallery.js";
import { copy, notify, reporting } from "./notices.js";
import { borrowView } from "./stage.js";
import { isSame, lineOf, model, only, open, PICTURE_KEYS, set, state, titleOf, watch } from "./state.js";
import { forgetThumbnails } from "./thumbnails.js";

/** The defaults of the video command. */
const FRAMES_A_SECOND = 60;
const USUAL_W_FRAMES = 120;

let favourites = [];
let loop = null;

/** A latent has all of a picture in it but the transform and the noise. */
const latentLine = ({ latent, line }) =>
  lineOf({ ...only(["seed", "noise_mode", "translate", "rotate"], line), projected_w: latent });

/** The line that it was made from has every control live, unless the page lacks its keys or its directions. */
function lineToOpen(favourite) {
  const { line } = favourite;
  const fits = Object.entries(line).every(([key, value]) => PICTURE_KEYS.includes(key) && typeof value !== "object");
  const isKnown = !line.direction || model.directions.some(({ name }) => name === line.direction);
  return fits && isKnown ? line : latentLine(favourite);
}

const current = () => favourites.find((favourite) => isSame(lineToOpen(favourite), state));
const framesBetween = () => Math.min(Math.max(Math.trunc(Number(state.w_frames)) || USUAL_W_FRAMES, 1), 100000);

/** A video has one transform and one kind of noise, which are the first keyframe's. */
const loopLine = () => ({ ...latentLine(favourites[0]), projected_w: favourites.map(({ latent }) => latent) });

function itemFor(favourite, place) {
  const title = titleOf(favourite.line);
  const change = (text, verb, route, parameters, disabled) => {
    const act = async () => {
      list(await post(`favourites/${route}`, {}, { latent: favourite.latent, ...parameters }));
      const row = byId("keyframes").children[parameters.place ?? Math.min(place, favourites.length - 1)];
      (row?.querySelector(`[title="${verb}"]:enabled`) ?? row?.firstChild ?? byId("tab-favourites")).focus();
    };
    return button(text, reporting(act), {
      className: "quiet",
      title: verb,
      "aria-label": `${verb}: ${title}`,
      disabled,
    });
  };
  return element(
    "li",
    {},
    pictureCell(
      title,
      place + 1,
      () => latentLine(favourite),
      () => {
        stopLoop();
        open(lineToOpen(favourite));
      },
    ),
    element("p", { title }, title),
    change("↑", "Move earlier", "move", { place: place - 1 }, place === 0),
    change("↓", "Move later", "move", { place: place + 1 }, place === favourites.length - 1),
    change("✕", "Remove", "remove", {}, false),
  );
}

function list(all) {
  favourites = all;
  forgetThumbnails(byId("keyframes"));
  const hadFocus = byId("keyframes").contains(document.activeElement);
  byId("keyframes").replaceChildren(...all.map(itemFor));
  if (hadFocus) byId("tab-favourites").focus();
  byId("tab-favourites").textContent = all.length ? `Favourites (${all.length})` : "Favourites";
  byId("no-favourites").hidden = all.length > 1;
  byId("copy-jobs").disabled = all.length === 0;
  byId("play").disabled = byId("copy-loop").disabled = all.length < 2;
  if (all.length < 2) stopLoop();
  mark();
}

function mark() {
  const chosen = current();
  byId("favour").setAttribute("aria-pressed", Boolean(chosen));
  byId("favour").textContent = chosen ? "★ Favourite" : "☆ Favourite";
  for (const [place, item] of [...byId("keyframes").children].entries()) {
    item.firstChild.setAttribute("aria-current", favourites[place] === chosen);
  }
  fill(byId("w-frames"), framesBetween());
}

async function toggle() {
  const [chosen, before] = [current(), favourites.length];
  list(await (chosen ? post("favourites/remove", {}, { latent: chosen.latent }) : post("favourites", lineOf())));
  if (!chosen && favourites.length === before) notify(["This picture is a favourite already."]);
}

export const stopLoop = () => loop?.giveBack();

/** Shows the frame that is due by the clock, so a slow device leaves frames out and keeps the video's pace. */
async function play() {
  const view = borrowView("Loop through the favourites", () => {
    byId("play").textContent = "Play loop";
  });
  loop = view;
  byId("play").textContent = "Stop loop";
  const start = performance.now();
  try {
    while (view.isActive()) {
      const frames = framesBetween() * favourites.length;
      const frame = Math.floor(((performance.now() - start) / 1000) * FRAMES_A_SECOND) % frames;
      const parameters = { frame, w_frames: framesBetween(), channel: view.channel };
      await Promise.all([
        post("picture.jpg", { ...loopLine(), quality: 90 }, parameters).then(view.show),
        new Promise(requestAnimationFrame),
      ]);
      if (view.isActive()) byId("timing").textContent = `frame ${frame + 1} of ${frames}`;
    }
  } catch (error) {
    if (view.isActive()) throw error;
  } finally {
    view.giveBack();
  }
}

async function copyLoop() {
  const { command } = await post("loop-command", loopLine(), { w_frames: framesBetween() });
  await copy(command, "the command for the video");
}

async function copyJobs() {
  let text = "";
  for (const favourite of favourites)
    text += `${JSON.stringify((await post("command", lineToOpen(favourite))).line)}\n`;
  await copy(text, "the jobs file");
}

export function startFavourites() {
  const load = reporting(async () => list(await get("favourites")));
  byId("favour").onclick = reporting(toggle);
  byId("play").onclick = reporting(() => (loop?.isActive() ? stopLoop() : play()));
  byId("copy-loop").onclick = reporting(copyLoop);
  byId("copy-jobs").onclick = reporting(copyJobs);
  byId("w-frames").onchange = (event) => set({ w_frames: event.target.value });
  connection.addEventListener("found", load);
  list([]);
  watch(mark);
  load();
}
