"""Rewrites each place of a row that can hold a reference, for formats that spell references otherwise."""

from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.structs import replace

from tiltyard_engine.model.references import Key
from tiltyard_engine.model.state import Choice, Entity, PendingEffects, Run, Zone


class RowMapping(NamedTuple):
    # For a place that always holds an entity's key.
    key: Callable[[Any], Any]
    # For one that holds whatever the pack put there.
    value: Callable[[Any], Any]

    def rows(self, rows: dict[Key, Any]) -> dict[Key, Any]:
        return {self.key(key): self._row(row) for key, row in rows.items()}

    def _row(self, row: Any) -> Any:
        match row:
            case Zone():
                return Zone(self._keys(row.members))
            case Entity():
                pending = row.pending and replace(row.pending, scope=self._values(row.pending.scope))
                bearer = row.bearer and self.key(row.bearer)
                return replace(row, attributes=self._values(row.attributes), pending=pending, bearer=bearer)
            case Run():
                return replace(row, heroes={hero: self._row(before) for hero, before in row.heroes.items()})
            case PendingEffects():
                agenda = tuple([(block, index, self._values(scope)) for block, index, scope in row.agenda])
                choices = {chooser: self._choice(choice) for chooser, choice in row.choices.items()}
                return PendingEffects(
                    agenda, choices, self._keys(row.destroyed), self._keys(row.ageing), row.outcome_in_doubt
                )
        return row

    def _choice(self, choice: Choice) -> Choice:
        answer = choice.answer and tuple(map(self.value, choice.answer))
        return replace(choice, options=tuple(map(self.value, choice.options)), answer=answer)

    def _keys(self, keys: tuple[Key, ...]) -> tuple[Key, ...]:
        return tuple(map(self.key, keys))

    def _values(self, named: dict[str, Any]) -> dict[str, Any]:
        return {name: self.value(value) for name, value in named.items()}
