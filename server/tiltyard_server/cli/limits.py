"""Gives a command an option and a variable for each field of `Limits`."""

from collections.abc import Callable
from dataclasses import Field, fields
from inspect import Parameter, signature
from typing import Annotated, Any

from typer import Option

from tiltyard_server.settings import Limits


def with_limits(command: Callable[..., None]) -> Callable[..., None]:
    """They take the place of its `**limits`."""
    own = [one for one in signature(command).parameters.values() if one.kind is not Parameter.VAR_KEYWORD]
    added = [_parameter(limit) for limit in fields(Limits)]
    command.__signature__ = signature(command).replace(parameters=own + added)  # type: ignore[attr-defined]
    command.__annotations__ |= {one.name: one.annotation for one in added}
    return command


def _parameter(limit: Field[Any]) -> Parameter:
    option = Option(
        f"--max-{limit.name.replace('_', '-')}",
        envvar=f"TILTYARD_MAX_{limit.name.upper()}",
        metavar="N",
        rich_help_panel="Limits",
        **limit.metadata,
    )
    annotation: Any = Annotated[limit.type, option]
    return Parameter(limit.name, Parameter.KEYWORD_ONLY, default=limit.default, annotation=annotation)
