"""Warnings of what a definition gives in vain, or gives wrongly, though the pack compiles."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tiltyard_content.faults import (
    MAX_SUGGESTIONS,
    SLIP_LIKENESS,
    Fault,
    JsonPath,
    UnknownWords,
    closest_match,
)
from tiltyard_content.folders import ATTRIBUTE_OF_KIND
from tiltyard_content.revisions import encode_pack
from tiltyard_content.schema import id_of
from tiltyard_content.schema.entities import Card, Holder, Passive, Upgrade
from tiltyard_content.sources import LoadedPack, reading_order
from tiltyard_engine.compiler.formula.translation import ANY_VALUE
from tiltyard_engine.model.rules import Rules
from tiltyard_protocol.numbers import PLACEHOLDER

_WORD_BUT_KEY = re.compile(r'(?<!\w)\w++(?!":)')
_OWN_ATTRIBUTE = re.compile(r"self\.attributes\.(\w+)")


class _Part(NamedTuple):
    path: JsonPath
    spec: Passive


def find_slips(loaded: LoadedPack, rules: Rules) -> Iterator[str]:
    """One line for each, even if a whole column of a sheet has it."""
    definitions = list(_definitions(rules))
    alike: dict[tuple[JsonPath, str], list[Fault]] = {}
    for fault in [
        *_unread_values(loaded, rules, definitions),
        *_misspelt_names(rules, definitions),
        *_unknown_ids(rules, definitions),
    ]:
        alike.setdefault((fault.path[-2:], fault.message), []).append(fault)
    for faults in alike.values():
        first, *others = sorted(loaded.locate_all(faults), key=reading_order)
        yield f"{first} (and {len(others)} more like it)" if others else first


def _definitions(rules: Rules) -> Iterator[list[_Part]]:
    """Each definition, after its traits."""
    traits = {one.trait_id: _Part(("traits", index), one) for index, one in enumerate(rules.pack.traits)}
    for kind, attribute in ATTRIBUTE_OF_KIND.items():
        for index, spec in enumerate(getattr(rules.pack, attribute)):
            if isinstance(spec, Passive):
                taken = spec.traits if isinstance(spec, Holder) else ()
                yield [*(traits[id] for id in taken), _Part((kind, index), spec)]


def _levels(parts: list[_Part]) -> Iterator[tuple[JsonPath, Passive | Upgrade]]:
    for path, spec in parts:
        yield path, spec
        for index, upgrade in enumerate(spec.upgrades if isinstance(spec, Card) else ()):
            yield (*path, "upgrades", index), upgrade


def _shown_names(parts: list[_Part]) -> set[str]:
    texts = [text or "" for _, spec in _levels(parts) for text in (spec.display_name, spec.description)]
    return set(PLACEHOLDER.findall(" ".join(texts)))


def _unread_values(loaded: LoadedPack, rules: Rules, definitions: list[list[_Part]]) -> Iterator[Fault]:
    """A value of a base or a trait is read if any definition that has it reads it."""
    read: list[JsonPath] = []
    unread: dict[JsonPath, set[str]] = {}
    for parts in definitions:
        names = _shown_names(parts).union(*(rules.reads.own_values.get(part.path, ()) for part in parts))
        for path, spec in _levels(parts):
            for name in spec.values:
                if name in names or ("value", name) in rules.reads.references:
                    read.append((*path, "values", name))
                else:
                    unread[*path, "values", name] = names

    def origin_of(path: JsonPath) -> str:
        return str(loaded.place(Fault(path, "")).origin)

    doubtful = {path[-1] for path in unread}
    read_origins = {origin_of(path) for path in read if path[-1] in doubtful}
    of_others = {name for kind, name in rules.reads.references if kind == "value"}
    # A formula that works out a value's name may read any. Then only a likely slip is told, and no word
    # that the pack has as a text.
    may_read_any = ANY_VALUE in rules.words
    words = set(_WORD_BUT_KEY.findall(encode_pack(rules.pack).decode()) if may_read_any else ())
    suggested: dict[str, str | None] = {}
    for path, names in unread.items():
        name = str(path[-1])
        if name in words or origin_of(path) in read_origins:
            continue
        if name not in suggested and len(suggested) < MAX_SUGGESTIONS:
            suggested[name] = closest_match(name, of_others)
        meant = closest_match(name, names)
        if meant or not may_read_any:
            meant = meant or suggested.get(name)
            hint = f"; did you mean {meant!r}?" if meant else ""
            yield Fault(path, f"no formula or description names this value{hint}")


def _misspelt_names(rules: Rules, definitions: list[list[_Part]]) -> Iterator[Fault]:
    """Clients show attributes and stats, so one that nothing reads is a slip only beside one that is read."""
    references = rules.reads.references
    for parts in definitions:
        path, spec = parts[-1]
        for kind, field in ("attribute", "attributes"), ("stat", "stats"):
            read = {
                name for part in parts for name in getattr(part.spec, field) if (kind, name) in references
            }
            for name in sorted(getattr(spec, field).keys() - read):
                if (meant := closest_match(name, read, SLIP_LIKENESS)) and name not in _shown_names(parts):
                    yield Fault((*path, field, name), f"nothing reads this {kind}; did you mean {meant!r}?")


def _unknown_ids(rules: Rules, definitions: list[list[_Part]]) -> Iterator[Fault]:
    """Where an effect takes an id from its definition. Play may change an attribute, so this is no fault."""
    unknown = UnknownWords()
    for parts in definitions:
        formulas = {one for part in parts for one in rules.reads.id_formulas.get(part.path, ())}
        for formula, kind in sorted(formulas):
            path, id = _given_by(formula, parts)
            if id and isinstance(id, str) and id not in (known := rules.names.get(kind, ())):
                yield Fault(path, f"{formula} gives an {unknown.describe(kind, id, known)}")


def _given_by(formula: str, parts: list[_Part]) -> tuple[JsonPath, object]:
    """Where the formula's result is written, and that result, if it is as simple as that."""
    path, spec = parts[-1]
    if formula == "self.definitionId" and isinstance(spec, Holder):
        return path, id_of(spec)
    if isinstance(spec, Holder) and (attribute := _OWN_ATTRIBUTE.fullmatch(formula)):
        for part in reversed(parts):
            if attribute[1] in part.spec.attributes:
                return (*part.path, "attributes", attribute[1]), part.spec.attributes[attribute[1]]
    return path, None
