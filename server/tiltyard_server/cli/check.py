from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

from typer import Argument, Exit, Option, echo

if TYPE_CHECKING:
    from tiltyard_content.loader import LoadedPack
    from tiltyard_engine import Rules


def check(
    folder: Annotated[Path, Argument(metavar="DIR", help="The pack's folder.")],
    only: Annotated[str, Option(metavar="TEXT", help="Run only the scenarios whose id holds this.")] = "",
) -> None:
    """List every fault of a pack, or with none run its scenarios."""
    from tiltyard_content.revisions import encode_pack, revision_id
    from tiltyard_engine.scenarios import run_scenarios

    loaded, rules = _compile(folder)
    results = run_scenarios(rules, only)
    if only and not results:
        _fail([], f"No scenario's id holds {only!r}.")
    failed = {id: faults for id, faults in results.items() if faults}
    if failed:
        lines = [f"{loaded.locate(fault)} [{id}]" for id, faults in failed.items() for fault in faults]
        _fail(lines, f"{len(failed)} of {_counted(len(results), 'scenario')} failed.")
    revision = revision_id(encode_pack(loaded.pack))
    _say(
        f"{loaded.pack.pack_id}: no faults, {_counted(len(results), 'scenario')} passed. Revision {revision}"
    )


def _compile(folder: Path) -> "tuple[LoadedPack, Rules]":
    """Compiles what is well formed, so that faults of shape and of meaning come in one list."""
    from tiltyard_content.faults import InvalidPack
    from tiltyard_content.loader import UnreadablePack, salvage_pack
    from tiltyard_engine import compile_pack

    try:
        loaded = salvage_pack(folder)
        problems = loaded.problems
        rules = compile_pack(loaded.pack)
    except UnreadablePack as error:
        problems = error.problems
    except InvalidPack as error:
        problems = problems + [loaded.locate(fault) for fault in error.faults if not loaded.is_echo(fault)]
    if problems:
        _fail(
            sorted(problems, key=lambda line: line.partition(": ")[0]), f"{_counted(len(problems), 'fault')}."
        )
    return loaded, rules


def _fail(lines: list[str], summary: str) -> NoReturn:
    _say("\n".join([*lines, summary]))
    raise Exit(1)


def _say(text: str) -> None:
    """As UTF-8, like the pack's files, since a pipe's own encoding may not hold their names."""
    echo(text.encode(errors="surrogateescape"))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
