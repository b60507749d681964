"""Who acts when."""

from tiltyard_engine.kernel.queries import living, scope_of
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.model.budget import STEP
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.resources import NO_POOL
from tiltyard_engine.model.state import FLOW
from tiltyard_engine.model.values import Number, stored

_STREAM = "turn order"


def for_new_round(game: Game) -> tuple[str, ...]:
    """Under gauges a round is as many turns as there are actors, and the queue is only a forecast."""
    order, actors = game.mode.spec.turn_order, living(game)
    if order.kind == "Fixed" and order.tie_break == "Seat":
        return tuple(actors)
    if order.recompute != "Encounter" or not game.rows[FLOW].ties:
        _score(game, actors)
    return _arranged(game, actors)


def take_next(game: Game, queue: tuple[str, ...]) -> tuple[str, ...]:
    """The living of `queue` in the order in which they now act. The first is about to."""
    order = game.mode.spec.turn_order
    # A change of revision can bring gauges that have no speeds yet.
    is_scored = bool(game.rows[FLOW].ties)
    if (is_scored and order.recompute == "Turn") or (not is_scored and order.kind == "Gauge"):
        _score(game, living(game))
        queue = _arranged(game, list(queue))
    if order.kind == "Gauge":
        queue = _arranged(game, list(queue))
        game.update(FLOW, gauges=_run_gauges(game, game.rows[FLOW].gauges)[1])
    return queue


def join(game: Game, actor: str, acts_this_round: bool) -> None:
    flow = game.rows[FLOW]
    if flow.ties:
        game.update(FLOW, scores=flow.scores | _scores(game, [actor]), ties=(*flow.ties, actor))
    if acts_this_round and flow.round:
        game.update(FLOW, queue=(*flow.queue, actor))


def _score(game: Game, actors: list[str]) -> None:
    tie_break = game.mode.spec.turn_order.tie_break
    ties = game.sample(_STREAM, actors, len(actors)) if tie_break == "Random" else actors
    game.update(
        FLOW, scores=_scores(game, actors), ties=tuple(ties[::-1] if tie_break == "ReverseSeat" else ties)
    )


def _scores(game: Game, actors: list[str]) -> dict[str, Number]:
    order, formula = game.mode.spec.turn_order, game.mode.turn_score
    if order.kind == "Fixed":
        return {}
    if formula:
        return {actor: stored(formula(game, scope_of(actor))) for actor in actors}
    rolls = (
        game.draw_below(_STREAM, [order.die] * len(actors))
        if order.kind == "Initiative"
        else [-1] * len(actors)
    )
    return {
        actor: stored(game.rows[actor].resources.get(order.resource_id, NO_POOL).current + roll + 1)
        for actor, roll in zip(actors, rolls, strict=True)
    }


def _arranged(game: Game, actors: list[str]) -> tuple[str, ...]:
    flow = game.rows[FLOW]
    if game.mode.spec.turn_order.kind != "Gauge":
        place = {actor: index for index, actor in enumerate(flow.ties)}
        return tuple(sorted(actors, key=lambda actor: (-flow.scores.get(actor, 0), place.get(actor, 0))))
    gauges, forecast = flow.gauges, []
    for _ in actors:
        actor, gauges = _run_gauges(game, gauges)
        forecast.append(actor)
    return tuple(forecast)


def _run_gauges(game: Game, gauges: dict[str, Number]) -> tuple[str, dict[str, Number]]:
    """Fill the gauges by whole ticks until one is full. Return whose it is, and the gauges after its turn."""
    flow, threshold = game.rows[FLOW], game.mode.spec.turn_order.threshold
    game.charge(STEP * len(flow.ties))
    # A change of revision can leave actors with no score.
    speeds = {a: flow.scores[a] for a in flow.ties if game.rows[a].actor.alive and flow.scores.get(a, 0) > 0}
    if not speeds:
        raise ContentFault("time gauges with no actor whose speed is above 0")
    ticks = max(0, min(-((gauges.get(actor, 0) - threshold) // speed) for actor, speed in speeds.items()))
    filled = gauges | {actor: stored(gauges.get(actor, 0) + ticks * speed) for actor, speed in speeds.items()}
    fullest = max(speeds, key=filled.__getitem__)
    return fullest, filled | {fullest: stored(filled[fullest] - threshold)}
