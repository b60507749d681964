"""Checks what a scenario expects of its viewers, against the views and frames that `Views` gives them."""

from collections.abc import Iterator, Mapping
from math import isclose
from typing import Any

import msgspec

from tiltyard_content.faults import Fault, InvalidPack, describe_unknown
from tiltyard_content.schema.scenarios import ViewerExpectations
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import SPECTATOR, TABLE, State, commander_of
from tiltyard_engine.scenarios.failure import failure, within
from tiltyard_engine.scenarios.naming import all_names, entities_named
from tiltyard_engine.scenarios.spelling import Spelling
from tiltyard_engine.visibility.view_updates import ViewUpdate
from tiltyard_engine.visibility.views import Views
from tiltyard_protocol.patch import Json

_SPECTATOR = "spectator"


class Viewers:
    """Follows a scenario's game as its viewers do."""

    def __init__(self, rules: Rules, state: State) -> None:
        self._views = Views(rules, state)
        self.updates: list[ViewUpdate] = []
        # Every id that an entity has had on the wire.
        self._rows_by_id: dict[str, Entity] = {}
        self._note_ids(state)

    def advance(self, frames: list[Frame]) -> None:
        self.updates.append(self._views.advance(frames))
        for frame in frames:
            self._note_ids(frame.rows)

    def check(self, tx: Transaction, expectations: Mapping[str, ViewerExpectations], since: int = 0) -> None:
        """`since` is the first of the `updates` whose frames count."""
        faults = []
        for name, expected in expectations.items():
            with within("viewers", name):
                viewer = _viewer_named(tx, name)
                frames: list[Any] = [one for update in self.updates[since:] for one in update.frames(viewer)]
                found = [
                    *self._check_entities(tx, viewer, expected, frames),
                    *self._check_view(tx, viewer, expected.view),
                    *self._check_frames(tx, expected, frames),
                ]
            faults += [Fault(("viewers", name, *fault.path), fault.message) for fault in found]
        if faults:
            raise InvalidPack(faults)

    def _note_ids(self, rows: Mapping[Key, object]) -> None:
        self._rows_by_id |= {row.handle: row for row in rows.values() if type(row) is Entity and row.handle}

    def _check_entities(
        self, tx: Transaction, viewer: str, expected: ViewerExpectations, frames: list[Json]
    ) -> Iterator[Fault]:
        shown = self._views.view(viewer)["entities"]
        revealed = {
            (card["zone"], card["definitionId"], card.get("upgrade", 0))
            for frame in frames
            if frame["type"] == "card.revealed"
            for card in frame["cards"]
        }
        for field, names in ("sees", expected.sees), ("doesNotSee", expected.does_not_see):
            for index, name in enumerate(names):
                with within(field, index):
                    rows = [(tx.rows[key], tx.definition(key)) for key in _entities(tx, viewer, name)]
                seen = [
                    row.zone
                    for row, definition in rows
                    if row.handle in shown or (row.zone, definition.id, definition.upgrade) in revealed
                ]
                if field == "sees" and not seen:
                    yield Fault((field, index), f"{name} is hidden, in {rows[0][0].zone}")
                elif field != "sees" and seen:
                    yield Fault((field, index), f"{name} is seen, in {seen[0]}")

    def _check_view(self, tx: Transaction, viewer: str, expected: Json) -> Iterator[Fault]:
        with within("view"):
            Spelling(tx, self._rows_by_id).check_view(expected)
        for path, actual, wanted in self._differences(tx, self._views.view(viewer), expected):
            yield Fault(("view", *path), f"it is {self._text(tx, actual)}, expected {self._text(tx, wanted)}")

    def _check_frames(
        self, tx: Transaction, expected: ViewerExpectations, frames: list[Json]
    ) -> Iterator[Fault]:
        def matches(frame: Json, part: Json) -> bool:
            return not any(self._differences(tx, frame, part))

        for field, parts in ("frames", expected.frames), ("noFrames", expected.no_frames):
            for index, part in enumerate(parts):
                with within(field, index):
                    Spelling(tx, self._rows_by_id).check_frame(part)
        later = iter(frames)
        for index, part in enumerate(expected.frames):
            if not any(matches(frame, part) for frame in later):
                alike = [_without_patch(one) for one in frames if one["type"] == part.get("type")]
                got = self._text(tx, alike[:3] or list(dict.fromkeys(one["type"] for one in frames)))
                order = " after the one before" if index else ""
                yield Fault(("frames", index), f"no frame{order} matches; it got {got}")
                break
        for index, part in enumerate(expected.no_frames):
            for frame in [frame for frame in frames if matches(frame, part)][:1]:
                yield Fault(("noFrames", index), f"it got {self._text(tx, _without_patch(frame))}")

    def _differences(
        self, tx: Transaction, actual: object, wanted: object, path: tuple[str, ...] = ()
    ) -> Iterator[tuple[tuple[str, ...], object, object]]:
        """Where `wanted` is not a part of `actual`. An entity's id matches its definition, as a key too."""
        if isinstance(wanted, dict) and isinstance(actual, dict):
            for key, part in wanted.items():
                keys = [one for one in actual if key in self._names(tx, one)]
                found = [
                    list(self._differences(tx, actual.get(one), part, (*path, key))) for one in keys or [key]
                ]
                yield from min(found, key=len)
        elif not self._is_equal(tx, actual, wanted):
            yield path, actual, wanted

    def _is_equal(self, tx: Transaction, actual: object, wanted: object) -> bool:
        if isinstance(actual, list) and isinstance(wanted, list):
            pairs = zip(actual, wanted, strict=False)
            return len(actual) == len(wanted) and not any(any(self._differences(tx, *pair)) for pair in pairs)
        if isinstance(actual, float) and isinstance(wanted, int | float):
            return isclose(actual, wanted, rel_tol=0, abs_tol=1e-9)
        return wanted in self._names(tx, actual) if isinstance(actual, str) else actual == wanted

    def _names(self, tx: Transaction, text: str) -> list[str]:
        """What a scenario may write for a text of a view, the most readable first."""
        if "@" not in text or text not in self._rows_by_id:
            return [text]
        definition = tx.rules.definitions[self._rows_by_id[text].definition]
        return [definition.id, f"{definition.id}+{definition.upgrade}", text]

    def _text(self, tx: Transaction, value: object) -> str:
        def named(part: object) -> object:
            if isinstance(part, dict):
                return {key: named(item) for key, item in part.items()}
            if isinstance(part, list):
                return [named(item) for item in part]
            return self._names(tx, part)[0] if isinstance(part, str) else part

        return "absent" if value is None else msgspec.json.encode(named(value)).decode()


def _viewer_named(tx: Transaction, name: str) -> str:
    viewers = {_SPECTATOR: SPECTATOR} | {one: one for one in tx.actors if commander_of(tx.rows, one) == one}
    if name not in viewers:
        raise failure(describe_unknown("viewer", name, viewers))
    return viewers[name]


def _entities(tx: Transaction, viewer: str, name: str) -> list[Key]:
    """A name that means nothing must not pass for a card that is well hidden."""
    if viewer == SPECTATOR and ":" not in name and name.endswith("]"):
        viewer = TABLE
    if found := entities_named(tx, viewer, name):
        return found
    word = name.rpartition(":")[2].partition("+")[0]
    known = all_names(tx)
    raise failure(
        f"there is no {name} in the game" if word in known else describe_unknown("name", word, known)
    )


def _without_patch(frame: Json) -> Json:
    return {name: value for name, value in frame.items() if name != "patch"}
