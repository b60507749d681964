"""Drawing cards."""

from tiltyard_engine.kernel import attempts
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import moving, zones
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Attempt, replace
from tiltyard_engine.model.rules import AttemptHandler, before_key

_BEFORE_DRAW = before_key("card.drawn")
_FAILED = "draw.failed"


def can_be_interrupted(tx: Transaction) -> bool:
    return _BEFORE_DRAW in tx.listeners or moving.BEFORE_MOVE in tx.listeners


def draw(tx: Transaction, actor: str, count: int) -> list[Key]:
    """Return the cards that were drawn, unless the draw `can_be_interrupted`."""
    cards = tx.mode.spec.cards
    if can_be_interrupted(tx):
        _draw_one_by_one(tx, actor, count)
        return []
    drawn: list[Key] = []
    left = room = _room_in_hand(tx, actor, count)
    while left > 0 and (top := (zones.contents(tx, actor, cards.deck) or _refill(tx, actor))[:left]):
        drawn += moving.move_now(tx, top, actor, cards.hand, event="card.drawn")
        left -= len(top)
        tx.spend_steps(1)
    if len(drawn) < count:
        _fail(tx, actor, "empty", left)
        _fail(tx, actor, "full", count - room)
    return drawn


def _room_in_hand(tx: Transaction, actor: str, wanted: int) -> int:
    hand = tx.mode.spec.cards.hand
    if tx.mode.zones[hand].overflow_to:
        return wanted
    return zones.free_space(tx, zones.holder_of(tx, actor, hand), hand, wanted)


def _refill_source(tx: Transaction, actor: str) -> tuple[Key, ...]:
    source = tx.mode.zones[tx.mode.spec.cards.deck].refill_from
    return zones.contents(tx, actor, source) if source else ()


def _refill(tx: Transaction, actor: str) -> tuple[Key, ...]:
    deck = tx.mode.spec.cards.deck
    if moving.move_now(tx, _refill_source(tx, actor), actor, deck):
        zones.shuffle(tx, actor, deck)
    return zones.contents(tx, actor, deck)


def _hears_failure(tx: Transaction) -> bool:
    return _FAILED in tx.listeners and _FAILED not in tx.rules.own_events


def _fail(tx: Transaction, actor: str, reason: str, count: int) -> None:
    if count > 0 and _hears_failure(tx):
        tx.spend_steps(count)
        for _ in range(count):
            emit(tx, _FAILED, actor, reason=reason)


def _draw_one_by_one(tx: Transaction, actor: str, count: int) -> None:
    for left in range(count, 0, -1):
        if attempts.is_interrupted(tx):
            attempts.start(tx, _DRAW_REST, {"source": actor, "$count": left})
            return
        has_cards = zones.contents(tx, actor, tx.mode.spec.cards.deck) or _refill_source(tx, actor)
        if not (_hears_failure(tx) or (has_cards and _room_in_hand(tx, actor, 1))):
            return
        tx.spend_steps(1)
        attempts.start(tx, _REFILL, {"source": actor})
        attempts.start(tx, _DRAW, {"source": actor})


def _draw_rest(tx: Transaction, attempt: Attempt) -> None:
    _draw_one_by_one(tx, attempt.scope["source"], attempt.scope["$count"])


def _refill_if_empty(tx: Transaction, attempt: Attempt) -> None:
    actor, deck = attempt.scope["source"], tx.mode.spec.cards.deck
    is_needed = _room_in_hand(tx, actor, 1) and not zones.contents(tx, actor, deck)
    if is_needed and (cards := _refill_source(tx, actor)):
        moving.move(tx, cards, actor, deck)
        attempts.start(tx, _SHUFFLE, {"source": actor})


def _shuffle_deck(tx: Transaction, attempt: Attempt) -> None:
    zones.shuffle(tx, attempt.scope["source"], tx.mode.spec.cards.deck)


def _with_draw_event(tx: Transaction, attempt: Attempt) -> Attempt | None:
    actor = attempt.scope["source"]
    deck, has_room = zones.contents(tx, actor, tx.mode.spec.cards.deck), _room_in_hand(tx, actor, 1)
    if deck and has_room:
        return replace(attempt, event={"name": "card.drawn", "actor": actor, "entity": deck[0]})
    _fail(tx, actor, "empty" if has_room else "full", 1)
    return None


def _draw_top_card(tx: Transaction, attempt: Attempt) -> None:
    """A rule may have changed the deck meanwhile."""
    actor, cards = attempt.scope["source"], tx.mode.spec.cards
    if _with_draw_event(tx, attempt):
        moving.move(tx, zones.contents(tx, actor, cards.deck)[:1], actor, cards.hand, event="card.drawn")


_REFILL = attempts.engine_handler("$refill", AttemptHandler(_refill_if_empty))
_DRAW_REST = attempts.engine_handler("$draw.rest", AttemptHandler(_draw_rest))
_SHUFFLE = attempts.engine_handler("$shuffle", AttemptHandler(_shuffle_deck))
_DRAW = attempts.engine_handler("$draw", AttemptHandler(_draw_top_card, _with_draw_event, event="card.drawn"))
