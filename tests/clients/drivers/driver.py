"""Calls the Python client for processes.py. Each line in is a JSON request, and each line out its answer."""

import asyncio
import json
import logging
import re
import sys
from contextlib import AsyncExitStack, aclosing, suppress
from functools import cache
from logging.handlers import BufferingHandler

import msgspec

from tiltyard_client import Api, Connection, SeatRequest, complete, describe, play
from tiltyard_protocol.canonical import view_hash

SERVER_URL, KEY = sys.argv[1:]
recordings, opened, warnings = [], AsyncExitStack(), BufferingHandler(1000)
logging.getLogger("tiltyard.client").addHandler(warnings)


@cache
def api_at(url, is_keyless):
    return Api(url, None if is_keyless else KEY)


def snake_case(name):
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name)


def keywords(fields):
    named = {snake_case(name): value for name, value in fields.items()}
    if "seats" in named:
        named["seats"] = msgspec.convert(named["seats"], dict[str, SeatRequest])
    return named


def as_json(part):
    fields = {"text": part.text, "name": part.name, "base": part.base, "min": part.min, "max": part.max}
    flags = {"isChanged": part.is_changed, "isEstimate": part.is_estimate} if part.name else {}
    return {name: value for name, value in fields.items() if value is not None} | flags


class Recording:
    """A connection, and what its callbacks have told."""

    def __init__(self, connection):
        self.connection, self.updates, self.told = connection, [], {"signals": [], "refusedSignals": []}
        connection.on_presence = self.keep_presence
        connection.on_signal = lambda signal: self.told["signals"].append(f"{signal.seat_id} {signal.name}")
        connection.on_signal_refused = lambda refusal: self.told["refusedSignals"].append(refusal.code)
        self.following = asyncio.create_task(self.follow(connection.updates()))

    async def follow(self, updates):
        with suppress(Exception):
            async for update in updates:
                self.updates.append(f"{update.__struct_config__.tag} {update.sequence}")

    def keep_presence(self, connection):
        names = "present", "profiles", "waitingFor", "absent", "rematch", "allowsRematch"
        self.told |= {name: getattr(connection, snake_case(name)) for name in names}
        self.told["joinMilliseconds"] = connection.join_milliseconds
        self.told["clocks"] = {seat: clock.get("running", "") for seat, clock in connection.clocks.items()}


async def call_api(api, do, fields):
    match do:
        case "createCombat" | "createRun":
            return await getattr(api, snake_case(do))(fields.pop("id"), **keywords(fields))
        case "quickMatch" | "rematch":
            async with asyncio.timeout(fields.pop("seconds", None)):
                if do == "rematch":
                    return await api.rematch(**keywords(fields))
                return await api.quick_match(fields.pop("id"), **keywords(fields))
        case "checkLoadout":
            return await api.check_loadout(fields["id"], fields["loadout"])
        case "describe":
            return [as_json(part) for part in describe(**keywords(fields))]
        case "allRuns":
            return [run async for run in api.all_runs(**keywords(fields))]
        case "followEvents":
            async with aclosing(api.follow_events(fields.get("after"))) as pages:
                while True:
                    for event in (await anext(pages)).events:
                        if (event.run_id, event.type) == (fields["runId"], fields["type"]):
                            return event
        case "connect":
            given = keywords(fields)
            connection = Connection(api.url, **given) if "patience" in given else api.connect(**given)
            recordings.append(Recording(connection))
            await opened.enter_async_context(connection)
            return len(recordings) - 1
        case "reset":
            await opened.aclose()
            recordings.clear()
            return warnings.flush()
        case "warnings":
            return [record.getMessage() for record in warnings.buffer]
    return await getattr(api, snake_case(do))(**keywords(fields))


async def call_connection(recording, do, fields):
    connection = recording.connection
    match do:
        case "close":
            return await connection.__aexit__()
        case "playFirst":
            await connection.until(lambda: connection.legal_actions)
            return await connection.send(**complete(connection.legal_actions[0]))
        case "playToTheEnd":
            return await play(connection, lambda view, actions: actions[0])
        case "setPassing":
            await connection.set_passing(when_no_response=True)
            return connection.pass_settings
        case "setPassingTwice":
            calls = (
                connection.set_passing(until_end_of_turn=True),
                connection.set_passing(when_no_response=True),
            )
            first, _ = await asyncio.gather(*calls, return_exceptions=True)
            return [first.code, connection.pass_settings.when_no_response]
        case "breakCallback":
            connection.on_presence = lambda connection: int("a bug")
            return None
        case "numbers":
            await connection.until(lambda: connection.legal_actions)
            return connection.numbers
        case "read":
            await connection.until(lambda: connection.head.sequence >= fields["sequence"])
            head, view = connection.head, connection.view
            seen = {"sequence": head.sequence, "prompt": head.prompt, "runOutcome": head.run_outcome}
            return seen | {"seatId": connection.seat_id, "view": view, "hash": view_hash(view)}
        case "waitFor":
            await connection.until(lambda: fields["fields"].items() <= recording.told.items())
            return recording.told
        case "updates":
            return recording.updates
    return await getattr(connection, snake_case(do))(**keywords(fields))


async def handle(fields):
    do, api = fields.pop("do"), api_at(fields.pop("url", SERVER_URL), fields.pop("keyless", False))
    if "connection" in fields:
        return await call_connection(recordings[fields.pop("connection")], do, fields)
    return await call_api(api, do, fields)


async def main():
    while line := await asyncio.to_thread(sys.stdin.buffer.readline):
        try:
            answer = {"result": msgspec.to_builtins(await handle(json.loads(line)))}
        except Exception as error:
            name = getattr(error, "code", type(error).__name__)
            answer = {"error": name, "message": getattr(error, "message", str(error))}
        print(json.dumps(answer), flush=True)


asyncio.run(main())
