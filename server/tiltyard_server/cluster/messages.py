"""The messages between nodes. A relay sends requests on its host's channel, and the host uses the run's."""

from typing import Literal

from msgspec import Struct, msgpack

from tiltyard_protocol.bodies import Error
from tiltyard_protocol.clocks import ClockReading
from tiltyard_protocol.messages import Command, PassSettings, Signal
from tiltyard_server.delivery.holder_status import HolderStatus
from tiltyard_server.directory.players import Player


class RelayOperation(Struct, array_like=True, tag=True, gc=False):
    """What a `RelayRequest` asks the host to do."""


class ExecuteCommand(RelayOperation):
    holder: str
    command: Command
    encounter: int | None


class Sync(RelayOperation):
    """Asks only for the run's sequence, clocks and `HolderStatus`."""


class SetPassSettings(RelayOperation):
    seat: str
    settings: PassSettings


class RevokeToken(RelayOperation):
    holder: str
    # See `auth.revocation.request_digest`.
    digest: str = ""


class Arrive(RelayOperation):
    """The holder's token has been used."""

    holder: str


class TakeSeat(RelayOperation):
    """What is known of the seat's player already stays as it is."""

    seat: str
    player: Player


class AskForRematch(RelayOperation):
    seat: str


class SendSignal(RelayOperation):
    seat: str
    name: str


# These take no sequence.
HolderOperation = SetPassSettings | RevokeToken | Arrive | TakeSeat | AskForRematch | SendSignal


class ReleaseRun(RelayOperation):
    """The sender is about to have the run's first socket. The host replies "not_hosted" if it lets go."""


class StopRelaying(RelayOperation):
    """The sender wants no more of the run's messages. It gets no reply."""


class ReloadRun(RelayOperation):
    """The sender has deleted the run, erased a player of it, or taken it from its host. It gets no reply."""


class RelayRequest(Struct, array_like=True, gc=False):
    run_id: str
    # A node's id.
    sender: str
    operation: ExecuteCommand | Sync | HolderOperation | ReleaseRun | StopRelaying | ReloadRun
    # Empty if no reply is wanted.
    id: str = ""
    # The sender's `RunSockets.joined_at`.
    joined_at: dict[str, float] = {}


class HostMessage(Struct, omit_defaults=True, gc=False):
    """A commit, a change of status, a signal, or the reply to a request. Every relay of the run gets it."""

    # A node's id.
    host: str
    # The run's last sequence, and its entry if it has just been committed.
    sequence: int = 0
    entry: bytes = b""
    clocks: dict[str, ClockReading] | None = None
    holder_status: HolderStatus | None = None
    signal: Signal | None = None
    # The id of a request; then the sequence that its command made, or why it was refused.
    reply_to: str = ""
    command_sequence: int = 0
    error: Error | None = None
    # Sends relays back to the store to find the host. After "not_hosted" a relay may take the run itself.
    redirect: Literal["moved", "not_hosted"] | None = None


encode_message = msgpack.Encoder().encode
decode_relay_request = msgpack.Decoder(RelayRequest).decode
decode_host_message = msgpack.Decoder(HostMessage).decode
