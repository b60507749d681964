// Turns an error into sentences that tell a player what went wrong and what to do.

import { Disconnected, NoAnswer, Refusal } from "../tiltyard.mjs";
import { capitalise } from "./format.js";

const NO_ANSWER = "The server does not answer. Check your connection, and try again.";
/** By the refusal's code. `cause` is the server's own sentence. @type {Record<string, (cause: string) => string>} */
const REFUSALS = {
  busy: () => "That is too much for the server right now. Wait a moment, and try again.",
  unavailable: () => "The server cannot do that right now. Wait a moment, and try again.",
  unauthorized: () => "On this server, only its own app can start a game. Ask whoever runs it for a link.",
  not_found: () => "That is no longer on the server. Choose a game in the lobby.",
  stale: () => "The game moved on before your move arrived. Look at the table, and choose again.",
  internal: () => "The server ran into a fault. Try again, and if it happens again, tell whoever runs it.",
  damaged: () => "The server's copy of this game is damaged. Tell whoever runs the server.",
  illegal: (cause) => `${cause} Choose something else.`,
  content_fault: (cause) => `The game's rules have a fault. Try another move, and tell its author: ${cause}`,
};

/** An error whose message already says what to do. */
export class Explained extends Error {}

/** @param {unknown} error */
export function errorMessage(error) {
  if (error instanceof Explained) return error.message;
  if (error instanceof NoAnswer || error instanceof Disconnected) return NO_ANSWER;
  const cause = sentence(error instanceof Error ? error.message : String(error));
  return (
    (error instanceof Refusal && REFUSALS[error.code]?.(cause)) ||
    `${cause} Reload the page and try again, and if that fails, tell whoever runs the server.`
  );
}

/**
 * A handler for `catch`, for a request whose refusals have more exact explanations.
 * @param {Record<string, string | ((cause: string) => string)>} explanations By the refusal's code.
 * @returns {(error: unknown) => never}
 */
export function explainRefusals(explanations) {
  return (error) => {
    const explanation = error instanceof Refusal && explanations[error.code];
    if (!explanation) throw error;
    throw new Explained(typeof explanation === "string" ? explanation : explanation(sentence(error.message)));
  };
}

/** @param {unknown} error @param {string} code @returns {error is Refusal} */
export function isRefusal(error, code) {
  return error instanceof Refusal && error.code === code;
}

/** The server's messages have no capital and no full stop. @param {string} text */
export function sentence(text) {
  return capitalise(text).replace(/[^.?!]$/, "$&.");
}
