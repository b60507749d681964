// The screen of each pack's revisions. It reloads the content folders, publishes and rolls back.

import { h } from "../table/dom.js";
import { isRefusal } from "../table/errors.js";
import { formatCount } from "./count.js";
import { workButton } from "./forms.js";
import { time } from "./summary.js";

/** @import {Json} from "../tiltyard.mjs" */
/** @import {App} from "./app.js" */

export class PacksScreen {
  title = "Packs";

  #app;
  /** By pack, the last published first. @type {Json[]} */
  #revisions = [];
  /** The packs that the last reload found in the folders. @type {Json[]} */
  #inFolders = [];
  /** @type {string[]} */
  #faults = [];

  /** @param {App} app */
  constructor(app) {
    this.#app = app;
  }

  async open() {
    await this.#loadRevisions();
  }

  view() {
    const packIds = new Set([...this.#revisions, ...this.#inFolders].map(({ packId }) => packId));
    return h(
      "main.console-page",
      { key: "packs" },
      h(
        "header",
        null,
        h("h1", null, "Packs"),
        workButton(this.#app, "Reload the folders", () => this.#reload()),
      ),
      h(
        "p.hint",
        null,
        "New games use a pack's current revision. Reloading only checks the server's content folders, and offers what has changed as a candidate.",
      ),
      this.#faults.length > 0 &&
        h(
          "ul.console-panel.pack-faults",
          { "aria-label": "Faults" },
          this.#faults.map((fault) => h("li", null, h("code", null, fault))),
        ),
      [...packIds].sort().map((packId) => this.#pack(packId)),
    );
  }

  /** What the folders hold that is not current. */
  get #candidates() {
    return this.#inFolders.filter(({ packId, revision }) => revision !== this.#currentRevision(packId));
  }

  /** @param {string} packId @returns {string | undefined} */
  #currentRevision(packId) {
    return this.#revisions.find((one) => one.packId === packId && one.current)?.revision;
  }

  async #loadRevisions() {
    this.#revisions = await this.#app.api.revisions();
  }

  async #reload() {
    [this.#inFolders, this.#faults] = [[], []];
    try {
      this.#inFolders = (await this.#app.api.request("POST", "/content/reload")).packs;
    } catch (error) {
      if (!isRefusal(error, "invalid_content")) throw error;
      this.#faults = error.message.split("\n");
      return this.#app.say(
        "The folders have the faults below, so there is no candidate. Have them mended, and reload again.",
        true,
      );
    }
    await this.#loadRevisions();
    const { length } = this.#candidates;
    this.#app.say(
      length
        ? `The folders have ${formatCount(length, "candidate")}. Nothing changes until you publish.`
        : "The folders hold the current revisions, so there is nothing to publish.",
    );
  }

  /** @param {string} packId */
  #pack(packId) {
    const candidate = this.#candidates.find((one) => one.packId === packId);
    const published = this.#revisions.filter((one) => one.packId === packId);
    /** @param {Json} one @param {string} action */
    const button = (one, action) =>
      h("button.button", { onclick: () => this.#confirm(packId, one.revision, action) }, `${action}…`);
    return h(
      "section.console-panel",
      { key: packId, "aria-label": packId },
      h("h2", null, packId),
      h(
        "ul.revisions",
        null,
        candidate &&
          h(
            "li",
            { key: "candidate" },
            h("code", null, candidate.revision),
            h("span.state.warning", null, "Candidate"),
            button(candidate, "Publish"),
          ),
        published.map((one) =>
          h(
            "li",
            { key: one.revision },
            h("code", null, one.revision),
            one.publishedAt && h("span.hint", null, "Published ", time(one.publishedAt)),
            one.current ? h("span.state.live", null, "Current") : button(one, "Roll back"),
          ),
        ),
      ),
    );
  }

  /** @param {string} packId @param {string} revision @param {string} action */
  #confirm(packId, revision, action) {
    const current = this.#currentRevision(packId);
    this.#app.confirm({
      title: `${action} ${packId}?`,
      action,
      body: () => [
        h(
          "p",
          null,
          `On every node, new games of ${packId} will use the revision `,
          h("code", null, revision),
          current && [" in place of ", h("code", null, current)],
          ".",
        ),
        h("p.hint", null, "Games that have begun keep their revision."),
      ],
      perform: async () => {
        await this.#app.api.publishRevision(revision);
        await this.#loadRevisions();
        return `New games of ${packId} now use the revision ${revision}.`;
      },
    });
  }
}
