import sys
from base64 import b64decode, b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from functools import wraps
from inspect import Parameter, signature
from ipaddress import ip_network
from secrets import token_bytes
from typing import Annotated, Any, Literal, TypeVar

from typer import BadParameter, Option

from tiltyard_server.cli.options import DEFAULT_DATA, Archive, Content, Data, Redis
from tiltyard_server.settings import LOOPBACK, Limits, Settings

T = TypeVar("T")


def _with_limit_options(command: Callable[..., T]) -> Callable[..., T]:
    """Replace the command's `**limits` with an option and a variable for each field of `Limits`."""
    parameters = [p for p in signature(command).parameters.values() if p.kind is not Parameter.VAR_KEYWORD]
    for limit in fields(Limits):
        option = Option(
            f"--max-{limit.name.replace('_', '-')}",
            envvar=f"TILTYARD_MAX_{limit.name.upper()}",
            metavar="N",
            rich_help_panel="Limits",
            **limit.metadata,
        )
        name = f"max_{limit.name}"
        annotation = command.__annotations__[name] = Annotated[limit.type, option]
        parameters.append(
            Parameter(name, Parameter.KEYWORD_ONLY, default=limit.default, annotation=annotation)
        )
    command.__signature__ = signature(command).replace(parameters=parameters)  # type: ignore[attr-defined]
    return command


