// What the views need for one render. It also records which inputs they draw, so that the rest can be offered
// as buttons or in the picker.

import { parseInputId } from "./press-sequences.js";

/** @import {Action} from "../../tiltyard.mjs" */
/** @import {GameScreen} from "./game-screen.js" */

const MAX_PREVIEWS = 8;
const END_TURN = "command:END_TURN";

export class RenderContext {
  /** The seats whose signals are shown beside their portraits. @type {Set<string>} */
  drawnSignals = new Set();
  /** @type {Set<string>} */
  #drawnInputs = new Set();

  /** @param {GameScreen} screen */
  constructor(screen) {
    this.screen = screen;
    this.playback = screen.playback;
    this.board = screen.timeline.board ?? screen.playback.board;
    /** Absent unless the player can act now. */
    this.selection = screen.canAct ? screen.selection : undefined;
    this.hints = this.selection && this.board.inBattle ? screen.hints : undefined;
    this.legal = this.selection?.legal ?? new Set();
    const actions = this.hints && this.selection ? this.selection.reachableActions(screen.hovered) : [];
    /** The previews of the actions that the selection and the hovered input lead to. */
    this.previews = withOwnTargets(actions)
      .slice(0, MAX_PREVIEWS)
      .flatMap((action) => {
        const preview = action.type !== "END_TURN" && this.hints?.preview(action);
        return preview
          ? { ...preview, targetIds: actions.length > 1 ? (action.payload.targetIds ?? []) : undefined }
          : [];
      });
  }

  /** The props that make an element the button for an input id. @param {string} inputId */
  inputProps(inputId) {
    this.#drawnInputs.add(inputId);
    const { screen, selection } = this;
    const isChosen = Boolean(selection && [...selection.pressed, ...selection.picks].includes(inputId));
    const enter = () => screen.hover(inputId);
    const leave = () => screen.hovered === inputId && screen.hover(undefined);
    return {
      type: "button",
      "data-input": inputId,
      "data-legal": this.legal.has(inputId),
      "aria-pressed": isChosen && "true",
      onclick: () => screen.press(inputId),
      onpointerenter: enter,
      onpointerleave: leave,
      onfocus: enter,
      onblur: leave,
    };
  }

  /**
   * The required inputs that no view has drawn. Offering them keeps every legal action of any pack reachable.
   */
  undrawnInputs() {
    return this.selection?.requiredInputs.filter((inputId) => !this.#drawnInputs.has(inputId)) ?? [];
  }

  /**
   * A resource's value after the previewed action. If several targets are possible, each shows its own preview.
   * @param {string} entityId @param {string} resourceId @returns {number | undefined}
   */
  previewValue(entityId, resourceId) {
    if (this.screen.hovered === END_TURN && this.legal.has(END_TURN))
      return this.#valueAfterEndingTurn(entityId, resourceId);
    const preview = this.previews.find(({ targetIds }) => !targetIds || targetIds.includes(entityId));
    const changes = (preview?.frames ?? []).filter(
      (frame) => frame.type === "resource.changed" && !frame.field,
    );
    return changes.findLast((frame) => frame.targetId === entityId && frame.resourceId === resourceId)?.after;
  }

  /** The entity that the pointer aims this card or ability at, if any. @param {string} id */
  aimOf(id) {
    const { hovered = "" } = this.screen;
    const isAiming = this.selection?.subject === `entity:${id}` && this.legal.has(hovered);
    return isAiming ? parseInputId(hovered).id : undefined;
  }

  /**
   * The forecast leaves regeneration out, so it is of no use for a resource such as Block.
   * @param {string} entityId @param {string} resourceId
   */
  #valueAfterEndingTurn(entityId, resourceId) {
    const { board } = this;
    const { changes, isEstimate } = board.numbers.endTurn ?? {};
    const change = !isEstimate && board.catalogue.isVital(resourceId) && changes?.[entityId]?.[resourceId];
    return change ? board.entity(entityId)?.resources[resourceId].current + change : undefined;
  }
}

/** Actions that differ only in a parameter have no one result to show for their target. @param {Action[]} actions */
function withOwnTargets(actions) {
  const keys = actions.map(({ payload: { targetIds, costOptionId } }) => `${targetIds} ${costOptionId}`);
  return actions.filter((_, index) => keys.indexOf(keys[index]) === keys.lastIndexOf(keys[index]));
}
