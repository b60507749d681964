"""Who acts when."""

from tiltyard_engine.kernel.queries import is_on_field, scope_of, turn_takers
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.budget import STEP_WORK
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.resources import NO_POOL
from tiltyard_engine.model.rows import replace
from tiltyard_engine.model.values import Number, normalize_number

_STREAM = "turn order"


def for_new_round(tx: Transaction) -> tuple[str, ...]:
    """The round's queue. With gauges it is only a forecast, of as many turns as there are actors."""
    order, actors = tx.mode.spec.turn_order, turn_takers(tx)
    if order.kind == "Simultaneous" or (order.kind == "Fixed" and order.tie_break == "Seat"):
        return tuple(actors)
    if order.recompute != "Encounter" or not tx.flow.ties:
        _score(tx, actors)
    return _in_acting_order(tx, actors)


def take_next(tx: Transaction, queue: tuple[str, ...]) -> tuple[str, ...]:
    """Put `queue` in the order in which its actors now act. The first one's turn is about to begin."""
    order = tx.mode.spec.turn_order
    # A change of revision can bring gauges that have no speeds yet.
    is_scored = bool(tx.flow.ties)
    if (is_scored and order.recompute == "Turn") or (not is_scored and order.kind == "Gauge"):
        _score(tx, turn_takers(tx))
        queue = _in_acting_order(tx, list(queue))
    if order.kind == "Gauge":
        queue = _in_acting_order(tx, list(queue))
        tx.flow = replace(tx.flow, gauges=_run_gauges(tx, tx.flow.gauges)[1])
    return queue


def by_commits(tx: Transaction, scores: dict[str, Number]) -> tuple[str, ...]:
    """Those with no score go last. The scores are not kept, since they would tell what was committed."""
    # Only a tie is rolled for, since a roll ends a preview.
    ties: dict[tuple[bool, Number], list[str]] = {}
    for actor in tx.flow.queue:
        if is_on_field(tx, actor):
            ties.setdefault((actor not in scores, -scores.get(actor, 0)), []).append(actor)
    return tuple([actor for rank in sorted(ties) for actor in _in_tie_order(tx, ties[rank])])


def join(tx: Transaction, actor: str, acts_this_round: bool = False) -> None:
    """For an actor that has come, or come back, in the middle of a battle."""
    if not (tx.in_battle and tx.rows[actor].actor.takes_turns and is_on_field(tx, actor)):
        return
    flow = tx.flow
    if flow.ties and actor not in flow.ties:
        tx.flow = replace(tx.flow, scores=flow.scores | _scores(tx, [actor]), ties=(*flow.ties, actor))
    if acts_this_round and flow.round:
        tx.flow = replace(tx.flow, queue=(*flow.queue, actor))


def add_to_gauge(tx: Transaction, actor: str, amount: Number) -> None:
    if tx.in_battle and tx.mode.spec.turn_order.kind == "Gauge" and actor in turn_takers(tx):
        gauges = tx.flow.gauges
        tx.flow = replace(tx.flow, gauges=gauges | {actor: normalize_number(gauges.get(actor, 0) + amount)})
        if tx.flow.ties:
            tx.flow = replace(tx.flow, queue=_in_acting_order(tx, list(tx.flow.queue)))


def _score(tx: Transaction, actors: list[str]) -> None:
    ties = tuple(_in_tie_order(tx, actors))
    tx.flow = replace(tx.flow, scores=_scores(tx, actors), ties=ties)


def _in_tie_order(tx: Transaction, actors: list[str]) -> list[str]:
    tie_break = tx.mode.spec.turn_order.tie_break
    if tie_break == "Random":
        return tx.sample(_STREAM, actors, len(actors))
    return actors[::-1] if tie_break == "ReverseSeat" else actors


def _scores(tx: Transaction, actors: list[str]) -> dict[str, Number]:
    order, formula = tx.mode.spec.turn_order, tx.mode.turn_score
    if order.kind in ("Fixed", "Simultaneous"):
        return {}
    if formula:
        return {actor: normalize_number(formula(tx, scope_of(actor))) for actor in actors}
    rolls = (
        tx.draw_below(_STREAM, [order.die] * len(actors))
        if order.kind == "Initiative"
        else [-1] * len(actors)
    )
    return {
        actor: normalize_number(
            tx.rows[actor].resources.get(order.resource_id or "", NO_POOL).current + roll + 1
        )
        for actor, roll in zip(actors, rolls, strict=True)
    }


def _in_acting_order(tx: Transaction, actors: list[str]) -> tuple[str, ...]:
    flow = tx.flow
    if tx.mode.spec.turn_order.kind != "Gauge":
        place = {actor: index for index, actor in enumerate(flow.ties)}
        return tuple(sorted(actors, key=lambda actor: (-flow.scores.get(actor, 0), place.get(actor, 0))))
    gauges, forecast = flow.gauges, []
    for _ in actors:
        actor, gauges = _run_gauges(tx, gauges)
        forecast.append(actor)
    return tuple(forecast)


def _run_gauges(tx: Transaction, gauges: dict[str, Number]) -> tuple[str, dict[str, Number]]:
    """Fill the gauges by whole ticks until one is full. Return whose it is, and the gauges after its turn."""
    flow, threshold = tx.flow, tx.mode.spec.turn_order.threshold
    tx.charge(STEP_WORK * len(flow.ties))
    # A change of revision can leave actors with no score.
    speeds = {a: flow.scores[a] for a in flow.ties if is_on_field(tx, a) and flow.scores.get(a, 0) > 0}
    if not speeds:
        raise ContentFault("time gauges with no actor whose speed is above 0")
    ticks = max(0, min(-((gauges.get(actor, 0) - threshold) // speed) for actor, speed in speeds.items()))
    filled = gauges | {
        actor: normalize_number(gauges.get(actor, 0) + ticks * speed) for actor, speed in speeds.items()
    }
    fullest = max(speeds, key=filled.__getitem__)
    return fullest, filled | {fullest: normalize_number(filled[fullest] - threshold)}
