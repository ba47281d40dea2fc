// The one message that lies over the page.

import { button, byId, element } from "./dom.js";

let timer;

export function closeNotice() {
  clearTimeout(timer);
  byId("notice").replaceChildren();
}

function show(className, parts, below = []) {
  closeNotice();
  const close = button("✕", closeNotice, { className: "quiet", "aria-label": "Close the message" });
  byId("notice").append(element("div", { className }, element("p", {}, ...parts), close, ...below));
}

/** It goes by itself after a while, unless it is in use. */
export function notify(parts, below) {
  show("", parts, below);
  const expire = () => {
    timer = setTimeout(() => (byId("notice").matches(":hover, :focus-within") ? expire() : closeNotice()), 7000);
  };
  expire();
}

/** The server's messages begin as they do after "error:" in a terminal, or with a name that must keep its case. */
export const wording = (error) => `Error: ${error.message}`;

/** Makes a handler of an action, whose failure is then shown until it is closed. */
export function reporting(action) {
  return async (...values) => {
    try {
      await action(...values);
    } catch (error) {
      if (error.status !== 0) show("error", [wording(error)]);
    }
  };
}

export async function copy(text, what) {
  const copied = await navigator.clipboard.writeText(text).then(
    () => true,
    () => false,
  );
  notify([copied ? `Copied ${what}.` : "The browser keeps the clipboard shut. Copy this:"], [element("pre", {}, text)]);
}
