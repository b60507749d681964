"""The `tiltyard` command: one module a subcommand, with its options. The work is done in `tools`.

Each subcommand imports what it needs only when it runs, so that start-up is fast.
"""

from collections.abc import Callable
from typing import Any

from typer import Typer

from tiltyard_server.cli.admin_key import admin_key
from tiltyard_server.cli.backup import backup
from tiltyard_server.cli.balance import balance
from tiltyard_server.cli.bot import bot
from tiltyard_server.cli.check import check
from tiltyard_server.cli.claim_archive import claim_archive
from tiltyard_server.cli.demo import demo
from tiltyard_server.cli.doctor import doctor
from tiltyard_server.cli.export import export
from tiltyard_server.cli.export_cards import export_cards
from tiltyard_server.cli.loadtest import loadtest
from tiltyard_server.cli.new import new
from tiltyard_server.cli.replay import replay
from tiltyard_server.cli.restore import restore
from tiltyard_server.cli.schema import schema
from tiltyard_server.cli.serve import serve
from tiltyard_server.cli.simulate import simulate
from tiltyard_server.cli.types import types


class _App(Typer):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        # On Windows, Typer would turn `--allow-origin *` into the names of the files in the current folder.
        return super().__call__(*arguments, windows_expand_args=False, **options)


app = _App(
    help="An authoritative, durable multiplayer combat server whose rules are JSON.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
# In the order of `--help`.
COMMANDS: list[Callable[..., None]] = [
    *(serve, demo, new, check, simulate, balance, bot, loadtest, replay, schema, types, export_cards),
    *(admin_key, backup, restore, doctor, export, claim_archive),
]
for command in COMMANDS:
    app.command()(command)
