"""Schemathesis loads this. It mixes real values into the generated requests, and makes the checks stricter.

The first requests of each operation have only real values, so that even a short run reaches every success.
"""

import json
import os
import re
from collections import Counter
from importlib import import_module
from random import Random

import httpx
import schemathesis

from tests.openapi.real_values import PLAIN_ENCOUNTERS, Server, new_game

# Those of HTTP itself, which no OpenAPI document lists.
TRANSPORT_HEADERS = {"content-type", "content-length", "date", "server", "connection"}
# By the last part of the path. Any other route takes a live game.
STAGES = {"bots": "open", "rematch": "over"}
# By body: the optional fields that a success needs.
NEEDED_FIELDS = {"Command": ["payload"], "Revocation": ["holder"], "Publication": ["revision"]}
REAL_SHARE = 0.85

options = json.loads(os.environ["TILTYARD_OPENAPI_OPTIONS"])
server = Server(options["url"], options["admin_key"], options["creator_key"])
random = Random(options["seed"])
document, games, request_counts = {}, {}, Counter()


@schemathesis.hook
def before_load_schema(context, raw_schema):
    """The published schemas let clients ignore new fields. Here a field that they lack is a failure."""
    for schema in raw_schema["components"]["schemas"].values():
        schema.setdefault("additionalProperties", False)
    document.update(json.loads(json.dumps(raw_schema)))


@schemathesis.hook
def before_call(context, case, kwargs):
    label, stage = case.operation.label, STAGES.get(case.path.rpartition("/")[2], "live")
    described = document["paths"][case.operation.path][case.operation.method.lower()]
    number = request_counts[label]
    request_counts[label] += case.method.upper() == case.operation.method.upper()
    if number < len(PLAIN_ENCOUNTERS):
        game = find_game(PLAIN_ENCOUNTERS[number], stage, 0)
        use_real_values(case, described, game)
        credentials = max(described["security"], key=rights, default={})
    else:
        game = choose_game(stage)
        mix_in_real_values(case, game)
        credentials = random.choice(described["security"] or [{}])
        if "as" in case.query:
            credentials = ["adminKey"]
        if random.random() > REAL_SHARE:
            credentials = random.choice([[], ["spectator"], ["wrong"], ["token"], ["creatorKey"]])
    case.headers.update(header_of(scheme, game) for scheme in credentials)


@schemathesis.hook
def after_call(context, case, response):
    if case.method.upper() != "GET" and response.status_code < 300:
        # The request may have ended a game, or revoked its token.
        for key, game in list(games.items()):
            if game and game.created["runId"] in response.request.url:
                del games[key]
    if case.method.upper() == case.operation.method.upper():
        with open(options["answers"], "a") as answers:
            print(case.operation.label, response.status_code, file=answers)


@schemathesis.check
def every_header_is_described(context, response, case):
    described = case.operation.responses.find_by_status_code(response.status_code)
    if described and case.method.upper() == case.operation.method.upper():
        unknown = (
            response.headers.keys()
            - TRANSPORT_HEADERS
            - {name.lower() for name, _ in described.headers.items()}
        )
        assert not unknown, f"The document lacks the headers {sorted(unknown)}"


@schemathesis.check
def generated_client_reads_it_whole(context, response, case):
    if case.method.upper() == case.operation.method.upper():
        module = import_module(f"tiltyard_api.api.default.{module_name(case.operation)}")
        answer = httpx.Response(response.status_code, content=response.content)
        parsed = module._parse_response(client=None, response=answer)
        if response.headers["content-type"] == ["application/json"]:
            assert parsed.to_dict() == answer.json()
        else:
            assert parsed.payload.read() == answer.content


def module_name(operation):
    return re.sub("[A-Z]", r"_\g<0>", operation.definition.raw["operationId"]).lower()


def find_game(*key):
    if key not in games:
        games[key] = new_game(server, random, *key)
    return games[key]


def choose_game(stage):
    if not options["moves"]:
        return find_game(random.choice(PLAIN_ENCOUNTERS), stage, 0)
    kept = [game for game in games.values() if game and (stage == "live" or game.stage == stage)]
    game = random.choice(kept) if kept and random.random() < 0.95 else None
    while not game:
        stage = random.choice([stage, stage, "over", "open"])
        game = find_game(random.choice(sorted(server.packs)), stage, random.randrange(options["moves"]))
    return game


def use_real_values(case, described, game):
    case.path_parameters = {name: game.parameters[name] for name in case.path_parameters}
    required = [
        one["name"] for one in described["parameters"] if one["in"] == "query" and one.get("required")
    ]
    case.query = {name: game.parameters[name] for name in required}
    if body := described.get("requestBody"):
        name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
        required, fields = document["components"]["schemas"][name]["required"], game.fields(random)
        case.media_type = "application/json"
        sent = [*required, *NEEDED_FIELDS.get(name, ())]
        case.body = game.save() if name == "Save" else {field: fields[field] for field in sent}


def mix_in_real_values(case, game):
    case.path_parameters = mixed(case.path_parameters, game.parameters, keeps_others=True)
    # The feed would hold a request for as long as it asks.
    case.query = mixed(case.query, game.parameters) | ({"wait": 0.01} if "wait" in case.query else {})
    if isinstance(case.body, dict):
        if case.path.endswith("/import") and (save := game.save()):
            case.body = save | {name: value for name, value in case.body.items() if random.random() < 0.1}
        else:
            case.body = mixed(case.body, game.fields(random))


def mixed(generated, real, keeps_others=False):
    """Of the fields with no real value half are dropped, since one that is refused hides the others."""
    return {
        name: real[name] if name in real and random.random() < REAL_SHARE else value
        for name, value in generated.items()
        if name in real or keeps_others or random.random() < 0.5
    }


def rights(schemes):
    return "keyBesideToken" in schemes, "adminKey" in schemes, len(schemes)


def header_of(scheme, game):
    if scheme == "keyBesideToken":
        return document["components"]["securitySchemes"][scheme]["name"], server.creator_key
    bearers = {
        "token": game.token,
        "spectator": game.created["spectatorToken"],
        "wrong": "no token",
        "creatorKey": server.creator_key,
        "adminKey": server.admin_key,
    }
    return "Authorization", f"Bearer {bearers[scheme]}"
