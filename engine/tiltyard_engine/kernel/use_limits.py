"""How often a rule or an action has been used."""

from tiltyard_content.schema.entities import Limit
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.state import FLOW, RUN


def times_used(game: Game, entity: Key, key: str, limit: Limit) -> int:
    period, times = game.rows[entity].uses.get(key, (None, 0))
    return times if period == _period(game, limit) else 0


def use(game: Game, entity: Key, key: str, limit: Limit, times: int = 1) -> None:
    used = _period(game, limit), max(0, times_used(game, entity, key, limit) + times)
    game.has_grown |= key not in game.rows[entity].uses
    game.update(entity, uses={**game.rows[entity].uses, key: used})


def _period(game: Game, limit: Limit) -> str:
    if limit.per == "Run":
        return "run"
    encounter, flow = game.rows[RUN].encounters, game.rows.get(FLOW)
    if limit.per == "Encounter" or flow is None:
        return str(encounter)
    return f"{encounter}.{flow.round if limit.per == 'Round' else flow.activation}"
