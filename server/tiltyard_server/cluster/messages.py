"""What nodes say to each other. A relay asks on its host's channel; the host tells on the run's."""

from msgspec import Struct, msgpack

from tiltyard_protocol.messages import Command, PassSettings
from tiltyard_protocol.patch import Json

# Answers that send a relay back to the store. After the second it may take the run.
MOVED = "moved"
VACANT = "vacant"


class Errand(Struct, array_like=True, tag=True, gc=False):
    pass


class Play(Errand):
    holder: str
    command: Command
    encounter: int | None


class Attend(Errand):
    """Asks only for where the run stands."""


class SetPassing(Errand):
    seat: str
    settings: PassSettings


class Revoke(Errand):
    holder: str
    # See `request_digest`.
    digest: str = ""


class Leave(Errand):
    """Wants no more news, and no answer."""


class Recheck(Errand):
    """The run was deleted or taken behind its host's back. It wants no answer."""


class Request(Struct, array_like=True, gc=False):
    run_id: str
    sender: str
    errand: Play | Attend | SetPassing | Revoke | Leave | Recheck
    id: str = ""
    # The seats' sockets at the sender, as in `Aside`.
    tickets: dict[str, float] = {}


class Aside(Struct, frozen=True, array_like=True, gc=False):
    """What a host knows of a run, beside its journal."""

    # By holder: when its newest socket joined.
    tickets: dict[str, float] = {}
    passing: dict[str, PassSettings] = {}
    # By holder: how often its token has been revoked.
    generations: dict[str, int] = {}


class News(Struct, omit_defaults=True, gc=False):
    host: str
    sequence: int = 0
    # That sequence's, just after its commit.
    entry: bytes = b""
    clocks: dict[str, Json] | None = None
    aside: Aside | None = None
    # The id of a request, and either the sequence that its command made or why it was refused.
    answering: str = ""
    resolved: int = 0
    code: str = ""
    message: str = ""


decode_request = msgpack.Decoder(Request).decode
decode_news = msgpack.Decoder(News).decode
