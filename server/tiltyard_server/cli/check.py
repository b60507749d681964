from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

from typer import Argument, Exit, Option, echo

if TYPE_CHECKING:
    from tiltyard_content.sources import LoadedPack
    from tiltyard_engine import Rules


def check(
    folder: Annotated[Path, Argument(metavar="DIR", help="The pack's folder.")],
    only: Annotated[str, Option(metavar="TEXT", help="Run only the scenarios whose id holds this.")] = "",
) -> None:
    """List every fault of a pack, or with none run its scenarios."""
    from tiltyard_content.revisions import encode_pack, revision_id
    from tiltyard_engine.scenarios import run_scenarios
    from tiltyard_engine.scenarios.unplayable import Unplayable, find_unplayable

    loaded, rules = _compile(folder)
    unstartable, passed_over = Unplayable({}, []) if only else find_unplayable(rules)
    fatal = []
    for id, fault in unstartable.items():
        # In a campaign it starts from another state, in which it may be sound.
        if rules.modes[rules.encounters[id].spec.mode_id].spec.map_id:
            echo(f"{folder}: warning: {fault}, so the encounter {id!r} cannot start outside its campaign")
        else:
            fatal.append(f"{folder}: {fault}, so the encounter {id!r} cannot start")
    if fatal:
        _fail(fatal, f"{_counted(len(fatal), 'fault')}.")
    results = run_scenarios(rules, only, passed_over.append)
    # A fault may come only in some states, or for some targets, so the pack can be sound all the same.
    for fault in dict.fromkeys(passed_over):
        echo(f"{folder}: warning: {fault} in play, so a move is not offered")
    if only and not results:
        _fail([], f"No scenario's id holds {only!r}.")
    failed = {id: faults for id, faults in results.items() if faults}
    if failed:
        lines = [f"{loaded.locate(fault)} [{id}]" for id, faults in failed.items() for fault in faults]
        _fail(lines, f"{len(failed)} of {_counted(len(results), 'scenario')} failed.")
    revision = revision_id(encode_pack(loaded.pack))
    echo(
        f"{loaded.pack.pack_id}: no faults, {_counted(len(results), 'scenario')} passed. Revision {revision}"
    )


def _compile(folder: Path) -> "tuple[LoadedPack, Rules]":
    """Compiles what is well formed, so that faults of shape and of meaning come in one list."""
    from tiltyard_content.faults import InvalidPack
    from tiltyard_content.loader import UnreadablePack, load_valid_parts
    from tiltyard_engine import check_pack

    try:
        loaded = load_valid_parts(folder)
        problems = loaded.problems
        rules = check_pack(loaded.pack)
    except UnreadablePack as error:
        problems = error.problems
    except InvalidPack as error:
        problems = problems + [
            loaded.locate(fault) for fault in error.faults if not loaded.is_follow_on_fault(fault)
        ]
    if problems:
        _fail(
            sorted(problems, key=lambda line: line.partition(": ")[0]), f"{_counted(len(problems), 'fault')}."
        )
    return loaded, rules


def _fail(lines: list[str], summary: str) -> NoReturn:
    echo("\n".join([*lines, summary]))
    raise Exit(1)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
