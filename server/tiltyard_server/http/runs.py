"""Creating runs and combats, joining them, and sending them commands."""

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
    # A replay has its options beside its seed, so people put them there too.
    revision = await exchange.node.library.find("modes", wanted.mode_id)
    for option in revision.rules.modes[wanted.mode_id].spec.options:
        if option.option_id in body and option.option_id not in NewRun.__struct_encode_fields__:
            wanted.options.setdefault(option.option_id, str(body[option.option_id]))
    return await creation.create_run(exchange.node, wanted, by_admin=exchange.by_admin)


async def create_combat(exchange: Exchange) -> CreatedCombat:
    wanted = await exchange.body(NewCombat)
    return await creation.create_combat(exchange.node, wanted, by_admin=exchange.by_admin)


async def claim_seat(exchange: Exchange) -> ClaimedSeat:
    return await creation.claim_seat(exchange.node, exchange.run_id, await exchange.body(Claim))


async def send_command(exchange: Exchange) -> Resolution:
    holder = exchange.holder()
    command = await exchange.body(Command)
    exchange.command_id = command.command_id
    if command.type == "START_ENCOUNTER":
        require_modest_cast(command.payload, exchange.node.settings.limits)
    return await exchange.actor().command(holder, command, exchange.encounter, exchange.caller.play)


async def set_passing(exchange: Exchange) -> PassSettings | None:
    holder = exchange.holder()
    settings = await exchange.body(PassSettings)
    return await exchange.actor().set_passing(holder, settings, exchange.caller.play)
