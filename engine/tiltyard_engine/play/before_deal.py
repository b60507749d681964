"""A mode with loadouts deals nothing until every seat has brought one.

Meanwhile the seats are bare actors, so that each has a view and a token.
"""

from collections.abc import Sequence

from tiltyard_content.schema.loadouts import Loadout
from tiltyard_content.schema.modes import Participant
from tiltyard_engine.battle import encounters
from tiltyard_engine.campaign import nodes
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import is_campaign
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import actors, loadouts
from tiltyard_engine.model.errors import illegal
from tiltyard_engine.model.rows import Flow, Zone, replace
from tiltyard_engine.model.rules import Encounter
from tiltyard_engine.model.state import ACTORS, NEW_ROUND, loadout_key
from tiltyard_engine.play.payloads import SetLoadout


def begin_campaign(tx: Transaction) -> None:
    if not _await_loadouts(tx, encounters.party_of(tx)):
        nodes.start_campaign(tx)
        emit(tx, "run.started")


def begin_encounter(tx: Transaction, encounter: Encounter) -> None:
    if _await_loadouts(tx, [*encounters.party_of(tx), *encounter.spec.participants]):
        # The combat counts as begun, so that it has its id.
        tx.flow = Flow(encounter.spec.encounter_id, next_phase=NEW_ROUND)
        tx.run = replace(tx.run, encounters=1)
    else:
        encounters.begin(tx, encounter, encounters.participants_of(tx, encounter))


def set_loadout(tx: Transaction, sender: str, type: str, payload: SetLoadout) -> None:
    seat = payload.seat_id
    if seat not in tx.run.awaiting_loadouts:
        raise illegal("the game is not waiting for that seat's loadout")
    loadout, faults = loadouts.resolve(tx, seat, payload.loadout or Loadout())
    if faults:
        raise illegal(describe_faults(faults))
    tx.put(loadout_key(seat), loadout)
    tx.run = replace(tx.run, awaiting_loadouts=tuple([s for s in tx.run.awaiting_loadouts if s != seat]))
    tx.add_frame({"type": "seat.ready", "actorId": seat})
    if not tx.run.awaiting_loadouts:
        _deal(tx)


def describe_faults(faults: Sequence[str]) -> str:
    return f"the loadout is not legal: {'; '.join(faults)}"


def _await_loadouts(tx: Transaction, participants: Sequence[Participant]) -> bool:
    players = [one for one in participants if one.controller_binding.kind == "Player"]
    if not tx.mode.loadout or all(loadout_key(one.instance_id) in tx.rows for one in players):
        return False
    tx.run = replace(
        tx.run, awaiting_loadouts=tuple([actors.add_bare_actor(tx, one, is_hero=False) for one in players])
    )
    return True


def _deal(tx: Transaction) -> None:
    for seat in tx.actors:
        tx.remove(seat)
    tx.put(ACTORS, Zone(()))
    if is_campaign(tx):
        begin_campaign(tx)
    else:
        tx.run = replace(tx.run, encounters=0)
        begin_encounter(tx, tx.rules.battles[tx.flow.encounter])
