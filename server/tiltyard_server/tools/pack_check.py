"""`tiltyard check`: compiles a pack, starts its encounters and runs its scenarios."""

import gc
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import NoReturn

from typer import Exit, echo

from tiltyard_content.faults import InvalidPack
from tiltyard_content.folders import find_unread_files
from tiltyard_content.loader import UnreadablePack, load_valid_parts
from tiltyard_content.locales import describe_bad_tag, standard_tag
from tiltyard_content.presentation import misspelt_keys, presentation_faults
from tiltyard_content.revisions import encode_pack, revision_id
from tiltyard_content.schema import Pack
from tiltyard_content.sources import LoadedPack, reading_order
from tiltyard_engine import Rules, check_pack
from tiltyard_engine.compiler.descriptions import shadowed_values, unknown_placeholders
from tiltyard_engine.compiler.traits import ignored_values
from tiltyard_engine.scenarios import run_scenarios
from tiltyard_engine.scenarios.tracing import Tracer
from tiltyard_engine.scenarios.unplayable import UnplayableContent, find_unplayable
from tiltyard_server.tools.slips import find_slips
from tiltyard_server.tools.terminal import count_of
from tiltyard_server.tools.translation_check import missing_as_file, translation_warnings


def check_folder(folder: Path, only: str, *, trace: bool = False) -> Pack:
    """Return the pack if it passes. With `only`, just the scenarios whose id holds that text are run."""
    loaded, rules = compile_folder(folder, with_presentation=True)
    slips = [*find_slips(loaded, rules), *loaded.locate_all(misspelt_keys(loaded.pack))]
    for warning in [
        *find_unread_files(folder),
        *unknown_placeholders(rules),
        *shadowed_values(rules),
        *ignored_values(rules),
        *sorted(slips, key=reading_order),
        *translation_warnings(loaded),
    ]:
        echo(f"{folder}: warning: {warning}")
    start_faults, move_faults = UnplayableContent({}, []) if only else find_unplayable(rules)
    fatal = []
    for id, fault in start_faults.items():
        # In a campaign the encounter starts from another state, in which it may work.
        if rules.modes[rules.encounters[id].spec.mode_id].spec.map_id:
            echo(f"{folder}: warning: {fault}, so the encounter {id!r} cannot start outside its campaign")
        else:
            fatal.append(f"{folder}: {fault}, so the encounter {id!r} cannot start")
    if fatal:
        _fail(fatal, f"{count_of(len(fatal), 'fault')}.")
    tracer = Tracer(loaded.pack) if trace else None
    results = run_scenarios(tracer.rules if tracer else rules, only, move_faults.append)
    for line in tracer.lines if tracer else ():
        echo(line)
    # A move's fault may come only in some states, or for some targets, so it is only a warning.
    for fault in dict.fromkeys(move_faults):
        echo(f"{folder}: warning: {fault} in play, so a move is not offered")
    if only and not results:
        _fail([], f"No scenario's id holds {only!r}.")
    scenarios = count_of(len(results), "scenario")
    if failed := {id: faults for id, faults in results.items() if faults}:
        lines = [f"{loaded.locate(fault)} [{id}]" for id, faults in failed.items() for fault in faults]
        _fail(lines, f"{len(failed)} of {scenarios} failed.")
    revision = revision_id(encode_pack(loaded.pack))
    echo(f"{loaded.pack.pack_id}: no faults, {scenarios} passed. Revision {revision}")
    return loaded.pack


def print_missing(folder: Path, tag: str) -> None:
    """Its output may go into a locale's file, so faults go to standard error."""
    with redirect_stdout(sys.stderr):
        if not (language := standard_tag(tag)):
            _fail([], describe_bad_tag(tag))
        loaded, _ = compile_folder(folder)
    echo(missing_as_file(loaded, language))


def compile_folder(folder: Path, *, with_presentation: bool = False) -> tuple[LoadedPack, Rules]:
    """It compiles the definitions that are well formed, so that all kinds of fault come in one list."""
    # Nearly all that is made here lasts, so collections would find little, and take a third of the time.
    gc.disable()
    try:
        loaded = load_valid_parts(folder)
        problems = loaded.all_problems()
        rules = check_pack(loaded.pack)
        if with_presentation:
            problems += presentation_faults(loaded, {} if problems else rules.names)
    except UnreadablePack as error:
        problems = error.problems
    except InvalidPack as error:
        problems = loaded.all_problems(error.faults)
        if with_presentation:
            problems += presentation_faults(loaded, {})
    finally:
        gc.enable()
    if problems:
        _fail(sorted(problems, key=reading_order), f"{count_of(len(problems), 'fault')}.")
    return loaded, rules


def _fail(lines: list[str], summary: str) -> NoReturn:
    echo("\n".join([*lines, summary]))
    raise Exit(1)
