"""Reads the value of a `--loadout` option."""

from pathlib import Path

from typer import BadParameter

from tiltyard_content.syntax import BadSyntax, duplicate_keys, parse
from tiltyard_protocol.patch import Json


def read_loadout_option(value: str) -> Json:
    """`value` is a preset's id, or the name of a JSON file that holds a loadout."""
    file = Path(value)
    if file.suffix.lower() not in (".json", ".json5"):
        return {"presetId": value}
    try:
        text = file.read_text(encoding="utf-8-sig")
        loadout = parse(text)
    except OSError as error:
        fault = f"cannot read it: {error.strerror}"
    except UnicodeDecodeError:
        fault = "it is not UTF-8"
    except BadSyntax as error:
        fault = str(error)
    else:
        if duplicate := next(duplicate_keys(text), None):
            fault = str(duplicate)
        elif isinstance(loadout, dict):
            return loadout
        else:
            fault = 'a loadout is an object, such as {"deck": [...]}'
    raise BadParameter(f"{file}: {fault}", param_hint="--loadout")
