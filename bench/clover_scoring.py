"""CPU time to score five cards with five jokers in the clover pack, with frames.

Usage: python bench/clover_scoring.py
"""

from random import Random
from statistics import median, quantiles
from time import process_time

import msgspec

from tiltyard_content.loader import load_pack
from tiltyard_content.schema.effects import Effect
from tiltyard_content.shipped import shipped_packs
from tiltyard_engine import Rules, compile_pack, new_run, step
from tiltyard_engine.compiler.effects.control import macro_label
from tiltyard_engine.kernel.queries import scope_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.state import State
from tiltyard_engine.scenarios.staging import run_effects

SEAT = "player"
DEALS = 200
REPEATS = 5


def after(rules: Rules, state: State, *effects: dict[str, object]) -> State:
    return run_effects(rules, state, msgspec.convert(effects, list[Effect]))[1]


def deal(rules: Rules, number: int) -> State:
    """A round far from won, with five random jokers and a flush before three other cards."""
    state, _ = new_run(rules, "clover", f"bench-{number}")
    state, _ = step(rules, state, SEAT, "select_blind", {"which": "small"})
    suited = f"[card for card in whole_deck() if has_suit(card, '{Random(number).choice('SHCD')}')]"
    return after(
        rules,
        state,
        {"type": "MOVE", "target": "held()", "zone": "deck"},
        {
            "type": "MOVE",
            "target": suited,
            "pick": 5,
            "zone": "hand",
        },
        {"type": "DRAW", "amount": 3},
        {"type": "CREATE", "oneOf": "definitions('card', 'joker')", "count": 5, "zone": "jokers"},
        {"type": "MODIFY_RESOURCE", "targetResource": "goal", "amount": 10**12, "channel": None},
    )


def time_scoring(rules: Rules, dealt: State) -> float:
    """From recognising the hand to adding its score."""
    state = after(rules, dealt, {"type": "MOVE", "target": "held()[:5]", "zone": "play"})
    start = process_time()
    for _ in range(REPEATS):
        game = Transaction(rules, state, record=True)
        game.schedule(macro_label("score_hand"), scope_of(SEAT))
        game.run_tasks()
        game.close(state)
    return (process_time() - start) / REPEATS


def time_command(rules: Rules, state: State) -> float:
    """The whole `play`, which also checks the payload, discards, draws and sorts."""
    cards = [state[card].handle for card in state[f"{SEAT}/hand"].members[:5]]
    start = process_time()
    for _ in range(REPEATS):
        step(rules, state, SEAT, "play", {"cards": cards})
    return (process_time() - start) / REPEATS


def main() -> None:
    (folder,) = [folder for folder in shipped_packs() if folder.name == "clover"]
    rules = compile_pack(load_pack(folder).pack)
    states = [deal(rules, number) for number in range(DEALS)]
    for name, measure in [("scoring", time_scoring), ("whole play command", time_command)]:
        times = [1000 * measure(rules, state) for state in states]
        print(f"{name}: median {median(times):.2f} ms, 95th percentile {quantiles(times, n=20)[-1]:.2f} ms")


if __name__ == "__main__":
    main()
