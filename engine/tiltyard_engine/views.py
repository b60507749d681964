"""Every viewer's view of a run, kept up to date by projecting and comparing only the rows that change."""

from typing import Any

from msgspec import Raw

from tiltyard_engine.projection import Entries, Json, Place, project, project_frame
from tiltyard_engine.recording import MOST_ENTITIES_IN_A_FRAME, STATE_CHANGED, Changes
from tiltyard_engine.rules import Rules
from tiltyard_engine.state import EVERYONE, Frame, State
from tiltyard_protocol.canonical import canonical_json, view_hash
from tiltyard_protocol.patch import diff

Layer = dict[str, dict[str, Any]]
"""Sections of a view, or of a patch, for one audience."""
_NOTHING: Entries = {}


class Telling:
    """One command's frames, ready to be told to any viewer."""

    __slots__ = ("_frames", "_patches", "_public")

    def __init__(self, frames: list[Frame], patches: list[dict[str, Layer]]) -> None:
        self._frames = frames
        self._patches = patches
        self._public: dict[int, Json] = {}

    def frames(self, viewer: str, details: bool = False) -> list[Json]:
        """Viewers share the frames that hold nothing of their own, so the caller must not change one."""
        told = []
        for index, frame in enumerate(self._frames):
            patches = self._patches[index]
            if frame.audience not in (EVERYONE, viewer):
                continue
            if details or viewer in patches or viewer in frame.secrets:
                told += _told(frame, patches, viewer, details)
            else:
                if index not in self._public:
                    (self._public[index],) = _told(frame, patches, viewer, details)
                told.append(self._public[index])
        return told


def _told(frame: Frame, patches: dict[str, Layer], viewer: str, details: bool) -> list[Json]:
    """The frame with its patch, after any that it takes to keep each one short."""
    told, shown, own = [], project_frame(frame, viewer, details), patches.get(viewer)
    if own and len(own.get("entities", ())) > MOST_ENTITIES_IN_A_FRAME:
        own = dict(own)
        entities = sorted(own.pop("entities").items())
        for start in range(0, len(entities), MOST_ENTITIES_IN_A_FRAME):
            part = dict(entities[start : start + MOST_ENTITIES_IN_A_FRAME])
            told.append({"type": STATE_CHANGED, "patch": {"entities": part}})
    if patches and (patch := _overlay(patches.get(EVERYONE, {}), own)):
        shown["patch"] = patch
    told.append(shown)
    return told


class Views:
    """An actor's view is everyone's with the actor's own layer on top."""

    __slots__ = ("_encoded", "_entries", "_rows", "_rules", "_unencoded")

    def __init__(self, rules: Rules, state: State) -> None:
        self._rules = rules
        self._rows: State = {}
        self._entries: dict[str, Entries] = {}
        # Each entry is encoded once for all the hashes that cover it, and only when one is asked for.
        self._encoded: dict[str, Layer] = {}
        self._unencoded: dict[Place, Json | None] = {}
        self._absorb(state)

    def view(self, viewer: str) -> Json:
        """Later commands leave it as it is. The caller must not change it.

        It is sorted because the order of the rows would let a viewer tell one copy of a card from another.
        """
        layers: dict[str, Layer] = {EVERYONE: {}, viewer: {}}
        for entries in self._entries.values():
            for (audience, section, name), shown in entries.items():
                if audience in layers:
                    layers[audience].setdefault(section, {})[name] = shown
        view = _overlay(layers[EVERYONE], layers[viewer])
        return {name: dict(sorted(part.items())) for name, part in sorted(view.items())}

    def hash(self, viewer: str) -> str:
        encoded = self._encoded
        while self._unencoded:
            (audience, section, name), shown = self._unencoded.popitem()
            names = encoded.setdefault(audience, {}).setdefault(section, {})
            if shown is None:
                names.pop(name, None)
            else:
                names[name] = Raw(canonical_json(shown))
        return view_hash(_overlay(encoded[EVERYONE], encoded.get(viewer)))

    def advance(self, frames: list[Frame], rules: Rules | None = None) -> Telling:
        """Move past one command's frames. Pass `rules` when the command changed the revision."""
        if rules is None:
            return Telling(frames, [self._absorb(frame.rows) if frame.rows else {} for frame in frames])
        self._rules = rules
        first = self._absorb(self._rows | frames[0].rows)
        return Telling(frames, [first, *(self._absorb(frame.rows) for frame in frames[1:])])

    def _absorb(self, changes: Changes) -> dict[str, Layer]:
        """Return the patch for each audience."""
        rules, rows, known, unencoded = self._rules, self._rows, self._entries, self._unencoded
        rows.update(changes)
        patches: dict[str, Layer] = {}
        for key, row in changes.items():
            if row is None:
                del rows[key]
            entries, old = project(rules, rows, key, row), known.pop(key, _NOTHING)
            if entries:
                known[key] = entries
            for place in old:
                if place not in entries:
                    patches.setdefault(place[0], {}).setdefault(place[1], {})[place[2]] = unencoded[place] = (
                        None
                    )
            for place, shown in entries.items():
                if patch := diff(old[place], shown) if place in old else shown:
                    patches.setdefault(place[0], {}).setdefault(place[1], {})[place[2]] = patch
                    unencoded[place] = shown
        return patches


def _overlay(public: Layer, own: Layer | None) -> Json:
    merged: Json = public.copy()
    if own:
        for section, names in own.items():
            merged[section] = merged[section] | names if section in merged else names
    if "" in merged:
        merged.update(merged.pop(""))
    return merged
