import asyncio
import json
import re

import pytest
from jsonschema import Draft202012Validator, ValidationError

from tests.server.games import branch, get, play_duel
from tests.server.harness import claim_id, serving
from tiltyard_protocol.bodies import SeatedBot
from tiltyard_server.api.http import app
from tiltyard_server.api.http.routing import RUN, Access, RouteTable

# These have further fields by their kind, type or mode.
OPEN = {"Frame", "EntityView", "Replay"}


def forbid_unknown_fields(components):
    """The published schemas let clients ignore new fields. Here a field that they lack is a failure."""
    for name, schema in components.items():
        Draft202012Validator.check_schema(schema)
        if "properties" in schema and name not in OPEN:
            schema["additionalProperties"] = False


async def test_one_entry_serves_guards_and_documents_a_new_route(tmp_path, monkeypatch):
    routes = RouteTable()

    @routes.add("GET", f"{RUN}/seat", "The holder's seat", Access.TOKEN)
    async def read_seat(request) -> SeatedBot:
        return SeatedBot(request.holder)

    monkeypatch.setattr(app, "ROUTES", [*app.ROUTES, *routes])
    async with serving(tmp_path) as server:
        game = await server.create("spar")
        path = f"runs/{game.run_id}/seat"
        assert await server.ok("GET", path, token=game.tokens["p2"]) == {"seatId": "p2"}
        assert await server.refusal("GET", path) == (401, "unauthorized")
        described = (await server.ok("GET", "openapi.json"))["paths"]["/api/v1/runs/{runId}/seat"]["get"]
    assert (described["security"], "SeatedBot" in str(described["responses"]["200"])) == (
        [{"token": []}, {"token": [], "keyBesideToken": []}],
        True,
    )


async def test_every_array_has_a_schema_for_its_items_as_client_generators_need(server):
    objects = []
    text = json.dumps(await server.ok("GET", "openapi.json"))
    json.loads(text, object_hook=lambda one: objects.append(one) or one)
    assert {type(one.get("items")) for one in objects if one.get("type") == "array"} == {dict}


async def use_every_route(server):

    game, admin = await play_duel(server), server.admin_key
    token, run, combat = game.tokens["p1"], f"runs/{game.run_id}", f"combats/{game.combat_id}"
    for place in run, combat:
        for path in "", "/legal-actions", "/history", "/journal", "/timeline", "/provenance":
            await server.ok("GET", place + path, token=token)
        await server.ok("POST", f"{place}/preview", {"type": "END_TURN"}, token)
    for path in f"{run}/encounters/current", f"{combat}/cards/evaluations", f"{combat}/cards/p1@2/evaluation":
        await server.ok("GET", path, token=token)
    await server.ok("PUT", f"{run}/pass-settings", {"whenNoResponse": True}, token)
    await server.refusal("GET", f"{run}/save", token=token)
    ending = game.p1.card("finisher", "p2")
    del ending["kind"]
    await server.ok("POST", f"{combat}/commands", ending, token)
    await get(server, game, "timeline/6/state")
    await get(server, game, f"resolutions/{ending['commandId']}")
    await get(server, game, "replay")
    await server.ok("POST", "runs/import", await get(server, game, "save"))
    made = await branch(server, game.run_id, token, 3)
    await server.ok("POST", f"{run}/compare", {"runId": made["runId"], "token": made["token"]}, token)
    await server.ok("POST", f"{run}/verify", token=token)
    await server.ok("POST", "runs", {"modeId": "tour"})
    await server.ok("POST", "combats", {"encounterId": "spar", "public": True})
    await server.ok("GET", "lobby")
    await asyncio.gather(
        *(server.ok("POST", "matches", {"encounterId": "spar", "claimId": claim_id(id)}) for id in "ab")
    )
    await server.ok("POST", f"{run}/revocations", {}, token)
    await server.ok("GET", "runs", token=admin)
    await server.ok("DELETE", run, token=admin)
    (pack,) = (await server.ok("POST", "content/reload", token=admin))["packs"]
    await server.ok("POST", "content/publish", {"revision": pack["revision"]}, admin)
    for path in "", "/cards", "/cards/jab", f"/revisions/{pack['revision']}":
        await server.ok("GET", f"content{path}")
    for path in "/healthz", "openapi.json", "schemas/socket.json", "schemas/save.json":
        await server.ok("GET", path)


async def test_real_requests_and_answers_fit_the_openapi_document(server):
    document, send = await server.ok("GET", "openapi.json"), server.request
    forbid_unknown_fields(document["components"]["schemas"])

    def validate(value, described):
        schema = described["content"]["application/json"]["schema"]
        Draft202012Validator(schema | {"components": document["components"]}).validate(value)

    async def checked(method, path, body=None, token=None):
        status, answer = await send(method, path, body, token)
        path = path if path.startswith("/") else f"/api/v1/{path}"
        operation = next(
            methods[method.lower()]
            for template, methods in document["paths"].items()
            if method.lower() in methods and re.fullmatch(re.sub("{.*?}", "[^/]+", template), path)
        )
        refusal = document["components"]["responses"].get(f"Refused{status}")
        validate(answer, refusal or operation["responses"][str(status)])
        if body is not None:
            validate(body, operation["requestBody"])
        assert token or not operation["security"] or {} in operation["security"]
        return status, answer

    server.request = checked
    await use_every_route(server)


async def test_real_messages_fit_the_socket_s_schema(server):
    schema = await server.ok("GET", "schemas/socket.json")
    forbid_unknown_fields(schema["$defs"])
    client, served = (
        Draft202012Validator({"$ref": f"#/$defs/{side}", "$defs": schema["$defs"]})
        for side in ("ClientMessage", "ServerMessage")
    )
    game, stacked = await server.create_and_join("spar"), await server.create_and_join("joust")
    await stacked.p1.execute(stacked.p1.card("jab", "p2"))
    detailed = await server.join(game.run_id, game.tokens["spectator"], details=True)
    client.validate({"kind": "hello", "token": "t", "after": 3})
    for message in (
        {"kind": "passSettings", "whenNoResponse": True},
        game.p1.command("NOTHING"),
    ):
        client.validate(message)
        await game.p1.send(message)
    await game.p1.execute(game.p1.card("jab", "p2"))
    await game.p1.execute(game.p1.card("vote"))
    await game.p1.execute(game.p1.command("CONCEDE"))
    await detailed.receive_until(5)
    long = (await server.create_and_join("library")).p1
    parts = [part for text in long.traffic if (part := json.loads(text)).get("more")]
    traffic = [json.loads(text) for peer in (game.p1, stacked.p1, detailed) for text in peer.traffic]
    assert parts and {"snapshot", "resolution", "rejected", "passSettings"} <= {m["kind"] for m in traffic}
    for message in *traffic, *parts, long.head, game.p1.presence:
        served.validate(message)
    with pytest.raises(ValidationError):
        served.validate(long.head | {"prompt": {"legalActions": [{"type": "END_TURN"}]}})


async def test_a_real_save_fits_the_save_s_schema(server):
    save = await get(server, await play_duel(server, finished=True), "save")
    validator = Draft202012Validator(await server.ok("GET", "schemas/save.json"))
    validator.validate(save)
    assert not validator.is_valid(save | {"zones": []})
