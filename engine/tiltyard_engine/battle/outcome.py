"""How an encounter ends."""

from collections.abc import Iterable
from typing import Literal

from tiltyard_engine.battle import commits
from tiltyard_engine.battle.recruits import party_side
from tiltyard_engine.battle.resolution import put_unresolved_cards_away
from tiltyard_engine.kernel import use_limits
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import is_campaign, relation
from tiltyard_engine.kernel.transaction import Transaction, engine_block
from tiltyard_engine.mechanics import choices, defeats
from tiltyard_engine.mechanics.rule_guards import ONCE
from tiltyard_engine.model.budget import SCAN_WORK, STEP_WORK
from tiltyard_engine.model.rows import Outcome, Scope, replace
from tiltyard_engine.model.rules import ENCOUNTER_RULES
from tiltyard_engine.model.state import TABLE, zone_key
from tiltyard_protocol.frames import CombatOrRunEnded

# The campaign registers this block.
AFTER_BATTLE_BLOCK = "$settlement"


def end_if_decided(tx: Transaction, reason: str = "defeat") -> None:
    """End the encounter if no two sides that still stand are enemies."""
    tx.must_check_outcome = False
    # Units never keep a side standing.
    actors = [actor for key in tx.actors if not (actor := tx.rows[key].actor).commander]
    tx.charge(STEP_WORK * len(actors) + 2 * SCAN_WORK * len(_sides(tx)) ** 2)
    with_players = {actor.side for actor in actors if actor.seat}
    falls_with_players = tx.mode.spec.side_falls_with == "Players"
    standing = {
        actor.side
        for actor in actors
        if actor.alive and (actor.seat or not falls_with_players or actor.side not in with_players)
    }
    if falls_with_players and with_players and with_players.isdisjoint(standing):
        end_encounter(tx, _outcome(tx, standing, reason, with_players))
    elif any(relation(tx, side, other) == "Enemy" for side in standing for other in standing):
        return
    elif with_players.isdisjoint(standing) or reason != "defeat" or not _victory_must_wait(tx):
        end_encounter(tx, _outcome(tx, standing, reason, with_players if len(_sides(tx)) == 1 else ()))


def schedule_declared_outcome(tx: Transaction, side: str, result: str) -> None:
    """End the encounter with the result that an effect gives. The effects that are left are dropped."""
    if tx.in_battle:
        tx.schedule(_DECLARE, {"side": side, "result": result})


def stall(tx: Transaction, reason: str) -> None:
    winner = tx.mode.spec.stall_winner
    end_encounter(tx, _outcome(tx, [winner] if winner else [], reason))


def end_encounter(tx: Transaction, outcome: Outcome) -> None:
    choices.close_choices(tx)
    put_unresolved_cards_away(tx, tx.agenda, tx.interruptions)
    commits.clear(tx)
    defeats.spare_falling(tx)
    tx.interruptions.clear()
    tx.agenda.clear()
    tx.just_scheduled.clear()
    tx.flow = replace(tx.flow, outcome=outcome, window=(), next_phase="")
    _count_statistics(tx, outcome)
    tx.add_frame(_ended("combat.ended", outcome))
    emit(tx, "encounter.ended", winners=list(outcome.winners))
    tx.schedule(AFTER_BATTLE_BLOCK if is_campaign(tx) else _END_RUN, {})


def last_outcome(tx: Transaction) -> Outcome:
    assert tx.flow.outcome is not None
    return tx.flow.outcome


def end_run(tx: Transaction, outcome: Outcome) -> None:
    tx.run = replace(tx.run, outcome=outcome, stage="", lingering=(), awaiting_loadouts=())
    tx.add_frame(_ended("run.ended", outcome))


def _ended(type: Literal["combat.ended", "run.ended"], outcome: Outcome) -> CombatOrRunEnded:
    return {
        "type": type,
        "winners": list(outcome.winners),
        "losers": list(outcome.losers),
        "reason": outcome.reason,
    }


def _declare(tx: Transaction, scope: Scope) -> bool:
    side, result = scope["side"], scope["result"]
    enemies = [other for other in _sides(tx) if relation(tx, side, other) == "Enemy"]
    winners = {"Win": [side], "Lose": enemies, "Draw": []}[result]
    end_encounter(tx, _outcome(tx, winners, "rule", [side] if result == "Lose" else ()))
    return True


def _sides(tx: Transaction) -> set[str]:
    return {tx.rows[actor].actor.side for actor in tx.actors}


def _outcome(tx: Transaction, victors: Iterable[str], reason: str, losers: Iterable[str] = ()) -> Outcome:
    """A victor's allies win with it. With no victor only `losers` lose."""
    victors, sides = set(victors), _sides(tx)
    winners = victors | {s for s in sides.difference(losers) for v in victors if relation(tx, s, v) == "Ally"}
    return Outcome(tuple(sorted(winners)), tuple(sorted(sides - winners if winners else losers)), reason)


def _victory_must_wait(tx: Transaction) -> bool:
    rules = [
        (holder, trigger)
        for holder in tx.members(zone_key(TABLE, ENCOUNTER_RULES))
        for triggers in tx.definition(holder).triggers.values()
        for trigger in triggers
    ]
    tx.charge(STEP_WORK * len(rules))
    return any(
        trigger.spec.blocks_victory and not use_limits.times_used(tx, holder, trigger.block, ONCE)
        for holder, trigger in rules
    )


def _count_statistics(tx: Transaction, outcome: Outcome) -> None:
    if not tx.mode.spec.party:
        return
    side, counts = party_side(tx.mode.spec), tx.run.statistics
    actors = (actor for key in tx.actors if not (actor := tx.rows[key].actor).is_temporary)
    gains = {
        "enemiesDefeated": sum(not a.alive and relation(tx, side, a.side) == "Enemy" for a in actors),
        "battlesWon": side in outcome.winners,
    }
    tx.run = replace(tx.run, statistics={name: counts.get(name, 0) + gain for name, gain in gains.items()})


STATISTICS = ("enemiesDefeated", "battlesWon")
_DECLARE = engine_block("$declare", _declare)
_END_RUN = engine_block("$run.ended", lambda tx, scope: end_run(tx, last_outcome(tx)))
