"""The two commands against an absent seat. Only the server knows who is absent, so it checks them first."""

from msgspec.structs import replace

from tiltyard_engine import are_opposed
from tiltyard_engine.model.state import SPECTATOR
from tiltyard_engine.play.commands import is_pack_action
from tiltyard_protocol.commands import CLAIM_VICTORY, REPLACE_WITH_AI
from tiltyard_protocol.messages import Command
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.journal.position import RunPosition


def is_against_absent_seat(position: RunPosition, command: Command) -> bool:
    return command.type in (CLAIM_VICTORY, REPLACE_WITH_AI) and not is_pack_action(
        position.rules, command.type
    )


def with_absent_seat(position: RunPosition, holder: str, command: Command, absent: list[str]) -> Command:
    """The command with its `seatId`: the one given, or else the first seat that it can be used against."""
    sender, rules, state = position.viewer(holder), position.rules, position.state
    if sender == SPECTATOR or position.status.run_outcome:
        # The engine refuses it, and says why.
        return command

    def is_open_to_it(seat: str) -> bool:
        if command.type == CLAIM_VICTORY:
            return are_opposed(rules, state, sender, seat)
        return seat != sender and not state[seat].actor.automatic

    named = command.payload.get("seatId")
    for seat in filter(is_open_to_it, absent):
        if named in (None, seat):
            return replace(command, payload=command.payload | {"seatId": seat})
    whom = "an opponent" if command.type == CLAIM_VICTORY else "a player"
    raise Refusal("illegal", f"{command.type} needs {whom} who has been absent for the game's absenceSeconds")
