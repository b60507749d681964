"""The pack against the benchmark's game, written out here with no engine."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random

import pytest

from tests.engine.random_play import Opening
from tiltyard_engine import Views, awaited_seats, legal_actions, run_status, step
from tiltyard_engine.model.state import OWNER, SPECTATOR

BENCH = Opening("bench-duel", "bench-duel", "bench-duel")
OTHER = {"p1": "p2", "p2": "p1"}


@dataclass
class Fighter:
    health: int = 48
    energy: int = 3
    block: int = 0
    hand: list = field(default_factory=list)
    deck: Counter = field(default_factory=Counter)
    discard: Counter = field(default_factory=lambda: Counter(strike=10, defend=10))

    def draw(self, cards):
        """Takes the engine's shuffle on trust, but only cards that the deck can hold."""
        assert len(cards) == 5
        for card in cards:
            if not self.deck.total():
                self.deck, self.discard = self.discard, Counter()
            assert self.deck[card] > 0
            self.deck[card] -= 1
            self.hand.append(card)

    def play(self, index, foe):
        card = self.hand.pop(index)
        self.discard[card] += 1
        self.energy -= 1
        if card == "defend":
            self.block += 5
        else:
            absorbed = min(foe.block, 6)
            foe.block -= absorbed
            foe.health = max(0, foe.health - (6 - absorbed))

    def end_turn(self, drawn, foe):
        self.discard.update(self.hand)
        self.hand = []
        self.draw(drawn)
        foe.energy, foe.block = 3, 0


def started(seed):
    return step(BENCH.rules, BENCH.begin(seed), OWNER, "START_ENCOUNTER", {})[0]


def hand(state, seat):
    view = Views(BENCH.rules, state).view(seat)
    return {id: view["entities"][id]["definitionId"] for id in view["zones"][f"{seat}/hand"]["ids"]}


def expect_table(state, fighters):
    view = Views(BENCH.rules, state).view(SPECTATOR)
    for seat, fighter in fighters.items():
        pools = {name: pool["current"] for name, pool in view["entities"][seat]["resources"].items()}
        assert pools == {"health": fighter.health, "energy": fighter.energy, "block": fighter.block}
        assert [view["zones"][f"{seat}/{zone}"] for zone in ("hand", "deck", "discard")] == [
            {"count": count} for count in (len(fighter.hand), fighter.deck.total(), fighter.discard.total())
        ]
        assert list(hand(state, seat).values()) == fighter.hand


@pytest.mark.parametrize("seed", range(6))
def test_pack_plays_the_benchmarks_game(seed):
    state, dice, active = started(seed), Random(seed), "p1"
    fighters = {seat: Fighter() for seat in OTHER}
    for seat, fighter in fighters.items():
        fighter.draw(list(hand(state, seat).values()))
    while all(fighter.health for fighter in fighters.values()):
        me, foe = fighters[active], fighters[OTHER[active]]
        assert awaited_seats(state) == (active,)
        *plays, end = legal_actions(BENCH.rules, state, active)
        assert [p["payload"]["cardInstanceId"] for p in plays] == (
            list(hand(state, active)) if me.energy else []
        )
        action = dice.choice([*plays, end])
        state, _ = step(BENCH.rules, state, active, action["type"], action["payload"])
        if action is end:
            me.end_turn(list(hand(state, active).values()), foe)
            active = OTHER[active]
        else:
            me.play(plays.index(action), foe)
        expect_table(state, fighters)
    assert run_status(state).outcome["winners"] == [active]


def test_it_has_no_stack_and_no_clock():
    mode = BENCH.rules.modes["bench-duel"].spec
    assert (mode.priority, mode.clock) == (None, None)
