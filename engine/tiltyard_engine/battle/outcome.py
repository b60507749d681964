"""How an encounter ends."""

from collections.abc import Iterable

from tiltyard_engine.battle.resolution import put_unresolved_cards_away
from tiltyard_engine.kernel import use_limits
from tiltyard_engine.kernel.events import ONCE, emit
from tiltyard_engine.kernel.queries import is_campaign, relation
from tiltyard_engine.kernel.transaction import Game, routine
from tiltyard_engine.mechanics import choices
from tiltyard_engine.model.budget import SCAN, STEP
from tiltyard_engine.model.rules import ENCOUNTER_RULES
from tiltyard_engine.model.state import ACTORS, FLOW, RUN, TABLE, Outcome, Scope
from tiltyard_engine.visibility.projection import project_outcome

# The campaign registers this block.
SETTLEMENT = "$settlement"


def check(game: Game, reason: str = "defeat") -> None:
    """End the encounter if no two sides that still stand are enemies."""
    game.outcome_in_doubt = False
    actors = [game.rows[actor].actor for actor in game.members(ACTORS)]
    game.charge(STEP * len(actors) + 2 * SCAN * len(_sides(game)) ** 2)
    with_players = {actor.side for actor in actors if actor.seat}
    falls_with_players = game.mode.spec.side_falls_with == "Players"
    standing = {
        actor.side
        for actor in actors
        if actor.alive and (actor.seat or not falls_with_players or actor.side not in with_players)
    }
    if falls_with_players and with_players and with_players.isdisjoint(standing):
        finish(game, _outcome(game, standing, reason, with_players))
    elif any(relation(game, side, other) == "Enemy" for side in standing for other in standing):
        return
    elif with_players.isdisjoint(standing) or reason != "defeat" or not _victory_must_wait(game):
        finish(game, _outcome(game, standing, reason, with_players if len(_sides(game)) == 1 else ()))


def declare(game: Game, side: str, result: str) -> None:
    """Content's own verdict. It drops every effect that is still to come."""
    if game.in_battle:
        game.then(_DECLARE, {"side": side, "result": result})


def stall(game: Game, reason: str) -> None:
    winner = game.mode.spec.stall_winner
    finish(game, _outcome(game, [winner] if winner else [], reason))


def finish(game: Game, outcome: Outcome) -> None:
    choices.collect(game)
    put_unresolved_cards_away(game, game.agenda)
    game.agenda.clear()
    game.upcoming.clear()
    game.update(FLOW, outcome=outcome, window=(), next_phase="")
    _count_statistics(game, outcome)
    game.tell("combat.ended", project_outcome(outcome))
    emit(game, "encounter.ended", winners=list(outcome.winners))
    game.then(SETTLEMENT if is_campaign(game) else _END_RUN, {})


def end_run(game: Game, outcome: Outcome) -> None:
    game.update(RUN, outcome=outcome, stage="", lingering=())
    game.tell("run.ended", project_outcome(outcome))


def _declare(game: Game, scope: Scope) -> bool:
    side, result = scope["side"], scope["result"]
    enemies = [other for other in _sides(game) if relation(game, side, other) == "Enemy"]
    winners = {"Win": [side], "Lose": enemies, "Draw": []}[result]
    finish(game, _outcome(game, winners, "rule", [side] if result == "Lose" else ()))
    return True


def _sides(game: Game) -> set[str]:
    return {game.rows[actor].actor.side for actor in game.members(ACTORS)}


def _outcome(game: Game, victors: Iterable[str], reason: str, losers: Iterable[str] = ()) -> Outcome:
    """A victor's allies win with it. With no victor only `losers` lose."""
    victors, sides = set(victors), _sides(game)
    winners = victors | {
        s for s in sides.difference(losers) for v in victors if relation(game, s, v) == "Ally"
    }
    return Outcome(tuple(sorted(winners)), tuple(sorted(sides - winners if winners else losers)), reason)


def _victory_must_wait(game: Game) -> bool:
    rules = [
        (holder, trigger)
        for holder in game.members(f"{TABLE}/{ENCOUNTER_RULES}")
        for triggers in game.definition(holder).triggers.values()
        for trigger in triggers
    ]
    game.charge(STEP * len(rules))
    return any(
        trigger.spec.blocks_victory and not use_limits.times_used(game, holder, trigger.block, ONCE)
        for holder, trigger in rules
    )


def _count_statistics(game: Game, outcome: Outcome) -> None:
    if not game.mode.spec.party:
        return
    side, counts = game.mode.spec.party[0].side_id, game.rows[RUN].statistics
    actors = (game.rows[actor].actor for actor in game.members(ACTORS))
    gains = {
        "enemiesDefeated": sum(not a.alive and relation(game, side, a.side) == "Enemy" for a in actors),
        "battlesWon": side in outcome.winners,
    }
    game.update(RUN, statistics={name: counts.get(name, 0) + gain for name, gain in gains.items()})


STATISTICS = ("enemiesDefeated", "battlesWon")
_DECLARE = routine("$declare", _declare)
_END_RUN = routine("$run.ended", lambda game, scope: end_run(game, game.rows[FLOW].outcome))
