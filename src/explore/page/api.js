// Speaks to the server, and says so when it is gone. Addresses are relative, and so carry the token.

import { byId, delay } from "./dom.js";

/** Sends "found" when a lost server answers again. */
export const connection = new EventTarget();

export class ServerError extends Error {
  /** The status is 0 if the server is lost, which the page has said already. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

let searching = false;

async function awaitServer() {
  const banner = byId("lost");
  const show = (text) => {
    banner.textContent = text;
    banner.hidden = !text;
    document.querySelector("main").inert = Boolean(text);
  };
  searching = true;
  for (;;) {
    const response = await fetch("api/model").catch(() => null);
    if (response?.ok) break;
    show(
      response?.status === 403
        ? "The server has been restarted. Open the new address that it printed; with the part of this one from # on, it shows this picture."
        : "The server does not answer. Is it still running, and is the tunnel open? Trying again…",
    );
    await delay(1000);
  }
  show("");
  await delay(250);
  searching = false;
  connection.dispatchEvent(new Event("found"));
}

/** Makes a GET request, or with a body a POST, and gives the answer as JSON or as a Blob. */
async function request(path, parameters, body) {
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  let response;
  let answer;
  try {
    response = await fetch(`api/${path}?${new URLSearchParams(parameters)}`, {
      method: body ? "POST" : "GET",
      body: sent,
    });
    answer = await (response.headers.get("Content-Type") === "application/json" ? response.json() : response.blob());
  } catch {
    response = null;
  }
  if (response?.ok) return answer;
  if (response && response.status !== 403 && response.status !== 503)
    throw new ServerError(answer.error, response.status);
  if (!searching) awaitServer();
  throw new ServerError("the server does not answer.", 0);
}

export const get = (path, parameters = {}) => request(path, parameters);
export const post = (path, body = {}, parameters = {}) => request(path, parameters, body);
