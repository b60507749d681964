"""Every viewer's view of a run, kept up to date by projecting and comparing only the rows that change."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import cast

from msgspec import Raw

from tiltyard_engine.kernel.recording import MAX_FRAME_ENTITIES, STATE_CHANGED
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Row
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import EVERYONE, State
from tiltyard_engine.visibility.projection import Entries, Place, project, project_frame
from tiltyard_protocol.canonical import encode_sorted, view_hash
from tiltyard_protocol.frames import Frame as WireFrame
from tiltyard_protocol.patch import Json, diff
from tiltyard_protocol.views import View

Layer = dict[str, dict[str, object]]
"""Sections of a view, for one audience."""
Patches = list[tuple[Place, object]]
"""What changes in each place. An actor's patch comes after everyone's of the same name, and covers it."""


class ViewUpdate:
    """One command's frames, from which each viewer's own are made."""

    __slots__ = ("_frames", "_patches")

    def __init__(self, frames: list[Frame], patches: list[Patches]) -> None:
        self._frames = frames
        self._patches = patches

    def frames(self, viewer: str, details: bool = False) -> list[WireFrame]:
        frames: list[WireFrame] = []
        for frame, changes in zip(self._frames, self._patches, strict=True):
            if frame.audience != EVERYONE and frame.audience != viewer:
                continue
            shown = project_frame(frame, viewer, details)
            if not changes:
                frames.append(shown)
                continue
            patch: Json = {}
            for (audience, section, name), change in changes:
                if audience != EVERYONE and audience != viewer:
                    continue
                if not section:
                    patch[name] = change
                elif section in patch:
                    patch[section][name] = change
                else:
                    patch[section] = {name: change}
            if len(changes) > MAX_FRAME_ENTITIES:
                frames += _take_own_entities(patch, changes, viewer)
            if patch:
                shown["patch"] = patch
            frames.append(shown)
        return frames


def _take_own_entities(patch: Json, changes: Patches, viewer: str) -> list[WireFrame]:
    """Move a viewer's own entities to short frames of their own. Everyone's were split when recorded."""
    own = sorted(
        name for (audience, section, name), _ in changes if (audience, section) == (viewer, "entities")
    )
    size = MAX_FRAME_ENTITIES
    parts = [own[start : start + size] for start in range(0, len(own), size)] if len(own) > size else []
    return [
        {"type": STATE_CHANGED, "patch": {"entities": {name: patch["entities"].pop(name) for name in part}}}
        for part in parts
    ]


class Views:
    """An actor's view is everyone's with the actor's own layer on top."""

    __slots__ = ("_encoded", "_entries", "_rows", "_rules", "_unencoded")

    def __init__(self, rules: Rules, state: State) -> None:
        self._rules = rules
        self._rows = State()
        self._entries: dict[Key, Entries] = {}
        # Each entry is encoded once for all the hashes that cover it, and only when one is asked for.
        self._encoded: dict[str, Layer] = defaultdict(partial(defaultdict, dict))
        self._unencoded: dict[Place, object] = {}
        self._apply_changes(state)

    def view(self, viewer: str) -> View:
        """The viewer's view now. Later commands do not change it, and the caller must not.

        It is sorted because the order of the rows would let a viewer tell one copy of a card from another.
        """
        layers: dict[str, Layer] = {EVERYONE: {}, viewer: {}}
        for entries in self._entries.values():
            for (audience, section, name), shown in entries.items():
                if audience in layers:
                    layers[audience].setdefault(section, {})[name] = shown
        view = _overlay(layers[EVERYONE], layers[viewer])
        return cast(View, {name: dict(sorted(part.items())) for name, part in sorted(view.items())})

    def hash(self, viewer: str) -> str:
        encoded = self._encoded
        for (audience, section, name), shown in self._unencoded.items():
            names = encoded[audience][section]
            if shown is None:
                names.pop(name, None)
            else:
                names[name] = Raw(encode_sorted(shown))
        self._unencoded.clear()
        return view_hash(_overlay(encoded[EVERYONE], encoded.get(viewer)))

    def advance(self, frames: list[Frame], rules: Rules | None = None) -> ViewUpdate:
        """Move past one command's frames. Pass `rules` when the command changed the revision."""
        if rules is None:
            return ViewUpdate(
                frames, [self._apply_changes(frame.rows) if frame.rows else [] for frame in frames]
            )
        self._rules = rules
        first = self._apply_changes(self._rows | frames[0].rows)
        return ViewUpdate(frames, [first, *(self._apply_changes(frame.rows) for frame in frames[1:])])

    def _apply_changes(self, changes: Mapping[Key, Row | None]) -> Patches:
        rules, rows, known, unencoded = self._rules, self._rows, self._entries, self._unencoded
        # The rows that are gone are deleted below.
        rows.update(changes)  # type: ignore[arg-type]
        patches: Patches = []
        for key, row in changes.items():
            if row is None:
                del rows[key]
            entries, old = project(rules, rows, key, row), known.pop(key, None)
            if rules.has_units and old and entries and (len(old) > 1 or old.keys() != entries.keys()):
                known[key] = entries
                patches += _layered_patches(old, entries)
                unencoded.update(dict.fromkeys(old) | entries)
                continue
            if entries:
                known[key] = entries
                for place, shown in entries.items():
                    before = old.pop(place, None) if old else None
                    if patch := diff(before, shown) if before else shown:
                        patches.append((place, patch))
                        unencoded[place] = shown
            for place in old or ():
                patches.append((place, None))
                unencoded[place] = None
        return patches


def _layered_patches(old: Entries, new: Entries) -> Patches:
    """For a row that an actor may see otherwise than everyone does, before its change or after."""
    patches: Patches = []
    for place in sorted(old.keys() | new.keys(), key=lambda place: (place[0] != EVERYONE, place)):
        public = EVERYONE, *place[1:]
        before, after = old.get(place) or old.get(public), new.get(place) or new.get(public)
        patch = diff(before, after) if before and after else after
        # Even an empty patch covers everyone's.
        if patch != {} or (place != public and old.get(public) != new.get(public)):
            patches.append((place, patch))
    return patches


def _overlay(public: Layer, own: Layer | None) -> Json:
    merged: Json = {**public}
    if own:
        for section, names in own.items():
            merged[section] = merged[section] | names if section in merged else names
    if "" in merged:
        merged.update(merged.pop(""))
    return merged
