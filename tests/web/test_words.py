"""The table's own words: none is left in the code, and each translation fits its word."""

import asyncio
import re
from functools import cache

import pytest

from tests.processes import ROOT
from tests.web import node
from tiltyard_web import FOLDER

TABLE = FOLDER / "table"
LANGUAGES = sorted(file.stem for file in (TABLE / "words").glob("*.js"))
SOURCES = [file for file in sorted(TABLE.rglob("*.js")) if file.parent.name != "words"]

# Comments and patterns are matched too, because they can hold quotes.
TOKEN = re.compile(
    r"""//.*|/\*[\s\S]*?\*/|(?<=[(=,:!|&\[ ])/(?! )(?:\\.|\[(?:\\.|[^\]\n])*]|[^/\n])+/"""
    r"""|"(?P<double>(?:\\.|[^"\n])*)"|'(?P<single>(?:\\.|[^'\n])*)'"""
    r"""|`(?P<template>(?:\\.|\$\{(?:`[^`]*`|[^}])*}|[^`])*)`"""
)
HOLE = re.compile(r"\$\{((?:`[^`]*`|[^}])*)}")
# A capitalised word, or a word beside a space.
PROSE = re.compile(r"^[A-Z][a-z]+\b|(^| )[A-Za-z’']{2,}([.,:]? |[.…?]$)| [A-Za-z’']{2,}$")
SELECTOR = re.compile(r"^[.:\[]|^[a-z][a-z\d]*(\.[\w$-]+)+$|^a, button, label$")
NOT_FOR_READERS = {
    *("Tiltyard", "$ · Tiltyard", "Enter", "Escape", "Esc", "Bearer $", "xMidYMax slice"),
    # Values of the schema and the protocol.
    *(
        "Add",
        "Boss",
        "Current",
        "Encounter",
        "Enemy",
        "Ignore",
        "Maximum",
        "Player",
        "Players",
        "Round",
        "Run",
    ),
    *("Set", "Simultaneous", "Source", "Subtract", "Turn"),
    # Keys and class names.
    *("node $", "choice $/$", "encounter $", "preset $", "own $", "notice $"),
    # A deck list reads the same in every language.
    *("Hero: ", "Relic: "),
    "deck decklist list main maindeck mainboard my card total other hero relic "
    "name count qty quantity copy amount",
}


def texts_in(code):
    """Its strings. In a template, `$` stands for each expression."""
    for token in TOKEN.finditer(code):
        if token["template"]:
            yield HOLE.sub("$", token["template"])
            for expression in HOLE.findall(token["template"]):
                yield from texts_in(expression)
        elif text := token["double"] or token["single"]:
            yield text


def prose_in(code):
    return [
        text
        for text in texts_in(code)
        if PROSE.search(text) and not SELECTOR.search(text) and text not in NOT_FOR_READERS
    ]


@cache
def words_of(language):
    program = "return (await import(file)).words"
    return asyncio.run(node.evaluate(program, file=(TABLE / "words" / f"{language}.js").as_uri()))


def forms_of(word):
    return [word] if isinstance(word, str) else list(word.values())


def placeholders(word):
    return set(re.findall(r"{(\w+)}", " ".join(forms_of(word))))


def test_a_word_in_the_code_is_found():
    code = """
        // Don't read "This comment".
        h("button.link", { title: /["']/.test(id) ? "Go" : `${name} wins` }, `${ok ? "It is" : t("a.b")}`);
    """
    assert prose_in(code) == ["Go", "$ wins", "It is"]


def test_no_word_is_left_in_the_code():
    assert [(file.name, text) for file in SOURCES for text in prose_in(file.read_text())] == []


def test_every_word_is_used():
    code = "".join(file.read_text() for file in SOURCES)
    groups = set(re.findall(r'tFor\(\s*"(\w+)"', code))
    assert groups <= {key.split(".")[0] for key in words_of("en")}
    assert [key for key in words_of("en") if f'"{key}"' not in code and key.split(".")[0] not in groups] == []


def test_the_servers_sentences_are_the_engines():
    """The others are put together from parts. test_art_and_languages.py has some of those."""
    engine = "".join(file.read_text() for file in (ROOT / "engine").rglob("*.py"))
    sentences = [word for key, word in words_of("en").items() if re.match(r"server\.(?!used)", key)]
    assert [word for word in sentences if not placeholders(word) and f'"{word}"' not in engine] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_translation_has_the_placeholders_of_its_word(language):
    words, english = words_of(language), words_of("en")
    assert words.keys() - english.keys() == set()
    assert [key for key, word in words.items() if placeholders(word) != placeholders(english[key])] == []
    assert [key for key, word in words.items() if isinstance(word, dict) and "other" not in word] == []
