"""Creating runs and combats, joining them, and sending them commands."""

from tiltyard_content.schema.modes import Mode
from tiltyard_protocol.bodies import Claim, ClaimedSeat, CreatedCombat, CreatedRun, NewCombat, NewRun
from tiltyard_protocol.messages import Command, PassSettings, Resolution
from tiltyard_protocol.patch import Json
from tiltyard_protocol.reading import shaped
from tiltyard_server.edge.casts import require_modest_cast
from tiltyard_server.http.exchange import Exchange
from tiltyard_server.seating import creation


async def create_run(exchange: Exchange) -> CreatedRun:
    body = await exchange.body(Json)
    wanted = shaped(body, NewRun)
    revision = await exchange.node.library.find("modes", wanted.mode_id)
    _gather_options(wanted, body, revision.rules.modes[wanted.mode_id].spec)
    return await creation.create_run(exchange.node, wanted, by_admin=exchange.by_admin)


async def create_combat(exchange: Exchange) -> CreatedCombat:
    body = await exchange.body(Json)
    wanted = shaped(body, NewCombat)
    rules = (await exchange.node.library.find("encounters", wanted.encounter_id)).rules
    _gather_options(wanted, body, rules.modes[rules.encounters[wanted.encounter_id].spec.mode_id].spec)
    return await creation.create_combat(exchange.node, wanted, by_admin=exchange.by_admin)


async def claim_seat(exchange: Exchange) -> ClaimedSeat:
    return await creation.claim_seat(exchange.node, exchange.run_id, await exchange.body(Claim))


async def send_command(exchange: Exchange) -> Resolution:
    holder = exchange.holder()
    command = await exchange.body(Command)
    exchange.command_id = command.command_id
    require_modest_cast(command, exchange.node.settings.limits)
    return await exchange.actor().command(holder, command, exchange.encounter, exchange.caller.play)


async def set_passing(exchange: Exchange) -> PassSettings | None:
    holder = exchange.holder()
    settings = await exchange.body(PassSettings)
    return await exchange.actor().set_passing(holder, settings, exchange.caller.play)


def _gather_options(wanted: NewRun | NewCombat, body: Json, mode: Mode) -> None:
    """A replay has its options beside its seed, so people put them there too."""
    for id in (option.option_id for option in mode.options):
        if id in body and id not in wanted.__struct_encode_fields__:
            wanted.options.setdefault(id, str(body[id]))
