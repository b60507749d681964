"""A run over a map: entering nodes, their battles and offers, and moving on."""

from typing import Any

from tiltyard_content.schema.campaigns import NodeChoice
from tiltyard_engine.battle import encounters, outcome
from tiltyard_engine.battle.moves import Move, list_actions, listing
from tiltyard_engine.campaign import offers
from tiltyard_engine.campaign.cleanup import clear_battle
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import heroes, scope_of
from tiltyard_engine.kernel.transaction import Game, routine
from tiltyard_engine.mechanics import actors, costs, pools, zones
from tiltyard_engine.model.errors import illegal
from tiltyard_engine.model.rules import TAKE_OFFER, Node, definition_key
from tiltyard_engine.model.state import ACTORS, FLOW, RUN, Outcome, Scope

START_ENCOUNTER = "START_ENCOUNTER"
ENTER_NODE = "ENTER_NODE"
LEAVE_NODE = "LEAVE_NODE"

ON_MAP = "map"
IN_BATTLE = "battle"
AT_NODE = "offers"


def choice_id(map_id: str | None, node_id: str, choice: NodeChoice) -> str:
    return f"{map_id}/{node_id}/{choice.choice_id}"


def set_out(game: Game) -> None:
    for hero in encounters.party_of(game):
        actor = actors.seat(game, hero, is_hero=True)
        deck = zones.blank_cards(game, game.definition(actor).spec.deck, lasts_the_run=True)
        if deck:
            zones.create(game, deck, actor, game.mode.spec.cards.library)
    game.update(RUN, stage=ON_MAP)


def listed_actions(game: Game, hero: str) -> list[dict[str, Any]]:
    if game.rows[RUN].stage == ON_MAP:
        return [
            {"type": _way_in(game, node), "payload": {"actorId": hero, "nodeId": node}}
            for node in _ahead(game)
        ]
    listed = [listing(game, move) for move in _offer_moves(game, hero)]
    must_take = listed and _must_answer(game)
    return listed if must_take else [*listed, {"type": LEAVE_NODE, "payload": {"actorId": hero}}]


def enter(game: Game, type: str, node_id: str | None) -> None:
    """`node_id` may be None when only one node ahead is entered by this type of command."""
    reachable = [node for node in _ahead(game) if _way_in(game, node) == type]
    if game.rows[RUN].stage != ON_MAP or not reachable:
        raise illegal(f"{type} is not possible now")
    if node_id is None and len(reachable) == 1:
        node_id = reachable[0]
    if node_id not in reachable:
        raise illegal(f"nodeId must be one of {reachable}")
    game.update(RUN, path=(*game.rows[RUN].path, node_id), stage=AT_NODE, choice="")
    node = _current(game)
    game.tell("node.entered", {"nodeId": node_id, "kind": node.spec.kind})
    emit(game, "node.entered", nodeId=node_id, nodeKind=node.spec.kind)
    for hero in heroes(game):
        game.then(node.block, scope_of(hero))
    game.then(_ARRIVE, {})


def take(game: Game, move: Move) -> None:
    scope, node = dict(move.scope), _current(game)
    hero, offer = scope["source"], scope["self"]
    definition = game.definition(offer)
    game.tell("offer.taken", {"actorId": hero, "definitionId": definition.id}, {"entityId": game.rows[offer]})
    costs.pay(game, move.price, scope)
    offers.use_up(game, hero, offer)
    takers = [hero]
    if definition.kind == "choice" and node.spec.kind != "Shop":
        # A story is the whole party's; each hero prepares alone.
        takers = heroes(game) if node.spec.kind == "Story" else takers
        for taker in takers:
            offers.withdraw(
                game, [o for o in offers.held(game, taker) if game.definition(o).kind == "choice"]
            )
    for taker in takers:
        game.then(move.action.block, {**scope, "source": taker, "target": taker})
    if definition.kind == "choice":
        if node.spec.kind == "Story":
            game.update(RUN, choice=definition.spec.choice_id)
        game.then(_FOLLOW_CHOICE, {"choice": definition.key, "takers": takers})
    game.then(_MOVE_ON, {})


def leave(game: Game, hero: str) -> None:
    if game.rows[RUN].stage != AT_NODE or (_must_answer(game) and _offer_moves(game, hero)):
        raise illegal(f"{LEAVE_NODE} is not possible now")
    offers.withdraw(game, offers.held(game, hero))
    game.tell("node.left", {"actorId": hero})
    carry_on(game)


