"""Notes which cards, abilities, actions and rules have come up in games."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from tiltyard_content.schema import Pack
from tiltyard_engine import compile_pack
from tiltyard_engine.model.observer import Compiled, Observer
from tiltyard_engine.model.rows import Entity, Scope
from tiltyard_engine.model.state import State

_KINDS_IN_A_GAME = ("card", "ability", "relic", "status", "actor")


class Coverage(Observer):
    """Play on its `rules`. All upgrade levels of a card count as the card."""

    def __init__(self, pack: Pack) -> None:
        self._present: set[str] = set()
        self._taken: set[str] = set()
        # What the first step of each block has returned. For a rule that is why it was skipped, or "".
        self._results: dict[str, Counter[object]] = defaultdict(Counter)
        self.rules = compile_pack(pack, observer=self)

    def wrap_step(self, block: str, index: int, step: Compiled) -> Compiled:
        if index:
            return step
        results = self._results[_without_upgrade(block)]

        def counted(tx: Any, scope: Scope) -> Any:
            # An entity may come and go within one command.
            if row := tx.rows.get(scope["self"]):
                self._present.add(row.definition)
            result = "it faulted"
            try:
                return (result := step(tx, scope))
            finally:
                results[result] += 1

        return counted

    def action_taken(self, tx: Any, action_key: str, scope: Scope, cost_option: str) -> None:
        self._taken.add(_without_upgrade(action_key))

    def note_state(self, state: State) -> None:
        self._present.update([row.definition for row in state.values() if type(row) is Entity])

    def gaps(self) -> dict[str, list[str]]:
        """What never came up, under a heading for each way. A definition is listed without its rules."""
        present = set(map(_without_upgrade, self._present))
        absent = {
            key
            for key, definition in self.rules.definitions.items()
            if definition.kind in _KINDS_IN_A_GAME and not definition.upgrade and key not in present
        }
        gaps = {"Never in a game": absent, "Never played or used": set(self._unused()) - absent}
        for block, holders in self._holders_by_rule().items():
            results = self._results[block]
            if not results[""] and not holders <= absent:
                reason = results.most_common(1)[0][0] if results else "it never heard its event"
                gaps.setdefault(f"Never fired, since {reason}", set()).add(block)
        return {heading: sorted(found) for heading, found in gaps.items() if found}

    def _unused(self) -> Iterator[str]:
        """`PERFORM` runs an action's effects without taking it. A card with no effects has nothing to try."""
        for key, action in self.rules.actions.items():
            kind, name = key.partition(":")[0], _without_upgrade(key)
            has_effects = kind in ("card", "ability", "action") and len(self.rules.blocks[action.block]) > 1
            if has_effects and name not in self._taken and not self._results[_without_upgrade(action.block)]:
                yield name

    def _holders_by_rule(self) -> dict[str, set[str]]:
        holders: dict[str, set[str]] = {}
        for key, definition in self.rules.definitions.items():
            for triggers in definition.triggers.values():
                for trigger in triggers:
                    holders.setdefault(_without_upgrade(trigger.block), set()).add(_without_upgrade(key))
        return holders


def _without_upgrade(label: str) -> str:
    return re.sub(r"\+\d+", "", label, count=1)
