"""Checks the keys of `presentation` that the browser table reads.

A server loads a folder whatever they hold, since packs of format 1 were free to use them otherwise.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import Any

from msgspec import inspect

from tiltyard_content.faults import SLIP_LIKENESS, Fault, JsonPath, closest_match, describe_unknown
from tiltyard_content.folders import ATTRIBUTE_OF_KIND, IMAGE_SUFFIXES, KINDS
from tiltyard_content.schema import Pack
from tiltyard_content.schema.base import Described
from tiltyard_content.schema.campaigns import Node, Reward
from tiltyard_content.schema.entities import Action
from tiltyard_content.schema.presentation import ActionLook, Look, NodeLook, PackLook, ResourceLook
from tiltyard_content.schema.resources import Resource
from tiltyard_content.shapes import Shape, shape_of
from tiltyard_content.sources import LoadedPack, describe_faults, reading_order
from tiltyard_content.validation import INVALID, Validator, describe_bad_word

_LOOKS: dict[type, type] = {Pack: PackLook, Resource: ResourceLook, Action: ActionLook, Node: NodeLook}
# By a field of the schema: the kind of name that it holds, or that its keys or items are.
_REFERENCES = {
    **dict.fromkeys(("resource", "resources", "goal", "results"), "resource"),
    **dict.fromkeys(("zone", "zones"), "zone"),
    **dict.fromkeys(("phases", "prompts"), "phase"),
    "table": "table",
}


def presentations(pack: Pack) -> Iterator[tuple[JsonPath, Pack | Described | Reward]]:
    """All that has a `presentation`."""
    yield (), pack
    for kind, attribute in ATTRIBUTE_OF_KIND.items():
        if issubclass(KINDS[kind], Described | Reward):
            yield from (((kind, index), spec) for index, spec in enumerate(getattr(pack, attribute)))
    for map_index, map in enumerate(pack.maps):
        for node_index, node in enumerate(map.nodes):
            path = "maps", map_index, "nodes", node_index
            yield path, node
            yield from (((*path, "choices", index), choice) for index, choice in enumerate(node.choices))


def is_image_path(text: str) -> bool:
    return text.lower().endswith(IMAGE_SUFFIXES) and "://" not in text


def presentation_faults(loaded: LoadedPack, names: Mapping[str, Collection[str]]) -> list[str]:
    """`names` are the compiler's, by kind. They are empty if the pack does not compile."""
    faults = map(loaded.place, _validate(loaded.pack, names).faults)
    return sorted((line for _, line in describe_faults([*loaded.image_faults, *faults])), key=reading_order)


def misspelt_keys(pack: Pack) -> list[Fault]:
    """Warnings of the keys that the table does not read, and that are very like one that it does."""
    return _validate(pack, {}).slips


def _validate(pack: Pack, names: Mapping[str, Collection[str]]) -> "_LookValidator":
    validator = _LookValidator(names)
    for path, spec in presentations(pack):
        look = shape_of(_LOOKS.get(type(spec), Look))
        validator.validate(spec.presentation, look, (*path, "presentation"))
        image = spec.presentation.get("image")
        if isinstance(image, str) and not is_image_path(image):
            message = f"expected the path of a .png, .webp, .jpg or .svg file of the pack, found {image!r}"
            validator.faults.append(Fault((*path, "presentation", "image"), message))
    return validator


class _LookValidator(Validator):
    """It lets unknown keys pass. The table reads words as they are written, so they must be exact."""

    def __init__(self, names: Mapping[str, Collection[str]]) -> None:
        super().__init__()
        self._names = names
        self.slips: list[Fault] = []
        self._closest = cache(closest_match)

    def _validate_struct(self, value: dict[str, Any], shape: Shape, path: JsonPath) -> Any:
        by_tag = {struct.info.tag: struct for struct in shape.structs.values()}
        field = next(iter(by_tag.values())).info.tag_field
        tag = str(value[field]) if field in value else None
        if field and tag not in by_tag:
            message = describe_bad_word(field, tag or "", list(map(str, by_tag)))
            return self._report(
                (*path, field) if tag else path, message if tag else f"missing field {field!r}"
            )
        known = {key: item for key, item in value.items() if key in by_tag[tag].fields or key == field}
        for key in sorted(value.keys() - known.keys()):
            meant = self._closest(key, tuple(by_tag[tag].fields), SLIP_LIKENESS)
            if meant and meant not in value:
                self.slips.append(Fault((*path, key), f"the table does not read it; did you mean {meant!r}?"))
        valid = super()._validate_struct(known, shape, path)
        for key in () if valid is INVALID or not self._names else sorted(valid.keys() & _REFERENCES.keys()):
            self._check_names(_REFERENCES[key], valid[key], (*path, key))
        return valid

    def _check_names(self, kind: str, value: Any, path: JsonPath) -> None:
        known = self._names.get(kind, ())
        for name in [value] if isinstance(value, str) else value:
            if name not in known:
                self._report(path, describe_unknown(kind, name, known))

    def _validate_text(self, value: str, member: inspect.Type, shape: Shape, path: JsonPath) -> Any:
        if shape.literals and value not in shape.literals.values():
            return self._report(path, describe_bad_word("word", value, list(shape.literals.values())))
        if isinstance(member, inspect.StrType) and member.pattern and not re.search(member.pattern, value):
            return self._report(path, f"expected a hex colour such as '#d9484f', found {value!r}")
        return value