def carry_on(game: Game) -> None:
    game.then(_MOVE_ON, {})


def _current(game: Game) -> Node:
    return game.mode.nodes[game.rows[RUN].path[-1]]


def _ahead(game: Game) -> tuple[str, ...]:
    return _current(game).spec.next if game.rows[RUN].path else game.mode.start


def _way_in(game: Game, node_id: str) -> str:
    return START_ENCOUNTER if "" in game.mode.nodes[node_id].battles else ENTER_NODE


def _offer_moves(game: Game, hero: str) -> list[Move]:
    return [move for listed in list_actions(game, hero, [TAKE_OFFER]) for move in listed.moves]


def _must_answer(game: Game) -> bool:
    """A story must be answered, if it can be."""
    spec = _current(game).spec
    return spec.kind == "Story" and bool(spec.choices) and not game.rows[RUN].choice


def _arrive(game: Game, scope: Scope) -> None:
    if not _fight(game, ""):
        _hold_out_node(game)
    carry_on(game)


def _fight(game: Game, choice: str) -> bool:
    battle = _current(game).battles.get(choice)
    if battle and heroes(game):
        encounter = game.rules.battles[battle]
        game.update(RUN, stage=IN_BATTLE, lingering=())
        encounters.begin(game, encounter, encounters.cast_of(game, encounter))
    return battle is not None


def _hold_out_node(game: Game) -> None:
    """A story keeps its rewards until it is answered."""
    spec, map_id = _current(game).spec, game.mode.spec.map_id
    pools = () if spec.kind == "Story" and spec.choices else spec.reward_pools
    for hero in heroes(game):
        choices = [
            zones.blank(game, definition_key("choice", choice_id(map_id, spec.node_id, c)))
            for c in spec.choices
        ]
        offers.hold_out(game, hero, offers.drawn_from(game, hero, pools, spec.kind == "Shop") + choices)


def _follow_choice(game: Game, scope: Scope) -> None:
    choice: NodeChoice = game.rules.definitions[scope["choice"]].spec
    if not _fight(game, choice.choice_id):
        _reward_choice(game, choice, scope["takers"])


def _reward_choice(game: Game, choice: NodeChoice, takers: list[str]) -> None:
    spec = _current(game).spec
    pools = choice.outcome.reward_pools + (spec.reward_pools if spec.kind == "Story" else ())
    for hero in heroes(game):
        if hero in takers:
            offers.hold_out(game, hero, offers.drawn_from(game, hero, pools, for_sale=False))


def _settle(game: Game, scope: Scope) -> None:
    """Runs in the command that ended the battle, so it happens exactly once."""
    result = game.rows[FLOW].outcome
    if game.mode.spec.party[0].side_id not in result.winners or not heroes(game):
        outcome.end_run(game, result)
        return
    clear_battle(game)
    game.update(RUN, stage=AT_NODE)
    game.tell("combat.settled", {})
    taken = [choice for choice in _current(game).spec.choices if choice.choice_id == game.rows[RUN].choice]
    if taken:
        _reward_choice(game, taken[0], heroes(game))
    else:
        _hold_out_node(game)
    carry_on(game)


def _move_on(game: Game, scope: Scope) -> None:
    """The party stays at a node while any hero has an offer."""
    run, party = game.rows[RUN], (game.mode.spec.party[0].side_id,)
    if game.in_battle or run.outcome:
        return
    for hero in game.members(ACTORS):
        if game.rows[hero].actor.alive:
            offers.show_prices(game, hero)
        else:
            offers.withdraw(game, offers.held(game, hero))
    lingering = tuple([hero for hero in heroes(game) if offers.held(game, hero)])
    if not heroes(game):
        outcome.end_run(game, Outcome((), party, "defeat"))
    elif run.stage != AT_NODE or lingering:
        game.update(RUN, lingering=lingering)
    elif not _ahead(game):
        outcome.end_run(game, Outcome(party, (), "map_completed"))
    else:
        game.update(RUN, lingering=(), stage=ON_MAP)
        for hero in heroes(game):
            pools.regenerate(game, hero, "OUT_OF_COMBAT")
        game.tell("node.completed", {"nodeId": run.path[-1]})
        carry_on(game)


_ARRIVE = routine("$arrive", _arrive)
_FOLLOW_CHOICE = routine("$follow_choice", _follow_choice)
_MOVE_ON = routine("$move_on", _move_on)
routine(outcome.SETTLEMENT, _settle)
