"""Writes out the definitions that have `extends`. It works on parsed JSON, before that is validated."""

import json
from collections.abc import Mapping, Set
from functools import cache, partial
from typing import Any, NamedTuple

import msgspec

from tiltyard_content.faults import describe_unknown
from tiltyard_content.folders import TooLarge
from tiltyard_content.shapes import Shape, shape_of
from tiltyard_content.sources import LocatedFault, Origin
from tiltyard_content.validation import wraps_resources

EXTENDS = "extends"
ABSTRACT = "abstract"
# In a list: the items of the base's list.
BASE_ITEMS = "..."


class Written(NamedTuple):
    """A definition, or a part of one, as parsed JSON."""

    value: Any
    origin: Origin

    def at(self, key: str | int) -> "Written":
        return Written(self.value[key], self.origin.at(key))

    def without(self, *keys: str) -> "Written":
        return Written({key: item for key, item in self.value.items() if key not in keys}, self.origin)


class Flattener:
    """The written-out definitions have a limit of their own, since many can repeat one large base."""

    def __init__(self, max_bytes: int, unread_words: Set[str]) -> None:
        """`unread_words` are those of the files that could not be read. A base may be among them."""
        self.faults: list[LocatedFault] = []
        self._max_bytes = self._bytes_left = max_bytes
        self._unread_words = unread_words

    def flatten(
        self, struct: type[msgspec.Struct], definitions: Mapping[str, Written]
    ) -> dict[str, Written | None]:
        """One kind's definitions by id, with None where the bases cannot be followed. Raises TooLarge."""
        flat: dict[str, Written | None] = {}
        describe_unknown_base = cache(partial(describe_unknown, "base", known=definitions))
        for id in definitions:
            # The definition and its bases, as far as they are not written out yet.
            chain: dict[str, Written] = {}
            while id not in flat:
                own = chain[id] = definitions[id]
                base_id = own.value.get(EXTENDS)
                if EXTENDS not in own.value:
                    flat[id] = chain.pop(id).without(ABSTRACT)
                elif not isinstance(base_id, str):
                    flat[id] = None
                    self._report(own.at(EXTENDS), "expected text: the id of one definition of this kind")
                elif base_id in chain:
                    flat[id], ids = None, list(chain)
                    circle = " extends ".join([id, *ids[ids.index(base_id) :]])
                    self._report(own.at(EXTENDS), f"the bases form a circle: {circle}")
                elif base_id not in definitions:
                    flat[id] = None
                    if base_id not in self._unread_words:
                        self._report(own.at(EXTENDS), describe_unknown_base(base_id))
                else:
                    id = base_id
            base = flat[id]
            for heir, own in reversed(chain.items()):
                base = flat[heir] = base and self._extend(base, own.without(EXTENDS, ABSTRACT), struct)
        return flat

    def _report(self, written: Written, message: str) -> None:
        self.faults.append(LocatedFault(written.origin, message))

    def _extend(self, base: Written, own: Written, struct: type[msgspec.Struct]) -> Written:
        merged = self._merge(base, own, shape_of(struct))
        self._bytes_left -= len(json.dumps(merged.value, ensure_ascii=False, separators=(",", ":")))
        if self._bytes_left < 0:
            most = f"{self._max_bytes / 2**20:.3g} MiB"
            raise TooLarge(f"written out, the definitions with `{EXTENDS}` hold at most {most} of JSON")
        return merged

    def _merge(self, base: Written | None, own: Written, shape: Shape) -> Written:
        if not isinstance(own.value, dict | list):
            return own
        if base is None or type(base.value) is not type(own.value):
            base = Written(type(own.value)(), own.origin)
        if isinstance(own.value, list):
            return self._merge_lists(base, own)
        base, own = (one.at("resources") if wraps_resources(one.value, shape) else one for one in (base, own))
        parts = {key: base.at(key) for key in base.value}
        fields = next(iter(shape.structs.values())).fields if shape.structs else None
        for key, item in own.value.items():
            inner = shape.item if fields is None else fields.get(key, shape_of(Any))
            takes_null = type(None) in inner.types_by_json_type
            # A field that takes null keeps it, since that may differ from its default.
            if item is not None or (takes_null and (fields is not None or key not in parts)):
                parts[key] = self._merge(parts.get(key), own.at(key), inner)
            elif parts.pop(key, None) is None:
                self._report(own.at(key), describe_unknown("key of the base", key, base.value))
        origins = {key: part.origin for key, part in parts.items()}
        return Written({key: part.value for key, part in parts.items()}, own.origin._replace(parts=origins))

    def _merge_lists(self, base: Written, own: Written) -> Written:
        if BASE_ITEMS not in own.value:
            return own
        if own.value.count(BASE_ITEMS) > 1:
            self._report(own, f"a list may hold {BASE_ITEMS!r} only once")
        items = [own.at(index) for index, item in enumerate(own.value) if item != BASE_ITEMS]
        place = own.value.index(BASE_ITEMS)
        items[place:place] = map(base.at, range(len(base.value)))
        origins: dict[str | int, Origin] = {index: item.origin for index, item in enumerate(items)}
        return Written([item.value for item in items], own.origin._replace(parts=origins))
