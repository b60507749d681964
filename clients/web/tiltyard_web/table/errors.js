// Turns an error into sentences that tell a player what went wrong and what to do.

import { Disconnected, NoAnswer, Refusal } from "../tiltyard.mjs";
import { capitalise } from "./format.js";
import { t, tFor } from "./words.js";

/** @import {WordKey} from "./words.js" */

/** An error whose message already says what to do. */
export class Explained extends Error {}

/** @param {unknown} error */
export function errorMessage(error) {
  if (error instanceof Explained) return error.message;
  if (error instanceof NoAnswer || error instanceof Disconnected) return t("error.noAnswer");
  const cause = sentence(error instanceof Error ? error.message : String(error));
  return (
    (error instanceof Refusal && tFor("refusal", error.code, { cause })) || t("error.unexpected", { cause })
  );
}

/**
 * A handler for `catch`, for a request whose refusals have more exact explanations.
 * @param {Record<string, WordKey>} explanations By the refusal's code. `{cause}` is the server's own sentence.
 * @returns {(error: unknown) => never}
 */
export function explainRefusals(explanations) {
  return (error) => {
    const explanation = error instanceof Refusal && explanations[error.code];
    if (!explanation) throw error;
    throw new Explained(t(explanation, { cause: sentence(error.message) }));
  };
}

/** @param {unknown} error @param {string} code @returns {error is Refusal} */
export function isRefusal(error, code) {
  return error instanceof Refusal && error.code === code;
}

/** The server's messages have no capital and no full stop. @param {string} text */
export function sentence(text) {
  return capitalise(text).replace(/\P{Sentence_Terminal}$/u, (name) => t("format.term", { name }));
}
