// Draws the thumbnails that are in sight, from the top, and frees those that have left it.

import { connection, post } from "./api.js";
import { model } from "./state.js";

/** A browser opens six connections to a server, and the large view needs two. */
const MOST_UNDER_WAY = 4;
const LONGER_SIDE = 256;
/** Thumbnails wait for a moving slider to rest. */
const REST_MS = 200;
const TOO_MANY = 429;

const lines = new WeakMap();
const inSight = new Set();
let underWay = 0;
let timer = null;

function size() {
  const scale = Math.min(1, LONGER_SIDE / Math.max(model.width, model.height));
  return [model.width, model.height].map((side) => Math.max(1, Math.round(side * scale))).join("x");
}

function release(image) {
  URL.revokeObjectURL(image.src);
  image.removeAttribute("src");
}

async function load(image) {
  const text = lines.get(image);
  image.dataset.asked = text;
  ++underWay;
  try {
    const blob = await post("picture.jpg", { ...JSON.parse(text), size: size(), quality: 85 });
    if (image.dataset.asked !== text) return;
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(blob);
    if (lines.get(image) === text) image.dataset.state = "ready";
  } catch (error) {
    if (image.dataset.asked !== text || error.status === 0) return;
    if (error.status === TOO_MANY) {
      delete image.dataset.asked;
      loadLater();
    } else {
      release(image);
      image.dataset.state = "failed";
      image.title = error.message;
    }
  } finally {
    --underWay;
    loadNext();
  }
}

function loadNext() {
  if (timer !== null) return;
  const waiting = [...inSight].filter((image) => image.dataset.asked !== lines.get(image));
  waiting.sort((one, other) => (one.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
  for (const image of waiting.slice(0, MOST_UNDER_WAY - underWay)) load(image);
}

function loadLater() {
  clearTimeout(timer);
  timer = setTimeout(() => {
    timer = null;
    loadNext();
  }, REST_MS);
}

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target: image, isIntersecting } of entries) {
      if (isIntersecting) {
        inSight.add(image);
        continue;
      }
      inSight.delete(image);
      release(image);
      delete image.dataset.asked;
      image.dataset.state = "stale";
    }
    loadNext();
  },
  { scrollMargin: "150px" },
);

connection.addEventListener("found", () => {
  for (const image of inSight) if (image.dataset.state !== "ready") delete image.dataset.asked;
  loadNext();
});

/** Has an img element show the picture of a jobs line whenever it is in sight. */
export function showThumbnail(image, line) {
  const text = JSON.stringify(line);
  if (lines.get(image) === text) return;
  if (lines.has(image)) loadLater();
  else observer.observe(image);
  lines.set(image, text);
  delete image.dataset.asked;
  image.dataset.state = "stale";
  image.title = "";
}

/** Call it before the thumbnails in an element are removed. */
export function forgetThumbnails(container) {
  for (const image of container.querySelectorAll("img")) {
    observer.unobserve(image);
    inSight.delete(image);
    delete image.dataset.asked;
    release(image);
  }
}
