"""Every viewer's view of a run, kept up to date by projecting and comparing only the rows that change."""

from collections.abc import Mapping
from typing import cast

from msgspec import Raw

from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Row
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import EVERYONE, State
from tiltyard_engine.visibility.layers import Layers, flatten, put, remove
from tiltyard_engine.visibility.projection import Entries, Place, project
from tiltyard_engine.visibility.view_updates import ViewUpdate
from tiltyard_protocol.canonical import encode_sorted, view_hash
from tiltyard_protocol.patch import diff
from tiltyard_protocol.views import View


class Views:
    """An actor's view is everyone's with the actor's own layer on top."""

    __slots__ = ("_encoded", "_entries", "_rows", "_rules", "_unencoded")

    def __init__(self, rules: Rules, state: State) -> None:
        self._rules = rules
        self._rows = State()
        self._entries: dict[Key, Entries] = {}
        # Each entry is encoded once for all the hashes that cover it, and only when one is asked for.
        self._encoded: Layers = {}
        self._unencoded: dict[Place, object] = {}
        self._apply_changes(state)

    def view(self, viewer: str) -> View:
        """The viewer's view now. Later commands do not change it, and the caller must not.

        It is sorted because the order of the rows would let a viewer tell one copy of a card from another.
        """
        layers: Layers = {}
        for entries in self._entries.values():
            for place, shown in entries.items():
                if place[0] == EVERYONE or place[0] == viewer:
                    put(layers, place, shown)
        view = flatten(layers, viewer)
        return cast(View, {name: dict(sorted(part.items())) for name, part in sorted(view.items())})

    def hash(self, viewer: str) -> str:
        if self._unencoded:
            for place, shown in self._unencoded.items():
                if shown is None:
                    remove(self._encoded, place)
                else:
                    put(self._encoded, place, Raw(encode_sorted(shown)))
            self._unencoded.clear()
        return view_hash(flatten(self._encoded, viewer))

    def advance(self, frames: list[Frame], rules: Rules | None = None) -> ViewUpdate:
        """Move past one command's frames. Pass `rules` when the command changed the revision."""
        if rules is None:
            return ViewUpdate([(one, self._apply_changes(one.rows) if one.rows else {}) for one in frames])
        self._rules = rules
        changes = [self._rows | frames[0].rows, *(frame.rows for frame in frames[1:])]
        return ViewUpdate(list(zip(frames, map(self._apply_changes, changes), strict=True)))

    def _apply_changes(self, changes: Mapping[Key, Row | None]) -> Layers:
        """Return the patches."""
        rules, rows, known, unencoded = self._rules, self._rows, self._entries, self._unencoded
        # The rows that are gone are deleted below.
        rows.update(changes)  # type: ignore[arg-type]
        patches: Layers = {}
        for key, row in changes.items():
            if row is None:
                del rows[key]
            old = known.get(key)
            if entries := project(rules, rows, key, row):
                known[key] = entries
                if old and rules.has_units and (len(old) > 1 or old.keys() != entries.keys()):
                    _add_layered_patches(patches, old, entries)
                    unencoded.update(dict.fromkeys(old) | entries)
                    continue
                for place, shown in entries.items():
                    before = old.pop(place, None) if old else None
                    if patch := diff(before, shown) if before else shown:
                        put(patches, place, patch)
                        unencoded[place] = shown
            elif old:
                del known[key]
            if old:
                for place in old:
                    put(patches, place, None)
                    unencoded[place] = None
        return patches


def _add_layered_patches(patches: Layers, old: Entries, new: Entries) -> None:
    """For a row that an actor may see otherwise than everyone does, before its change or after."""
    for place in sorted(old.keys() | new.keys()):
        public = EVERYONE, *place[1:]
        before, after = old.get(place) or old.get(public), new.get(place) or new.get(public)
        patch = diff(before, after) if before and after else after
        # Even an empty patch covers everyone's.
        if patch != {} or (place != public and old.get(public) != new.get(public)):
            put(patches, place, patch)
