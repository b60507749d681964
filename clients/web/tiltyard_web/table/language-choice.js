// Which language the reader gets: the one chosen in the lobby, or else the browser's.

import { h } from "./dom.js";
import { capitalise } from "./format.js";
import { language } from "./language.js";
import { tryOrNotify } from "./notices.js";
import { storedSettings } from "./storage.js";
import { t } from "./words.js";

/** The files of `words/`. */
const TABLE_LANGUAGES = ["en", "ko", "pt-BR", "zh-Hans"];

/** Call it before anything is drawn. */
export async function loadLanguage() {
  language.wanted = [storedSettings.get("language") ?? [], navigator.languages].flat();
  const tag = firstWanted(TABLE_LANGUAGES);
  // If the file does not come, English is better than an empty page.
  const file = tag !== "en" && (await import(`./words/${tag}.js`).catch(() => undefined));
  if (!file) return;
  language.translated = file.words;
  language.locale = document.documentElement.lang = tag;
}

/** @param {string[]} packLanguages */
export function languageField(packLanguages) {
  const offered = [...new Set([...TABLE_LANGUAGES, ...packLanguages])].filter(writingOf);
  const chosen = firstWanted(offered);
  const onchange = (/** @type {Event} */ event) =>
    tryOrNotify(() => {
      storedSettings.put("language", /** @type {HTMLSelectElement} */ (event.target).value);
      location.reload();
    });
  return h(
    "label.field.language",
    null,
    h("span.icon", { "aria-hidden": "true" }, "🌐"),
    h(
      "select",
      { "aria-label": t("language.label"), onchange },
      offered.map((tag) => h("option", { value: tag, lang: tag, selected: tag === chosen }, ownNameOf(tag))),
    ),
    language.translated["language.byModel"] && h("small", null, t("language.byModel")),
  );
}

/** As on the server, another region's form of a language will do, but not another script. @param {string[]} offered */
function firstWanted(offered) {
  const matches = language.wanted.flatMap((tag) =>
    offered.includes(tag) ? tag : offered.filter((one) => writingOf(one) === writingOf(tag)),
  );
  return matches[0] ?? "en";
}

/** Such as "zh-Hans" for "zh-CN". It is undefined for a tag that this browser cannot read. @param {string} tag */
function writingOf(tag) {
  try {
    const locale = new Intl.Locale(tag).maximize();
    return `${locale.language}-${locale.script}`;
  } catch {
    return undefined;
  }
}

/** @param {string} tag */
function ownNameOf(tag) {
  return capitalise(new Intl.DisplayNames(tag, { type: "language" }).of(tag) ?? tag);
}
