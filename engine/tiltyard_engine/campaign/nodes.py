"""A run over a map: entering nodes, their battles and offers, and moving on."""

from typing import Final

from tiltyard_content.schema.campaigns import NodeChoice
from tiltyard_engine.battle import encounters, outcome
from tiltyard_engine.battle.legal_actions import to_legal_actions
from tiltyard_engine.battle.listing import list_actions, list_moves
from tiltyard_engine.battle.moves import Move
from tiltyard_engine.battle.recruits import party_side
from tiltyard_engine.campaign import offers
from tiltyard_engine.campaign.cleanup import clear_battle
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import heroes, scope_of
from tiltyard_engine.kernel.transaction import Transaction, engine_block
from tiltyard_engine.mechanics import actors, costs, loadouts, pools, zones
from tiltyard_engine.model.errors import illegal
from tiltyard_engine.model.rows import Outcome, Scope, replace
from tiltyard_engine.model.rules import MapNode, definition_key
from tiltyard_protocol.commands import ENTER_NODE, LEAVE_NODE, START_ENCOUNTER, TAKE_OFFER
from tiltyard_protocol.prompts import LegalAction

ON_MAP: Final = "map"
IN_BATTLE: Final = "battle"
AT_NODE: Final = "offers"


def choice_definition_id(map_id: str | None, node_id: str, choice: NodeChoice) -> str:
    return f"{map_id}/{node_id}/{choice.choice_id}"


def start_campaign(tx: Transaction) -> None:
    for hero in actors.in_order_of_arrival(encounters.party_of(tx)):
        actor = actors.add_actor(tx, hero, is_hero=True)
        deck = zones.new_cards(tx, loadouts.deck_of(tx, actor), lasts_the_run=True)
        if deck:
            zones.create(tx, deck, actor, tx.mode.spec.cards.library)
    tx.run = replace(tx.run, stage=ON_MAP)


def listed_actions(tx: Transaction, hero: str) -> list[LegalAction]:
    if tx.run.stage == ON_MAP:
        return [
            {"type": _entry_command(tx, node), "payload": {"actorId": hero, "nodeId": node}}
            for node in _next_nodes(tx)
        ]
    listed = to_legal_actions(tx, list_actions(tx, hero, [TAKE_OFFER]))
    must_take = listed and _must_answer(tx)
    return listed if must_take else [*listed, {"type": LEAVE_NODE, "payload": {"actorId": hero}}]


def enter(tx: Transaction, type: str, node_id: str | None) -> None:
    """`node_id` may be None when only one node ahead is entered by this type of command."""
    reachable = [node for node in _next_nodes(tx) if _entry_command(tx, node) == type]
    if tx.run.stage != ON_MAP or not reachable:
        raise illegal(f"{type} is not possible now")
    if node_id is None and len(reachable) == 1:
        node_id = reachable[0]
    if node_id not in reachable:
        raise illegal(f"nodeId must be one of {reachable}")
    tx.run = replace(tx.run, path=(*tx.run.path, node_id), stage=AT_NODE, choice="")
    node = _current(tx)
    tx.add_frame({"type": "node.entered", "nodeId": node_id, "kind": node.spec.kind})
    emit(tx, "node.entered", nodeId=node_id, nodeKind=node.spec.kind)
    for hero in heroes(tx):
        tx.schedule(node.block, scope_of(hero))
    tx.schedule(_ARRIVE, {})


def take_offer(tx: Transaction, move: Move) -> None:
    scope, node = dict(move.scope), _current(tx)
    hero, offer = scope["source"], scope["self"]
    definition = tx.definition(offer)
    row = tx.rows[offer]
    tx.add_frame(
        {"type": "offer.taken", "actorId": hero, "definitionId": definition.id}, {"entityId": row}, row
    )
    costs.pay(tx, move.price, scope)
    offers.consume(tx, hero, offer)
    takers = [hero]
    if definition.kind == "choice" and node.spec.kind != "Shop":
        # A story is the whole party's; each hero prepares alone.
        takers = heroes(tx) if node.spec.kind == "Story" else takers
        for taker in takers:
            offers.withdraw(tx, [o for o in offers.offers_of(tx, taker) if tx.definition(o).kind == "choice"])
    for taker in takers:
        tx.schedule(move.action.block, {**scope, "source": taker, "target": taker})
    if definition.kind == "choice":
        if node.spec.kind == "Story":
            tx.run = replace(tx.run, choice=definition.choice.choice_id)
        tx.schedule(_FOLLOW_CHOICE, {"choice": definition.key, "takers": takers})
    tx.schedule(_PROGRESS, {})


def leave(tx: Transaction, hero: str) -> None:
    if tx.run.stage != AT_NODE or (_must_answer(tx) and list_moves(tx, hero, [TAKE_OFFER])):
        raise illegal(f"{LEAVE_NODE} is not possible now")
    offers.withdraw(tx, offers.offers_of(tx, hero))
    tx.add_frame({"type": "node.left", "actorId": hero})
    schedule_progress(tx)


