// One drawing of the table. Views get from it what can be pressed, and it notes what they have drawn.

/** @import {Sitting} from "./sitting.js" */

const MOST_PREVIEWS = 8;

export class Scene {
  /** @type {Set<string>} */
  #drawn = new Set();

  /** @param {Sitting} sitting */
  constructor(sitting) {
    this.sitting = sitting;
    this.playback = sitting.playback;
    this.board = sitting.timeline.board ?? sitting.playback.board;
    /** Absent unless the player can act now. */
    this.selection = sitting.canAct ? sitting.selection : undefined;
    this.advice = this.selection && this.board.inBattle ? sitting.advice : undefined;
    this.legal = this.selection?.legal ?? new Set();
    const actions = this.advice && this.selection ? this.selection.outlook(sitting.hovered) : [];
    /** Of the actions that the selection and the pointer lead to. */
    this.previews = actions.slice(0, MOST_PREVIEWS).flatMap((action) => {
      const preview = action.type !== "END_TURN" && this.advice?.preview(action);
      return preview
        ? { ...preview, aim: actions.length > 1 ? (action.payload.targetIds ?? []) : undefined }
        : [];
    });
  }

  /** The props that make an element stand for a token. @param {string} token */
  handle(token) {
    this.#drawn.add(token);
    const { sitting, selection } = this;
    const isChosen = Boolean(selection && [...selection.path, ...selection.picks].includes(token));
    const enter = () => sitting.hover(token);
    const leave = () => sitting.hovered === token && sitting.hover(undefined);
    return {
      type: "button",
      "data-legal": this.legal.has(token),
      "aria-pressed": isChosen && "true",
      onclick: (/** @type {PointerEvent} */ event) => sitting.press(token, event.pointerType === "touch"),
      onpointerenter: enter,
      onpointerleave: leave,
      onfocus: enter,
      onblur: leave,
    };
  }

  /** What must be on show and has not been drawn, so that no legal action of any pack is out of reach. */
  undrawn() {
    return this.selection?.offered.filter((token) => !this.#drawn.has(token)) ?? [];
  }

  /**
   * What a resource would become. While several targets are open, each shows what aiming at it would do.
   * @param {string} entityId @param {string} resourceId @returns {number | undefined}
   */
  forecast(entityId, resourceId) {
    const preview = this.previews.find(({ aim }) => !aim || aim.includes(entityId));
    const changes = (preview?.frames ?? []).filter(
      (frame) => frame.type === "resource.changed" && !frame.field,
    );
    return changes.findLast((frame) => frame.targetId === entityId && frame.resourceId === resourceId)?.after;
  }
}
