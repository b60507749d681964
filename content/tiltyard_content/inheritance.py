"""Writes out the definitions that have `extends`. It works on parsed JSON, before that is validated."""

import json
from collections import defaultdict
from collections.abc import Mapping, Set
from typing import Any, NamedTuple

import msgspec

from tiltyard_content.faults import UnknownWords, describe_unknown
from tiltyard_content.folders import KINDS, TooLarge
from tiltyard_content.shapes import Shape, shape_of
from tiltyard_content.sources import LocatedFault, Origin
from tiltyard_content.validation import wraps_resources

EXTENDS = "extends"
ABSTRACT = "abstract"
# In a list: the items of the base's list.
BASE_ITEMS = "..."
# A base of another kind gives only what describes it. What a card does would be wrong for its actor.
_TAKEN_ACROSS_KINDS = frozenset({"displayName", "description", "presentation", "values", "numbers"})


class DefinitionId(NamedTuple):
    # The name of its folder.
    kind: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind}/{self.name}"

    def written_in(self, kind: str) -> str:
        return self.name if kind == self.kind else str(self)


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

    def __init__(
        self, definitions: Mapping[str, Mapping[str, Written]], max_bytes: int, unread_words: Set[str]
    ) -> None:
        """`definitions` are by kind and id. `unread_words` are those of the files that could not be read. A
        base may be among them."""
        self._definitions = definitions
        self._unknown_bases: defaultdict[str, UnknownWords] = defaultdict(UnknownWords)
        self.faults: list[LocatedFault] = []
        # Each heir's base. An heir comes after its base, if that is an heir too.
        self.bases: dict[DefinitionId, DefinitionId] = {}
        self._max_bytes = self._bytes_left = max_bytes
        self._unread_words = unread_words

    def flatten(self) -> dict[DefinitionId, Written | None]:
        """Every definition, with None where its bases cannot be followed. Raises TooLarge."""
        flat: dict[DefinitionId, Written | None] = {}
        for id in [DefinitionId(kind, name) for kind, by_id in self._definitions.items() for name in by_id]:
            # The definition and its bases, as far as they are not written out yet.
            chain: dict[DefinitionId, Written] = {}
            while id not in flat:
                own = chain[id] = self._definitions[id.kind][id.name]
                if EXTENDS not in own.value:
                    flat[id] = chain.pop(id).without(ABSTRACT)
                elif (base_id := self._find_base(id.kind, own.at(EXTENDS))) is None:
                    flat[id] = None
                elif base_id in chain:
                    flat[id], ids = None, list(chain)
                    names = [one.written_in(id.kind) for one in [id, *ids[ids.index(base_id) :]]]
                    self._report(own.at(EXTENDS), f"the bases form a circle: {' extends '.join(names)}")
                else:
                    id = base_id
            for heir, own in reversed(chain.items()):
                if (base := flat[id]) and id.kind != heir.kind:
                    taken = _TAKEN_ACROSS_KINDS.intersection(KINDS[heir.kind].__struct_encode_fields__)
                    base = base.without(*base.value.keys() - taken)
                flat[heir] = base and self.extend(base, own.without(EXTENDS, ABSTRACT), KINDS[heir.kind])
                self.bases[heir], id = id, heir
        return flat

    def _find_base(self, heir_kind: str, extends: Written) -> DefinitionId | None:
        if not isinstance(extends.value, str):
            self._report(extends, "expected text: the id of one definition")
            return None
        folder, _, name = extends.value.rpartition("/")
        kind = folder or heir_kind
        if kind not in KINDS:
            self._report(extends, describe_unknown("folder", kind, KINDS))
        elif name in self._definitions[kind]:
            return DefinitionId(kind, name)
        elif name not in self._unread_words:
            self._report(extends, self._unknown_bases[kind].describe("base", name, self._definitions[kind]))
        return None

    def _report(self, written: Written, message: str) -> None:
        self.faults.append(LocatedFault(written.origin, message))

    def extend(self, base: Written, own: Written, struct: type[msgspec.Struct]) -> Written:
        merged = self._merge(base, own, shape_of(struct))
        self.charge(merged.value)
        return merged

    def charge(self, value: Any) -> None:
        """Count a copy that is written out. Raises TooLarge."""
        self._bytes_left -= len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
        if self._bytes_left < 0:
            most = f"{self._max_bytes / 2**20:.3g} MiB"
            raise TooLarge(f"written out, the definitions with `{EXTENDS}` hold at most {most} of JSON")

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
                unknown = describe_unknown("key", key, base.value)
                self._report(own.at(key), f"null has nothing to remove: {unknown}")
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