@_with_limit_options
def read_settings(
    host: Annotated[str, Option(envvar="TILTYARD_HOST", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(envvar="TILTYARD_PORT", min=0, max=65535, help="0 takes a free one.")] = 8000,
    workers: Annotated[
        int,
        Option(
            envvar="TILTYARD_WORKERS", min=1, help="Nodes on this port, one for each core. Needs --redis."
        ),
    ] = 1,
    data: Data = DEFAULT_DATA,
    redis: Redis = None,
    archive: Archive = None,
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
    pack_finished: Annotated[
        float, Option(envvar="TILTYARD_PACK_FINISHED", min=0, help="Seconds until a finished run is packed.")
    ] = 30,
    pack_unused_days: Annotated[
        float,
        Option(envvar="TILTYARD_PACK_UNUSED_DAYS", min=0.001, help="Days until an unused run is packed."),
    ] = 1,
    idle: Annotated[
        float, Option(envvar="TILTYARD_IDLE", min=0.1, help="Seconds that an unused run stays in memory.")
    ] = 30,
    heartbeat: Annotated[
        float, Option(envvar="TILTYARD_HEARTBEAT", min=0.1, help="Seconds between a socket's heartbeats.")
    ] = 15,
    creator_key: Annotated[
        str | None,
        Option(envvar="TILTYARD_CREATOR_KEY", help="Your backend's key. Only its holders can create runs."),
    ] = None,
    webhook: Annotated[
        str | None, Option(envvar="TILTYARD_WEBHOOK", metavar="URL", help="Post each event here.")
    ] = None,
    webhook_secret: Annotated[
        str | None,
        Option(envvar="TILTYARD_WEBHOOK_SECRET", help="Signs those posts: whsec_ and then base64."),
    ] = None,
    match_range: Annotated[
        float,
        Option(envvar="TILTYARD_MATCH_RANGE", min=0, help="How far apart matched ratings may be at first."),
    ] = 100,
    match_range_per_second: Annotated[
        float, Option(envvar="TILTYARD_MATCH_RANGE_PER_SECOND", min=0, help="How fast that range widens.")
    ] = 50,
    allow_origin: Annotated[
        list[str] | None,
        Option(envvar="TILTYARD_ALLOW_ORIGIN", metavar="URL", help="Let its pages in, or '*'. Repeatable."),
    ] = None,
    trusted_proxy: Annotated[
        list[str] | None,
        Option(
            envvar="TILTYARD_TRUSTED_PROXY",
            metavar="NETWORK",
            help="Believe its X-Forwarded-For, besides loopback's. Repeatable.",
        ),
    ] = None,
    exempt: Annotated[
        list[str] | None,
        Option(envvar="TILTYARD_EXEMPT", metavar="NETWORK", help="Free of an address's limits. Repeatable."),
    ] = None,
    metrics_host: Annotated[
        str, Option(envvar="TILTYARD_METRICS_HOST", help="The address for metrics.")
    ] = "127.0.0.1",
    metrics_port: Annotated[
        int | None,
        Option(envvar="TILTYARD_METRICS_PORT", min=0, max=65535, help="Serve /metrics and the probes here."),
    ] = None,
    log_format: Annotated[Literal["text", "json"], Option(envvar="TILTYARD_LOG_FORMAT")] = "text",
    log_level: Annotated[
        Literal["debug", "info", "warning", "error"],
        Option(envvar="TILTYARD_LOG_LEVEL", case_sensitive=False, help="debug logs every command."),
    ] = "info",
    **limits: Any,
) -> Settings:
    """Its parameters are the options of `serve`, and the keywords of `Tiltyard`."""
    from tiltyard_server.api.addresses import read_origin
    from tiltyard_server.tools.server_bot.search import SearchBot

    if creator_key is not None and not creator_key.strip():
        raise BadParameter("an empty key would let everyone create runs", param_hint="--creator-key")
    if workers > 1 and not redis:
        need = "several workers need a Redis to share, since the embedded store has one writer"
        raise BadParameter(f"{need}; add --redis redis://127.0.0.1:6379", param_hint="--workers")
    if workers > 1 and sys.platform == "win32":
        raise BadParameter("on Windows, start each node on a port of its own", param_hint="--workers")

    return Settings(
        host=host,
        port=port,
        workers=workers,
        data=data,
        redis=redis,
        content=tuple(content or ()),
        watch=watch,
        allow_weak_durability=allow_weak_durability,
        admin_key=admin_key and admin_key.strip(),
        pace_seconds=pace,
        server_bot=SearchBot,
        lease_seconds=lease,
        replicas=replicas,
        retention_seconds=None if retention_days is None else retention_days * 24 * 3600,
        pack_finished_seconds=pack_finished,
        pack_unused_seconds=pack_unused_days * 24 * 3600,
        archive=archive,
        idle_seconds=idle,
        heartbeat_seconds=heartbeat,
        creator_key=creator_key and creator_key.strip(),
        webhook_url=_read_webhook_url(webhook) if webhook else None,
        webhook_secret=_read_webhook_secret(webhook_secret) if webhook else b"",
        match_range=match_range,
        match_range_per_second=match_range_per_second,
        allowed_origins=_read_all(read_origin, allow_origin, "--allow-origin"),
        trusted_proxies=LOOPBACK + _read_all(ip_network, trusted_proxy, "--trusted-proxy"),
        exempt_addresses=_read_all(ip_network, exempt, "--exempt"),
        metrics_host=metrics_host,
        metrics_port=metrics_port,
        log_format=log_format,
        log_level=log_level,
        limits=Limits(**{name.removeprefix("max_"): value for name, value in limits.items()}),
    )


@wraps(read_settings, assigned=["__annotations__"])
def serve(**options: Any) -> None:
    """Serve combats over HTTP and WebSockets."""
    from tiltyard_server.tools.running import run_or_exit

    settings = read_settings(**options)
    if settings.workers > 1:
        from tiltyard_server.workers.supervisor import serve as run
    else:
        from tiltyard_server.process import serve as run
    run_or_exit(run(settings), settings.log_format, settings.log_level)


def _read_all(read: Callable[[str], T], given: list[str] | None, option: str) -> tuple[T, ...]:
    """Read every value of a repeatable option. Commas and spaces both separate values."""
    try:
        return tuple(map(read, " ".join(given or ()).replace(",", " ").split()))
    except ValueError as error:
        raise BadParameter(str(error), param_hint=option) from None


def _read_webhook_url(given: str) -> str:
    """The message does not quote it, since it may hold a password."""
    from httpx import URL, InvalidURL

    with suppress(InvalidURL):
        if (url := URL(given.strip())).scheme in ("http", "https") and url.host:
            return str(url)
    raise BadParameter("it must be a URL that starts with http:// or https://", param_hint="--webhook")


def _read_webhook_secret(given: str | None) -> bytes:
    with suppress(ValueError):
        # Some tools leave the padding out.
        encoded = (given or "").strip().removeprefix("whsec_").rstrip("=")
        if secret := b64decode(encoded + "=" * (-len(encoded) % 4), validate=True):
            return secret
    example = f"whsec_{b64encode(token_bytes(24)).decode()}"
    raise BadParameter(
        f"a webhook needs a secret of whsec_ and then base64, as {example}", param_hint="--webhook-secret"
    )