def schedule_progress(tx: Transaction) -> None:
    tx.schedule(_PROGRESS, {})


def _current(tx: Transaction) -> MapNode:
    return tx.mode.nodes[tx.run.path[-1]]


def _next_nodes(tx: Transaction) -> tuple[str, ...]:
    return _current(tx).spec.next if tx.run.path else tx.mode.start


def _entry_command(tx: Transaction, node_id: str) -> str:
    return START_ENCOUNTER if "" in tx.mode.nodes[node_id].battles else ENTER_NODE


def _must_answer(tx: Transaction) -> bool:
    """A story must be answered, if it can be."""
    spec = _current(tx).spec
    return spec.kind == "Story" and bool(spec.choices) and not tx.run.choice


def _arrive(tx: Transaction, scope: Scope) -> None:
    if not _start_battle(tx, ""):
        _make_node_offers(tx)
    schedule_progress(tx)


def _start_battle(tx: Transaction, choice: str) -> bool:
    battle = _current(tx).battles.get(choice)
    if battle and heroes(tx):
        encounter = tx.rules.battles[battle]
        tx.run = replace(tx.run, stage=IN_BATTLE, lingering=())
        encounters.begin(tx, encounter, encounters.participants_of(tx, encounter))
    return battle is not None


def _make_node_offers(tx: Transaction) -> None:
    """Offer the node's rewards and choices. A story's rewards come only after its answer."""
    spec, map_id = _current(tx).spec, tx.mode.spec.map_id
    pools = () if spec.kind == "Story" and spec.choices else spec.reward_pools
    for hero in heroes(tx):
        choices = [
            zones.new_entity(tx, definition_key("choice", choice_definition_id(map_id, spec.node_id, c)))
            for c in spec.choices
        ]
        offers.make_offers(tx, hero, offers.draw_rewards(tx, hero, pools, spec.kind == "Shop") + choices)


def _follow_choice(tx: Transaction, scope: Scope) -> None:
    choice = tx.rules.definitions[scope["choice"]].choice
    if not _start_battle(tx, choice.choice_id):
        _reward_choice(tx, choice, scope["takers"])


def _reward_choice(tx: Transaction, choice: NodeChoice, takers: list[str]) -> None:
    spec = _current(tx).spec
    pools = choice.outcome.reward_pools + (spec.reward_pools if spec.kind == "Story" else ())
    for hero in heroes(tx):
        if hero in takers:
            offers.make_offers(tx, hero, offers.draw_rewards(tx, hero, pools, for_sale=False))


def _settle_battle(tx: Transaction, scope: Scope) -> None:
    """Runs in the command that ended the battle, so it happens exactly once."""
    result = outcome.last_outcome(tx)
    if party_side(tx.mode.spec) not in result.winners or not heroes(tx):
        outcome.end_run(tx, result)
        return
    clear_battle(tx)
    tx.run = replace(tx.run, stage=AT_NODE)
    tx.add_frame({"type": "combat.settled"})
    taken = [choice for choice in _current(tx).spec.choices if choice.choice_id == tx.run.choice]
    if taken:
        _reward_choice(tx, taken[0], heroes(tx))
    else:
        _make_node_offers(tx)
    schedule_progress(tx)


def _complete_node_if_done(tx: Transaction, scope: Scope) -> None:
    """Complete the node, and perhaps the run, once no hero has an offer left."""
    run, party = tx.run, (party_side(tx.mode.spec),)
    if tx.in_battle or run.outcome:
        return
    for hero in tx.actors:
        if tx.rows[hero].actor.alive:
            offers.show_prices(tx, hero)
        else:
            offers.withdraw(tx, offers.offers_of(tx, hero))
    lingering = tuple([hero for hero in heroes(tx) if offers.offers_of(tx, hero)])
    if not heroes(tx):
        outcome.end_run(tx, Outcome((), party, "defeat"))
    elif run.stage != AT_NODE or lingering:
        tx.run = replace(tx.run, lingering=lingering)
    elif not _next_nodes(tx):
        outcome.end_run(tx, Outcome(party, (), "map_completed"))
    else:
        tx.run = replace(tx.run, lingering=(), stage=ON_MAP)
        for hero in heroes(tx):
            pools.regenerate(tx, hero, "OUT_OF_COMBAT")
        tx.add_frame({"type": "node.completed", "nodeId": run.path[-1]})
        schedule_progress(tx)


_ARRIVE = engine_block("$arrive", _arrive)
_FOLLOW_CHOICE = engine_block("$follow_choice", _follow_choice)
_PROGRESS = engine_block("$move_on", _complete_node_if_done)
engine_block(outcome.AFTER_BATTLE_BLOCK, _settle_battle)
