"""A replay as JSON, where the run's options stand at the top level."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tiltyard_engine.model.errors import malformed
from tiltyard_engine.model.values import normalize_json
from tiltyard_protocol.patch import Json


class Replay(Struct, kw_only=True, omit_defaults=True):
    """Only `seed` and `actions` are needed, where the options tell the mode."""

    seed: Annotated[str, Meta(min_length=1, max_length=256)] | int
    pack: str | None = None
    mode: str | None = None
    encounter: str | None = None
    options: dict[str, str] = {}
    revision: str | None = None
    engine: int | None = None
    actions: list[Json]


class _Action(Struct, rename="camel"):
    """The keys that are not fields of the payload."""

    t: str
    seat: str = ""
    payload: Json = {}
    hash: str = ""
    state_hash: str = ""


class _Actions(Struct):
    actions: list[_Action]


def read_replay(document: object) -> Replay:
    """Raises a `malformed` rejection."""
    try:
        fields = msgspec.convert(normalize_json(document), Json)
        replay = msgspec.convert(fields, Replay)
        msgspec.convert(fields, _Actions)
    except (msgspec.ValidationError, RecursionError) as error:
        raise malformed(str(error)) from None
    for key, value in fields.items():
        if key not in Replay.__struct_fields__:
            if not isinstance(value, str):
                raise malformed(f"the option {key!r:.80} must be text")
            replay.options[key] = value
    return replay


def replay_document(replay: Replay) -> Json:
    document: Json = {}
    for key, value in msgspec.to_builtins(replay).items():
        is_flat = key == "options" and value.keys().isdisjoint(Replay.__struct_fields__)
        document.update(value if is_flat else {key: value})
    return document


def write_replay(replay: Replay) -> str:
    """JSON with one action a line, for people to edit."""
    document = replay_document(replay)
    actions = ",\n".join(f"    {_one_line(action)}" for action in document.pop("actions"))
    heading = "".join(f"  {_one_line(key)}: {_one_line(value)},\n" for key, value in document.items())
    return f'{{\n{heading}  "actions": [\n{actions}\n  ]\n}}\n'


def _one_line(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
