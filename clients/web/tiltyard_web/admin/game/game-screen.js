// The screen of one game. It keeps the summary and the playhead up to date while the game is live.

import { h } from "../../table/dom.js";
import { Explained, isRefusal } from "../../table/errors.js";
import { explain } from "../errors.js";
import { focus } from "../forms.js";
import { gameLink } from "../links.js";
import { gameName, seatName, seatResult, seatsOf, stateLabels } from "../summary.js";
import { details } from "./details.js";
import { confirmEnd } from "./ending.js";
import { SPECTATOR } from "./history.js";
import { Playhead } from "./playhead.js";
import { ReadOnlyTable } from "./read-only-table.js";
import { commandList, stepByKey, stepper } from "./stepper.js";

/** @import {Child} from "../../table/dom.js" */
/** @import {Json} from "../../tiltyard.mjs" */
/** @import {App} from "../app.js" */
/** @import {Point} from "./history.js" */

// A socket needs a token, and a seat's would replace its player's socket. So a live game is polled.
const POLL_MS = 1000;

export class GameScreen {
  title = "Game";

  #app;
  #runId;
  #playhead;
  #table;
  /** @type {Json | undefined} */
  #summary;
  /** Why the last poll failed, if it did. */
  #pollError = "";

  /** @param {App} app @param {string} runId @param {string | null} seatId */
  constructor(app, runId, seatId) {
    this.#app = app;
    this.#runId = runId;
    this.#playhead = new Playhead(app.api, runId, seatId || SPECTATOR);
    this.#table = new ReadOnlyTable(runId, () => app.draw());
  }

  /** @param {AbortSignal} signal */
  async open(signal) {
    await this.#refresh();
    document.addEventListener("keydown", (event) => stepByKey(event, this.#playhead, this.#seek), { signal });
    this.#poll(signal);
  }

  view() {
    const [summary, { point }] = [this.#summary, this.#playhead];
    if (!summary) return undefined;
    return h(
      "div.console-page.game-page",
      { key: this.#runId },
      h(
        "header",
        null,
        h("h1", { tabindex: -1, onmount: focus }, gameName(summary)),
        stateLabels(summary),
        point && this.#viewerButtons(summary),
        !summary.finished &&
          point &&
          h("button.button.danger", { onclick: () => this.#confirmEnd(summary) }, "End game…"),
      ),
      this.#pollError &&
        h("p.console-message.error", { role: "alert" }, `This may be out of date. ${this.#pollError}`),
      point && this.#game(summary, point),
      details(this.#app, summary),
    );
  }

  async #refresh() {
    try {
      this.#setSummary(await this.#app.api.summary(this.#runId));
    } catch (error) {
      if (!isRefusal(error, "not_found")) throw error;
      throw new Explained(
        "No run has this id, or it has been deleted. Check the id, or search by player under Games.",
      );
    }
    await this.#playhead.refresh();
  }

  /** A poll's answer may be older than that of ending the game. @param {Json} summary */
  #setSummary(summary) {
    if (summary.damaged || summary.sequence >= (this.#summary?.sequence ?? 0)) this.#summary = summary;
  }

  /** @param {AbortSignal} signal */
  async #poll(signal) {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      if (signal.aborted) return;
      const isComplete = this.#summary?.finished && this.#playhead.last >= this.#summary.sequence;
      if (document.hidden || (isComplete && !this.#pollError)) continue;
      try {
        await this.#refresh();
        this.#pollError = "";
      } catch (error) {
        if (await this.#app.signOutIfKeyChanged(error)) return;
        this.#pollError = explain(error);
      }
      this.#app.draw();
    }
  }

  #seek = (/** @type {number} */ sequence) => this.#app.attempt(() => this.#playhead.seek(sequence));

  /** @param {string} viewer */
  async #viewAs(viewer) {
    await this.#playhead.viewAs(viewer);
    const shown = this.#playhead.history.viewer;
    // Another screen may have been opened meanwhile.
    if (new URLSearchParams(location.hash.slice(1)).get("run") !== this.#runId) return;
    history.replaceState(null, "", gameLink(this.#runId, shown === SPECTATOR ? undefined : shown));
  }

  /** @param {Json} summary */
  #confirmEnd(summary) {
    confirmEnd(this.#app, summary, this.#playhead.history.head.view, (ended) => this.#setSummary(ended));
  }

  /** @param {Json} summary */
  #viewerButtons(summary) {
    /** @param {string} viewer @param {Child} label */
    const button = (viewer, label) =>
      h(
        "button.button",
        {
          key: viewer,
          "aria-pressed": viewer === this.#playhead.history.viewer && "true",
          onclick: () => this.#app.attempt(() => this.#viewAs(viewer)),
        },
        label,
      );
    return h(
      "div.viewers",
      { role: "group", "aria-label": "View as" },
      h("span.hint", null, "View as"),
      seatsOf(summary).map(([seatId, seat]) =>
        button(seatId, [h("span", null, seatName(summary, seatId)), seatResult(seat)]),
      ),
      button(SPECTATOR, "Spectator"),
    );
  }

  /** @param {Json} summary @param {Point} point */
  #game(summary, point) {
    return h(
      "div.game-viewer",
      null,
      h("div.game-table", null, this.#table.view(point)),
      stepper(this.#playhead, this.#seek),
      h(
        "aside.game-sidebar",
        null,
        this.#notes(summary).map((note) => h("p.hint", null, note)),
        openChoice(point),
        h("h2", null, "What happened"),
        h("ol.log", { "aria-label": "What happened", tabindex: 0 }, this.#table.logEntries(point)),
        h("h2", null, "Commands"),
        commandList(this.#playhead, summary, this.#seek),
      ),
    );
  }

  /** @param {Json} summary */
  #notes(summary) {
    const { head, viewer } = this.#playhead.history;
    const { waitingFor = [], absent = [] } = summary.finished ? {} : head;
    const isDelayed = viewer === SPECTATOR && this.#playhead.point?.board.mode.spectatorDelaySeconds;
    return [
      !summary.finished &&
        (this.#playhead.isFollowing
          ? "Following the live game."
          : "The game goes on. Press Last to follow it."),
      isDelayed && "This mode delays spectators. View as a seat to see the newest commands.",
      ...waitingFor.map((/** @type {string} */ seatId) => [seatName(summary, seatId), " has not arrived."]),
      ...absent.map((/** @type {string} */ seatId) => [seatName(summary, seatId), " is absent."]),
    ].filter(Boolean);
  }
}

/** The table draws a choice's options only for a player who can answer it. @param {Point} point */
function openChoice({ board }) {
  const { text, options } = board.view.choice ?? {};
  return (
    options &&
    h("p.open-choice", null, h("b", null, text || "Choose"), " ", `Options: ${board.formatValue(options)}`)
  );
}
