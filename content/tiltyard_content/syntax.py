"""Parses JSON5, which allows comments, trailing commas and keys without quotes."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyjson5

from tiltyard_content.faults import Fault

MAX_DEPTH = 64

_TOKEN = re.compile(
    r"""
      "[^"\\]*+(?:\\.[^"\\]*+)*+" | '[^'\\]*+(?:\\.[^'\\]*+)*+'
    | //[^\n\u2028\u2029]*+ | /\*.*?\*/
    | [{}\[\]:,] | [^\s\ufeff{}\[\]:,/"']++
    """,
    re.VERBOSE | re.DOTALL,
)


class BadSyntax(Exception):
    pass


def parse(text: str, max_depth: int = MAX_DEPTH) -> Any:
    try:
        return pyjson5.decode(text, maxdepth=max_depth)
    except pyjson5.Json5NestingTooDeep:
        raise BadSyntax(f"nested more than {max_depth} levels deep") from None
    except pyjson5.Json5DecoderException as error:
        raise BadSyntax(_describe_error(error, text)) from None


def _describe_error(error: pyjson5.Json5DecoderException, text: str) -> str:
    """Turns the parser's offset and code points into a line, a column and characters."""
    message = str(error.message)
    near = re.search(r" near (\d+)", message)
    if near is None:
        return f"not JSON: {message}"
    offset = max(int(near[1]) - 1, 0)
    if isinstance(error, pyjson5.Json5ExtraData):
        offset = text.find(str(error.character), offset + 1)
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    message = re.sub(r"U\+([0-9a-fA-F]{4,6})", lambda code: repr(chr(int(code[1], 16))), message)
    message = re.sub(r"b'(.*?)'", r"\1", re.sub(r"( starting)? near \d+", "", message))
    message = message.replace("Unclosed NumericLiteral", "Malformed or infinite number")
    return f"line {line}, column {column}: not JSON: {message}"


def duplicate_keys(text: str) -> Iterator[Fault]:
    """The parser silently keeps the last of two equal keys, so this finds them. `text` must be valid."""
    path: list[str | int] = []
    keys: list[set[str]] = []
    word = ""
    for token in _TOKEN.findall(text):
        if token == ":":
            key = path[-1] = _decode_key(word)
            if key in keys[-1]:
                yield Fault(tuple(path), f"duplicate key {key!r}")
            keys[-1].add(key)
        elif token == ",":
            if isinstance(path[-1], int):
                path[-1] += 1
        elif token in "{[":
            path.append(0)
            keys.append(set())
        elif token in "}]":
            path.pop()
            keys.pop()
        elif token[0] != "/":
            word = token


def _decode_key(token: str) -> str:
    if "\\" in token:
        return str(next(iter(pyjson5.decode(f"{{{token}:0}}"))))
    return token[1:-1] if token[0] in "\"'" else token


def replace_texts(text: str, new_by_old: Mapping[str, str]) -> str:
    """Replaces whole strings in valid JSON5, and keeps its layout and comments."""

    def replace(token: re.Match[str]) -> str:
        new = new_by_old.get(_decode_key(token[0])) if token[0][0] in "\"'" else None
        return token[0] if new is None else json.dumps(new, ensure_ascii=False)

    return _TOKEN.sub(replace, text)


def words_in(text: str) -> set[str]:
    """Every string and bare word, also of text that does not parse."""
    return set(re.findall(r"""[^\s{}\[\]:,"']+""", text))


def strings_in(values: Iterable[Any]) -> Iterator[str]:
    """The texts and keys of parsed JSON, at any depth."""
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            yield from strings_in(value)
        elif isinstance(value, dict):
            yield from strings_in([*value, *value.values()])
