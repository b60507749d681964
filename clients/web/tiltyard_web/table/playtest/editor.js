// What a sandbox's player has entered in the editor, and the requests that it makes.

import { Disconnected } from "../../tiltyard.mjs";
import { Explained, sentence } from "../errors.js";
import { notify, notifyIfSlow, tryOrNotify } from "../notices.js";
import { downloadText } from "../play/save-game.js";
import { runPath } from "../table-api.js";
import { t } from "../words.js";

/** @import {Json} from "../../tiltyard.mjs" */
/** @import {GameScreen} from "../play/game-screen.js" */

export class Editor {
  /** An empty `holderId` or `entityId` stands for the seat that is shown, and an empty `zoneId` for its hand. */
  fields = { search: "", holderId: "", zoneId: "", entityId: "", scenarioId: "" };

  #screen;
  /** @type {Promise<unknown>} */
  #lastEdit = Promise.resolve();

  /** @param {GameScreen} screen */
  constructor(screen) {
    this.#screen = screen;
  }

  /** An edit waits for the one before, or it would be stale. @param {string} type @param {Json} payload */
  send(type, payload) {
    const send = () =>
      this.#screen.connection.send(type, payload).catch((error) => {
        if (!(error instanceof Disconnected)) throw error;
      });
    this.#lastEdit = this.#lastEdit.then(() => tryOrNotify(send));
    return this.#lastEdit;
  }

  /** Download the point that the table shows. The server's text is kept, since it has one step a line. */
  async saveScenario() {
    await this.#lastEdit;
    const { api, game, timeline, connection } = this.#screen;
    const sequence = timeline.point?.sequence ?? connection.head.sequence;
    const scenarioId =
      this.fields.scenarioId.trim().replace(/\s+/g, "_") || `position_${game.runId.slice(0, 6)}_${sequence}`;
    const query = new URLSearchParams({ scenarioId, sequence: String(sequence) });
    const url = `${api.url}/api/v1${runPath(game.runId)}/scenario?${query}`;
    const answer = fetch(url, { headers: { authorization: `Bearer ${game.token}` } });
    const response = await notifyIfSlow(answer).catch(() => undefined);
    if (!response?.ok) {
      // A proxy's error has no message of the server's.
      const refusal = await response?.json().catch(() => undefined);
      throw new Explained(refusal?.message ? sentence(refusal.message) : t("error.noAnswer"));
    }
    downloadText(`${scenarioId}.json`, await response.text());
    notify(t("editor.saved", { scenarioId }));
  }
}
