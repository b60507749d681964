"""A replay as JSON, where the run's options stand at the top level."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from tiltyard_engine.model.errors import malformed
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


def read_replay(document: Any) -> Replay:
    """Raises a `malformed` rejection."""
    try:
        document = _as_meant(document)
        replay = msgspec.convert(document, Replay)
        msgspec.convert(document, _Actions)
    except (msgspec.ValidationError, RecursionError) as error:
        raise malformed(str(error)) from None
    for key, value in document.items():
        if key not in Replay.__struct_fields__:
            if not isinstance(value, str):
                raise malformed(f"the option {key!r:.80} must be text")
            replay.options[key] = value
    return replay


def _as_meant(value: Any) -> Any:
    """Some clients can only write 3 as 3.0, and write a field that they have not set as null."""
    if isinstance(value, dict):
        return {key: _as_meant(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_as_meant(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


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


def _one_line(value: Any) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
