// Says that the table has lost its connection, and what to do about it.

import { h } from "../dom.js";
import { t } from "../words.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function connectionAlert({ screen: { failure, isOnline } }) {
  if (!failure && isOnline) return undefined;
  const content = failure
    ? [
        failure.text,
        failure.canResume
          ? h("button.button", { onclick: () => location.reload() }, t("connection.playHere"))
          : h("a.button", { href: "#" }, t("button.toLobby")),
      ]
    : [h("span.spinner"), t("connection.reconnecting")];
  return h("p.connection-alert", { role: "alert" }, content);
}
