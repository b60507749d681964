"""Rewrites each place of a row that can hold a reference, for formats that spell references otherwise."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from tiltyard_engine.model.frames import Changes
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import (
    Attempt,
    Choice,
    Commits,
    Entity,
    Interruption,
    PendingAction,
    PendingEffects,
    Row,
    Run,
    Scope,
    Zone,
    replace,
)
from tiltyard_engine.model.state import State

T = TypeVar("T")


class RowMapping(NamedTuple):
    # For a place that always holds an entity's key.
    key: Callable[[Any], Key]
    # For one that holds whatever the pack put there.
    value: Callable[[Any], object]

    def state(self, state: State) -> State:
        return State({self.key(key): self._row(row) for key, row in state.items()})

    def changes(self, changes: Changes) -> Changes:
        return {self.key(key): row and self._row(row) for key, row in changes.items()}

    def _row(self, row: Row) -> Row:
        match row:
            case Zone():
                return Zone(self._keys(row.members))
            case Entity():
                return self._entity(row)
            case Run():
                return replace(
                    row, heroes={hero: self._entity(before) for hero, before in row.heroes.items()}
                )
            case PendingEffects():
                return replace(
                    row,
                    agenda=tuple([(block, index, self._values(scope)) for block, index, scope in row.agenda]),
                    choices={chooser: self._choice(choice) for chooser, choice in row.choices.items()},
                    destroyed=self._keys(row.destroyed),
                    ageing=self._keys(row.ageing),
                    interruptions=tuple(map(self._interruption, row.interruptions)),
                )
            case Commits():
                return replace(row, by_actor={one: self._action(its) for one, its in row.by_actor.items()})
        return row

    def _entity(self, row: Entity) -> Entity:
        pending = row.pending and self._action(row.pending)
        bearer = row.bearer and self.key(row.bearer)
        return replace(row, attributes=self._values(row.attributes), pending=pending, bearer=bearer)

    def _action(self, action: PendingAction) -> PendingAction:
        return replace(action, scope=self._values(action.scope))

    def _interruption(self, one: Interruption) -> Interruption:
        return replace(
            one,
            attempt=self._attempt(one.attempt),
            acted=self._keyed(one.acted),
            passed=self._keyed(one.passed),
            queue=tuple(map(self._attempt, one.queue)),
        )

    def _attempt(self, one: Attempt) -> Attempt:
        scope, event = self._values(one.scope), self._values(one.event)
        return replace(one, scope=scope, event=event, settlements=self._keyed(one.settlements))

    def _keyed(self, pairs: tuple[tuple[Key, T], ...]) -> tuple[tuple[Key, T], ...]:
        return tuple([(self.key(key), other) for key, other in pairs])

    def _choice(self, choice: Choice) -> Choice:
        answer = choice.answer and tuple(map(self.value, choice.answer))
        return replace(choice, options=tuple(map(self.value, choice.options)), answer=answer)

    def _keys(self, keys: tuple[Key, ...]) -> tuple[Key, ...]:
        return tuple(map(self.key, keys))

    def _values(self, named: Scope) -> Scope:
        return {name: self.value(value) for name, value in named.items()}
