from typing import Annotated

from typer import Option

from tiltyard_server.cli.options import DEFAULT_DATA, Content, Data, Redis


def serve(
    host: Annotated[str, Option(envvar="TILTYARD_HOST", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(envvar="TILTYARD_PORT", min=0, max=65535, help="0 takes a free one.")] = 8000,
    data: Data = DEFAULT_DATA,
    redis: Redis = None,
    content: Content = None,
    watch: Annotated[
        bool, Option("--watch", envvar="TILTYARD_WATCH", help="Publish a pack whenever its files are saved.")
    ] = False,
    allow_weak_durability: Annotated[
        bool,
        Option(
            "--allow-weak-durability",
            envvar="TILTYARD_ALLOW_WEAK_DURABILITY",
            help="Accept a Redis that may lose commits.",
        ),
    ] = False,
    admin_key: Annotated[
        str | None, Option(envvar="TILTYARD_ADMIN_KEY", help="Use this admin key, not the generated one.")
    ] = None,
    pace: Annotated[
        float, Option(envvar="TILTYARD_PACE", min=0, help="Seconds between turns when no seat is playing.")
    ] = 0.5,
    lease: Annotated[
        float, Option(envvar="TILTYARD_LEASE", min=0.5, help="Seconds that a silent node keeps its runs.")
    ] = 3,
    replicas: Annotated[
        int | None,
        Option(
            envvar="TILTYARD_REPLICAS",
            min=0,
            help="Redis replicas that must have each commit. By default one, if there are any.",
        ),
    ] = None,
    retention_days: Annotated[
        float | None,
        Option(envvar="TILTYARD_RETENTION_DAYS", min=0, help="Delete a run this long after it has finished."),
    ] = None,
) -> None:
    """Serve combats over HTTP and WebSockets."""
    from tiltyard_server import process
    from tiltyard_server.settings import Settings

    settings = Settings(
        host=host,
        port=port,
        data=data,
        redis=redis,
        content=tuple(content or ()),
        watch=watch,
        allow_weak_durability=allow_weak_durability,
        admin_key=admin_key,
        pace_seconds=pace,
        lease_seconds=lease,
        replicas=replicas,
        retention_seconds=None if retention_days is None else retention_days * 24 * 3600,
    )
    process.run(process.serve(settings))
