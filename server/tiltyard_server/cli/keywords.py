"""Reads the options of `serve` from Python keywords, with the command's own defaults and checks."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from typing import Any

from typer import BadParameter, Typer
from typer.main import get_command

from tiltyard_content.faults import describe_unknown
from tiltyard_server.cli.serve import read_settings
from tiltyard_server.settings import CannotStart, Settings

# These belong to whoever owns the process.
PROCESS_OPTIONS = ("host", "port", "workers", "log_format", "log_level")


def settings_from_keywords(options: dict[str, Any]) -> Settings:
    """Raises TypeError for an unknown name, and ValueError for a bad value. It reads no variable."""
    app = Typer(add_completion=False)
    app.command()(read_settings)
    command = get_command(app)
    parameters = {parameter.name or "": parameter for parameter in command.params}
    for parameter in parameters.values():
        parameter.envvar = None
    values = {}
    for name, value in options.items():
        if name in PROCESS_OPTIONS:
            raise TypeError(f"{name!r} is an option of `tiltyard serve` only; set it on the host's server")
        if name not in parameters:
            raise TypeError(describe_unknown("option", name, parameters))
        values[name] = [value] if parameters[name].multiple and isinstance(value, str | PathLike) else value
    try:
        settings: Settings = command.invoke(command.make_context("Tiltyard", [], default_map=values))
    except BadParameter as error:
        option = str(error.param.name if error.param else error.param_hint)
        name = option.removeprefix("--").replace("-", "_")
        raise ValueError(f"{name}: {error.message}") from None
    return replace(settings, from_keywords=True)


@contextmanager
def naming_keywords(settings: Settings) -> Iterator[None]:
    """The reason why a node cannot start names flags, which a caller in Python does not have."""
    try:
        yield
    except CannotStart as error:
        error.args = (re.sub(r"(?<!\S)--[a-z-]+", lambda flag: settings.option_name(flag[0]), str(error)),)
        raise
