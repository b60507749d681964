// Turns an error into sentences that say what went wrong and what to do.

import { Explained, sentence } from "../table/errors.js";
import { NoAnswer, Refusal } from "../tiltyard.mjs";

const REPORT = "Try again, and if it happens again, tell whoever runs the server.";
/** By the refusal's code. @type {Record<string, string>} */
const ADVICE = {
  malformed: "Check what you entered, and try again.",
  not_found: "Reload the page to see what is there now.",
  forbidden: "Ask whoever runs the server to allow it.",
  busy: "Wait a moment, and try again.",
  unavailable: "Wait a moment, and try again.",
  invalid_content: "Have the pack's author mend that, and try again.",
  damaged: "Ask whoever runs the server to run “tiltyard doctor”.",
};

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof Explained) return error.message;
  if (error instanceof Refusal) return `${sentence(error.message)} ${ADVICE[error.code] ?? REPORT}`;
  if (error instanceof NoAnswer) return "The server did not answer. Check your connection, and try again.";
  const cause = error instanceof Error ? error.message : String(error);
  return `Something unexpected happened: ${sentence(cause)} ${REPORT}`;
}
