"""Creating runs and combats, joining them, and sending them commands."""

from tiltyard_protocol.bodies import Claim, ClaimedSeat, CreatedCombat, CreatedRun, NewCombat, NewRun
from tiltyard_protocol.messages import Command, PassSettings, Resolution
from tiltyard_protocol.patch import Json
from tiltyard_server.api.http.request import Exchange
from tiltyard_server.fields import with_other_fields
from tiltyard_server.limits.participants import require_modest_cast
from tiltyard_server.matches import claims, creation


async def create_run(exchange: Exchange) -> CreatedRun:
    wanted, beside = with_other_fields(await exchange.body(Json), NewRun)
    return await creation.create_run(exchange.node, wanted, beside, by_admin=exchange.by_admin)


async def create_combat(exchange: Exchange) -> CreatedCombat:
    wanted, beside = with_other_fields(await exchange.body(Json), NewCombat)
    return await creation.create_combat(exchange.node, wanted, beside, by_admin=exchange.by_admin)


async def claim_seat(exchange: Exchange) -> ClaimedSeat:
    return await claims.claim_seat(exchange.node, exchange.run_id, await exchange.body(Claim))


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
