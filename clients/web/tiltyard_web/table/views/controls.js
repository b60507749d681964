// The bar that says what the game waits for, with the buttons of the moment, and the picker for options that
// are nowhere on the table.

import { h } from "../dom.js";
import { parse } from "../play/routes.js";
import { CONFIRM } from "../play/selection.js";
import { listed, spoken } from "../words.js";
import { card } from "./card.js";
import { gems } from "./pools.js";
import { about } from "./tips.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {Child} from "../dom.js" */
/** @import {Scene} from "../play/scene.js" */

/** The ways to let the game go on. @type {Record<string, string>} */
const YIELDS = {
  END_TURN: "End turn",
  END_PHASE: "Next phase",
  PASS_PRIORITY: "Pass",
  LEAVE_NODE: "Move on",
};

/** Draw it last, since it takes whatever is left. @param {Scene} scene */
export function controls(scene) {
  const { sitting, selection, playback, board } = scene;
  const undrawn = scene.undrawn();
  const cards = undrawn.filter((token) => parse(token).kind === "entity");
  const buttons = undrawn.filter((token) => !cards.includes(token)).map((token) => button(scene, token));
  const text = status(scene);
  const isUnderWay = selection && selection.path.length + selection.picks.length > 0;
  const isTakenOver =
    board.entity(board.seatId)?.controller === "AI" && !board.run.outcome && !sitting.timeline.board;
  return {
    picker:
      cards.length > 0 &&
      h(
        "section.picker",
        // While other things can be pressed too, it must not hide them.
        { class: { strip: !selection?.list } },
        h("h2", null, text),
        h(
          "div.spread",
          null,
          cards.map((token) => card(scene, parse(token).id)),
        ),
      ),
    bar: h(
      "div.controls",
      { class: { prompted: selection } },
      h("p.status", { role: "status" }, text),
      h(
        "div.buttons",
        null,
        passing(scene),
        isTakenOver &&
          h("button.button.primary", { onclick: () => sitting.send("RESUME_CONTROL") }, "Take back control"),
        playback.isPlaying &&
          h(
            "button.button.quiet.skip",
            { "aria-keyshortcuts": "S", onclick: () => playback.skip() },
            "Skip",
            h("kbd", null, "S"),
          ),
        isUnderWay &&
          h("button.button.quiet.cancel", { onclick: () => sitting.back() }, "Cancel", h("kbd", null, "Esc")),
        buttons,
      ),
    ),
  };
}

/** A press that no card or actor stands for. @param {Scene} scene @param {string} token */
export function button(scene, token) {
  const { board, selection } = scene;
  const { kind, id } = parse(token);
  const props = {
    ...scene.handle(token),
    key: token,
    disabled: !scene.legal.has(token) && !selection?.picks.includes(token),
  };
  /** @param {string} look @param {Child} label @param {string} [shortcut] @param {Json} [more] */
  const make = (look, label, shortcut, more) =>
    h(
      `button.button.${look}`,
      { ...props, "aria-keyshortcuts": shortcut, ...more },
      label,
      shortcut && h("kbd", { "aria-hidden": "true" }, shortcut),
    );
  if (kind === "pay") return make("primary", ["Pay", payment(scene, id)]);
  if (kind === "value") return make("option", board.say(JSON.parse(id)));
  if (kind === "node") return make("primary", board.node(id).name);
  if (token === CONFIRM)
    return make(
      "primary",
      selection?.list?.min === 0 && !selection.picks.length ? "Choose none" : "Confirm",
      "C",
    );
  if (Object.hasOwn(YIELDS, id)) return make("primary", YIELDS[id], "E");
  const look = board.catalogue.look("action", id);
  const shortcut = board.catalogue.presentation.keys?.[id];
  return make("tinted", look.name, shortcut && String(shortcut).toUpperCase(), {
    style: { "--tint": look.color },
    tip: () => about(look),
  });
}

/** @param {Scene} scene @param {string} optionId */
function payment(scene, optionId) {
  const quote = scene.advice?.evaluation(parse(scene.selection?.path[0] ?? "").id)?.costs[optionId];
  return quote ? gems(scene, quote) : ` ${spoken(optionId).toLowerCase()}`;
}

/** @param {Scene} scene */
function passing({ board, sitting }) {
  if (!board.mode.priority || !board.seatId || !board.inBattle || sitting.timeline.board) return undefined;
  /** @param {"whenNoResponse" | "untilEndOfTurn"} name @param {string} label @param {string} note */
  const toggle = (name, label, note) => {
    const isOn = Boolean(sitting.connection.passSettings[name]);
    return h(
      "button.toggle",
      {
        key: name,
        role: "switch",
        "aria-checked": String(isOn),
        tip: () => h("p", null, note),
        onclick: () => sitting.setPassing({ [name]: !isOn }),
      },
      label,
    );
  };
  return [
    toggle(
      "whenNoResponse",
      "Auto-pass",
      "Pass whenever you have no answer. A quick pass tells an opponent so.",
    ),
    toggle(
      "untilEndOfTurn",
      "Pass this turn",
      "Pass until the turn ends or an opponent plays something new.",
    ),
  ];
}

/** @param {Scene} scene @returns {string} */
function status(scene) {
  const { board, sitting, selection, playback } = scene;
  const { flow, run, view } = board;
  if (sitting.timeline.point) return `Looking back at command ${sitting.timeline.point.sequence}`;
  if (selection) return request(scene, selection);
  if (run.outcome) return "The game is over";
  if (!view.flow && !run.stage) return "Waiting for the game to begin…";
  if (playback.isPlaying)
    return playback.log.findLast((line) => line.tone === "deed" || line.tone === "heading")?.text ?? "";
  const choosers = Object.keys(view.choosers ?? {}).filter((id) => !view.choosers[id].answered);
  const awaited = choosers.length
    ? choosers
    : board.inBattle
      ? [flow.window?.[0] ?? flow.activeId]
      : (run.lingering ?? []);
  const others = awaited.filter((/** @type {string} */ id) => id && id !== board.seatId);
  return others.length
    ? `Waiting for ${listed(others.map((/** @type {string} */ id) => board.look(id).name))}…`
    : "";
}

/** @param {Scene} scene @param {NonNullable<Scene["selection"]>} selection */
function request({ board, legal }, { list, path, picks }) {
  const subject = path.length ? nameOf(board, path[0]) : "";
  if (list) {
    const range =
      list.min === list.max ? list.max : list.min ? `${list.min} to ${list.max}` : `up to ${list.max}`;
    const question = (subject || board.view.choice?.text || "").replace(/([^.?!])$/, "$1.");
    return `${question} Choose ${range}${list.max > 1 ? ` (${picks.length} so far)` : ""}`.trim();
  }
  if (subject) {
    const kinds = new Set([...legal].map((token) => parse(token).kind));
    return kinds.has("entity")
      ? `${subject}: choose a target`
      : kinds.has("pay")
        ? `${subject}: choose how to pay`
        : subject;
  }
  if (!board.inBattle) return board.run.stage === "map" ? "Choose your road" : "Make your choice";
  const top = board.ids("table/stack").at(-1);
  if (board.flow.window) return `Answer ${top ? board.look(top).name : "it"}, or pass`;
  return board.catalogue.presentation.prompts?.[board.flow.phase] ?? "Your turn";
}

/** @param {Scene["board"]} board @param {string} token */
function nameOf(board, token) {
  const { kind, id } = parse(token);
  return (
    kind === "entity" ? board.look(id) : kind === "node" ? board.node(id) : board.catalogue.look("action", id)
  ).name;
}
