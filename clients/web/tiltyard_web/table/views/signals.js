// Signals: the buttons that send them, and the bubbles that show them.

import { h } from "../dom.js";
import { humanise } from "../format.js";
import { tryOrNotify } from "../notices.js";
import { t } from "../words.js";

/** @import {RenderContext} from "../play/render-context.js" */

/** @param {RenderContext} context */
export function signalsMenu({ board, screen }) {
  const buttons = board.mode.signals.map((/** @type {string} */ name) =>
    h(
      "button.button",
      { disabled: !screen.isOnline, onclick: () => screen.signal(name) },
      signalText(board, name),
    ),
  );
  return [
    board.seatId && h("div.row", null, buttons),
    h(
      "button.toggle",
      {
        role: "switch",
        "aria-checked": String(screen.signals.isMuted),
        onclick: () => tryOrNotify(() => screen.signals.toggleMuted()),
      },
      t("header.mute"),
    ),
  ];
}

/** @param {RenderContext["board"]} board @param {string} name */
function signalText({ catalogue }, name) {
  const translated = catalogue.translate(name);
  return translated === name ? humanise(name) : translated;
}

/** The bubble beside a portrait. @param {RenderContext} context @param {string} seatId */
export function signalBubble(context, seatId) {
  const signal = context.screen.signals.shown.get(seatId);
  if (!signal || context.board.run.outcome) return undefined;
  context.drawnSignals.add(seatId);
  return h("span.signal", { key: signal.name, role: "status" }, signalText(context.board, signal.name));
}

/**
 * Call it after the other views. It shows the signals of seats whose portraits are not in view.
 * @param {RenderContext} context
 */
export function otherSignals({ board, screen, drawnSignals }) {
  const bubbles = [...screen.signals.shown]
    .filter(([seatId]) => !drawnSignals.has(seatId))
    .map(([seatId, { name }]) =>
      h(
        "span.signal",
        { key: seatId },
        t("format.labelled", { label: board.appearance(seatId).name, text: signalText(board, name) }),
      ),
    );
  return h("div.other-signals", { role: "log" }, bubbles);
}
