// Saves the picture on the server, and copies what makes it again.

import { post } from "./api.js";
import { byId, element } from "./dom.js";
import { copy, notify, reporting } from "./notices.js";
import { lineOf } from "./state.js";

/** The server may be far away, so the message also offers the file to this machine. */
async function save(route) {
  const { name, path } = await post(route, lineOf());
  const download = element("a", { href: `api/saved?${new URLSearchParams({ name })}`, download: name }, "Download");
  notify(["Saved ", element("code", {}, path), " ", download]);
}

export function startSharing() {
  const recipe = () => post("command", lineOf());
  for (const route of ["save-picture", "save-latent"]) byId(route).onclick = reporting(() => save(route));
  byId("copy-command").onclick = reporting(async () => copy((await recipe()).command, "the command"));
  byId("copy-line").onclick = reporting(async () =>
    copy(`${JSON.stringify((await recipe()).line)}\n`, "the line for --jobs"),
  );
}
