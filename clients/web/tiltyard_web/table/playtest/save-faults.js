// With `serve --watch`, lists the faults of a pack's last save above any screen, and says when it is mended.

import { Api } from "../../tiltyard.mjs";
import { byId, h, render } from "../dom.js";
import { notify } from "../notices.js";

/** @typedef {{watching: boolean, faultCount: number, faults?: string[]}} Report */

// A request that waited for a change would take one of the few connections that all tabs share.
const POLL_MS = 1000;

/** It asks a server that does not watch only once. @param {string} url */
export async function followSaves(url) {
  const api = new Api(url);
  /** @type {Report | undefined} */
  let last;
  do {
    /** @type {Report | undefined} */
    const report = last && document.hidden ? last : await api.request("GET", "/watch").catch(() => last);
    if (last?.faultCount && report?.watching && !report.faultCount)
      notify("The pack is mended. New games use it.");
    render(byId("save-faults"), report && report.faultCount > 0 && faultList(report));
    last = report;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  } while (last?.watching);
}

/** @param {Report} report */
function faultList({ faultCount, faults }) {
  const count = faultCount === 1 ? "1 fault" : `${faultCount} faults`;
  return h(
    "details",
    { open: true },
    h("summary", null, `The pack's last save has ${count}. New games use the last good one.`),
    faults
      ? h("ul", { tabindex: 0, "aria-label": "Faults" }, faults.map(faultItem))
      : h("p", null, "They are listed in the server's terminal, and in a browser on its machine."),
  );
}

/** @param {string} fault */
function faultItem(fault) {
  const [file, ...rest] = fault.split(": ");
  return h("li", null, h("b", null, file), rest.length > 0 && `: ${rest.join(": ")}`);
}
