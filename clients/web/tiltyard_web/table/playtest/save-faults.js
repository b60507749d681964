// With `serve --watch`, lists the faults of a pack's last save above any screen, and says when it is mended.

import { Api } from "../../tiltyard.mjs";
import { byId, h, render } from "../dom.js";
import { notify } from "../notices.js";
import { t } from "../words.js";

/** @typedef {{watching: boolean, faultCount: number, faults?: string[]}} Report */

// A request that waited for a change would take one of the few connections that all tabs share.
const POLL_MS = 1000;

/** It asks a server that does not watch only once. @param {string} url */
export async function watchSaveFaults(url) {
  const api = new Api(url);
  /** @type {Report | undefined} */
  let last;
  do {
    /** @type {Report | undefined} */
    const report = last && document.hidden ? last : await api.request("GET", "/watch").catch(() => last);
    if (last?.faultCount && report?.watching && !report.faultCount) notify(t("watch.mended"));
    render(byId("save-faults"), report && report.faultCount > 0 && faultList(report));
    last = report;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  } while (last?.watching);
}

/** @param {Report} report */
function faultList({ faultCount, faults }) {
  return h(
    "details",
    { open: true },
    h("summary", null, t("watch.broken", { count: faultCount })),
    faults
      ? h("ul", { tabindex: 0, "aria-label": t("watch.faults") }, faults.map(faultItem))
      : h("p", null, t("watch.elsewhere")),
  );
}

/** @param {string} fault */
function faultItem(fault) {
  const [file, ...rest] = fault.split(": ");
  return h("li", null, h("b", null, file), rest.length > 0 && `: ${rest.join(": ")}`);
}
