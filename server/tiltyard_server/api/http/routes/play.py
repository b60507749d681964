"""Playing over HTTP: the same commands and settings that a socket sends."""

from tiltyard_protocol.messages import Command, PassSettings, Resolution
from tiltyard_server.api.http.request import ApiRequest
from tiltyard_server.api.http.routing import RUN, Access, RouteTable, on_run_and_combat
from tiltyard_server.limits.participants import require_participants_within_limits

routes = RouteTable()


@routes.add("POST", on_run_and_combat("/commands"), "Send a command", Access.TOKEN, body=Command)
async def send_command(request: ApiRequest) -> Resolution:
    command = await request.body(Command)
    request.command_id = command.command_id
    require_participants_within_limits(request.node.settings.limits, command)
    return await request.actor.execute(request.holder, command, request.encounter, request.caller.play_budget)


@routes.add("PUT", f"{RUN}/pass-settings", "Say when to pass for this seat", Access.TOKEN, body=PassSettings)
async def set_pass_settings(request: ApiRequest) -> PassSettings:
    settings = await request.body(PassSettings)
    return await request.actor.set_pass_settings(request.holder, settings, request.caller.play_budget)
