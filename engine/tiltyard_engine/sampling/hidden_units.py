"""Guesses the units, abilities and relics that a viewer has not seen, and what others have committed."""

from contextlib import suppress

from tiltyard_content.schema.modes import Participant
from tiltyard_engine.battle import commits
from tiltyard_engine.battle.listing import list_moves
from tiltyard_engine.kernel.queries import is_on_field, scope_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import actors, loadouts, zones
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.rows import TeamMember, replace
from tiltyard_engine.model.rules import ABILITIES, PASSING_COMMANDS, RELICS, definition_key
from tiltyard_engine.model.state import FLOW, TABLE, commander_of, commits_key, zone_key
from tiltyard_engine.play.gambits import with_lists_filled
from tiltyard_protocol.loadouts import AllowedPicks, AllowedUnit

_STREAM = "guess"


def guess_units(tx: Transaction, viewer: str | None) -> None:
    """From the pack's participants, or for a seat that brings a team, from all that the mode allows."""
    listed = tx.rules.battles[tx.flow.encounter].spec.participants if FLOW in tx.rows else ()
    by_id = {one.instance_id: one for one in (*tx.mode.spec.party, *listed)}
    for commander in [actor for actor in tx.actors if tx.rows[actor].actor.units and actor != viewer]:
        line, team = tx.rows[commander].actor.units, _allowed_team(tx, commander)
        for unit in line:
            participant = _guess_member(tx, commander, unit, team) if team else by_id.get(unit)
            if unit in tx.rows:
                _add_unseen_holdings(tx, unit, participant)
            else:
                _add_hidden_unit(tx, commander, unit, participant)
        tx.put_actor(commander, replace(tx.rows[commander].actor, units=line))


def _allowed_team(tx: Transaction, commander: str) -> list[AllowedUnit]:
    if tx.rows[commander].actor.seat and tx.mode.loadout and (rules := tx.mode.loadout.team):
        # The mode's formulas were written for the moment before the deal, and may fail now.
        with suppress(ContentFault):
            return loadouts.allowed_team(tx, rules, scope_of(TABLE) | {"hero": tx.definition(commander).id})[
                "units"
            ]
    return []


def _guess_member(tx: Transaction, commander: str, unit: str, team: list[AllowedUnit]) -> Participant | None:
    if unit in tx.rows:
        options = [one for one in team if one["definitionId"] == tx.definition(unit).id]
        if not options or tx.rows[unit].actor.is_temporary:
            return None
    else:
        seen = [tx.definition(other).id for other in tx.rows[commander].actor.units if other in tx.rows]
        options = [one for one in team if seen.count(one["definitionId"]) < one["copies"]] or team
    (guessed,) = tx.sample(_STREAM, options, 1)
    abilities = _guess_picks(tx, unit, ABILITIES, guessed.get("abilities"))
    member = TeamMember(
        guessed["definitionId"], abilities, _guess_picks(tx, unit, RELICS, guessed.get("relics"))
    )
    return loadouts.team_unit(tx, commander, 0, member)


def _guess_picks(tx: Transaction, unit: str, zone: str, allowed: AllowedPicks | None) -> tuple[str, ...]:
    """As many as it may have, beside those that were seen."""
    if not allowed:
        return ()
    seen = _ids_in(tx, unit, zone)
    unseen = [id for id in allowed["ids"] if id not in seen]
    return tuple(tx.sample(_STREAM, unseen, allowed["max"] - (len(allowed["ids"]) - len(unseen))))


def _ids_in(tx: Transaction, unit: str, zone: str) -> set[str]:
    return {tx.definition(entity).id for entity in tx.members(zone_key(unit, zone))}


def _add_hidden_unit(tx: Transaction, commander: str, unit: str, guessed: Participant | None) -> None:
    """With nothing to go by, it is like its commander."""
    model = guessed or Participant(unit, tx.definition(commander).id)
    participant = replace(model, instance_id=unit, commander=commander, on_field=False)
    actors.add_actor(tx, participant)
    if tx.in_battle:
        actors.deal(tx, participant)
    tx.put_actor(unit, replace(tx.rows[unit].actor, alive=tx.rows[commander].actor.alive))


def _add_unseen_holdings(tx: Transaction, unit: str, guessed: Participant | None) -> None:
    spec = tx.definition(unit).actor
    for kind, zone, ids in [
        ("ability", ABILITIES, spec.abilities + (guessed.abilities if guessed else ())),
        ("relic", RELICS, spec.relics + (guessed.relics if guessed else ())),
    ]:
        keys = [definition_key(kind, id) for id in dict.fromkeys(ids) if id not in _ids_in(tx, unit, zone)]
        # A guess must not change a stat that the viewer sees.
        if unseen := [
            zones.new_entity(tx, key) for key in keys if not tx.rules.definitions[key].stat_influences
        ]:
            zones.create(tx, unseen, unit, zone)


def guess_commits(tx: Transaction) -> None:
    """A random legal move for each actor whose commit the viewer does not know."""
    types = [type for type in tx.mode.commit_phase.actions if type not in PASSING_COMMANDS]
    for actor in tx.flow.committed:
        row = tx.rows.get(commits_key(commander_of(tx.rows, actor)))
        if is_on_field(tx, actor) and not (row and actor in row.by_actor):
            moves = list_moves(tx, actor, types)
            move = with_lists_filled(tx.sample(_STREAM, moves, 1)[0], []) if moves else None
            commits.keep(tx, actor, move)
