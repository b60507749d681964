// A description, with its changed numbers coloured and its keywords in bold.

import { h } from "../dom.js";

/** @import {DescriptionPart} from "../../tiltyard.mjs" */
/** @import {Appearance, Catalogue} from "../catalogue.js" */
/** @import {Child} from "../dom.js" */

/**
 * @param {Pick<Appearance, "description" | "parts">} appearance
 * @param {Catalogue} [catalogue] Without it, keywords are plain words.
 * @returns {Child}
 */
export function descriptionText({ description, parts = [{ text: description }] }, catalogue) {
  return parts.map((part) => {
    if (part.name) return number(part);
    const pieces = catalogue?.keywords.split(part.text) ?? [{ text: part.text, keyword: undefined }];
    return pieces.map(({ text, keyword }) => (keyword ? h("b.keyword", null, text) : text));
  });
}

/** @param {DescriptionPart & {isUpgraded?: boolean}} part */
function number({ name, text, base = 0, min = 0, max = 0, isChanged, isUpgraded }) {
  const [raised, lowered] = [isUpgraded || (isChanged && min >= base), isChanged && max <= base];
  return h(
    "span.live-number",
    { "data-number": name, class: { changed: isChanged || isUpgraded, raised, lowered } },
    text,
  );
}
