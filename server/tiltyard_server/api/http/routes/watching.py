"""Tells a designer's page what is wrong with the last save of a watched pack."""

import os
import re
from contextlib import suppress
from pathlib import Path

from tiltyard_protocol.bodies import WatchReport
from tiltyard_server.api.addresses import is_local, read_address
from tiltyard_server.api.http.request import ApiRequest
from tiltyard_server.api.http.routing import API, Access, RouteTable

routes = RouteTable()


@routes.add("GET", f"{API}/watch", "The faults of the watched packs' last saves", Access.OPTIONAL_KEY)
async def read_faults(request: ApiRequest) -> WatchReport:
    faults = [
        _from_pack_folder(one, folder)
        for folder, found in request.node.folder_faults.items()
        for one in found
    ]
    may_read = request.by_admin or _is_from_this_machine(request)
    return WatchReport(request.node.settings.watch, len(faults), faults if may_read else None)


def _is_from_this_machine(request: ApiRequest) -> bool:
    """A browser sends `Origin` with a GET only for another site's page, which `--allow-origin` may let in.
    nginx with its default settings adds no header, and shows itself only by HTTP/1.0."""
    scope, headers = request.http.scope, request.http.headers
    is_direct = "origin" not in headers and scope["http_version"] != "1.0"
    # A peer with no IP address, as on a Unix socket, is most likely a proxy.
    with suppress(ValueError):
        return is_direct and is_local(read_address((scope.get("client") or [""])[0]), headers)
    return False


def _from_pack_folder(fault: str, folder: Path) -> str:
    """A page has no use for the folders above a pack, whose names may tell whose machine this is."""
    # An imported pack may lie under any of them.
    above = [re.escape(f"{parent}{os.sep}") for parent in folder.parents if parent.name]
    return re.sub(rf"(?<!\S)({'|'.join(above)})", "", fault)
