"""The `tiltyard` command. Each command imports what it needs when it runs, so that start-up is fast."""

from typing import Any

from typer import Typer

from tiltyard_server.cli.admin_key import admin_key
from tiltyard_server.cli.backup import backup, restore
from tiltyard_server.cli.bot import bot
from tiltyard_server.cli.check import check
from tiltyard_server.cli.demo import demo
from tiltyard_server.cli.doctor import doctor
from tiltyard_server.cli.loadtest import loadtest
from tiltyard_server.cli.new import new, schema
from tiltyard_server.cli.replay import replay
from tiltyard_server.cli.serve import serve
from tiltyard_server.cli.simulate import simulate


class _Command(Typer):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        # On Windows, Typer would turn `--allow-origin *` into the names of the files in the current folder.
        return super().__call__(*arguments, windows_expand_args=False, **options)


app = _Command(
    help="An authoritative, durable multiplayer combat server whose rules are JSON.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve)
app.command()(demo)
app.command()(new)
app.command()(check)
app.command()(simulate)
app.command()(bot)
app.command()(loadtest)
app.command()(replay)
app.command()(schema)
app.command()(admin_key)
app.command()(backup)
app.command()(restore)
app.command()(doctor)
