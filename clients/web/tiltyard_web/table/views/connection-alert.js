// Says that the table has lost its connection, and what to do about it.

import { h } from "../dom.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function connectionAlert({ screen: { failure, isOnline } }) {
  if (!failure && isOnline) return undefined;
  const content = failure
    ? [
        failure.text,
        failure.canResume
          ? h("button.button", { onclick: () => location.reload() }, "Play here")
          : h("a.button", { href: "#" }, "To the lobby"),
      ]
    : [h("span.spinner"), "Reconnecting… Your game is kept, and goes on when the server answers."];
  return h("p.connection-alert", { role: "alert" }, content);
}
