import re
from typing import get_args, get_type_hints

from tests.server.transcript import BLOCK, PAGE, record
from tiltyard_engine.play.commands import COMMANDS
from tiltyard_protocol.frames import EngineFrame
from tiltyard_server.api.http.app import ROUTES
from tiltyard_server.api.http.responses import STATUSES


async def test_protocol_page_opens_on_what_the_server_really_says(tmp_path):
    recorded = await record(tmp_path)
    assert BLOCK.search(PAGE.read_text())[0] == recorded, "run: python -m tests.server.transcript"


def test_protocol_page_has_every_error_code_with_its_status():
    page = PAGE.read_text()
    assert [code for code, status in STATUSES.items() if f"| `{code}` | {status} |" not in page] == []


def test_reference_has_every_route():
    pages = "".join(page.read_text() for page in PAGE.parent.glob("*.md"))
    paths = {re.sub(r"^/api/v1(/(runs|combats)/{\w+})?/?", "", route.path_format) for route in ROUTES}
    assert [path for path in sorted(paths) if path not in pages] == []


def test_reference_has_every_command_and_frame_of_the_engine():
    pages = "".join(page.read_text() for page in PAGE.parent.glob("*.md"))
    frames = [type for frame in get_args(EngineFrame) for type in get_args(get_type_hints(frame)["type"])]
    # Only tools that drive the engine in process send SET_CONTROLLER.
    assert [
        name for name in [*COMMANDS.keys() - {"SET_CONTROLLER"}, *frames] if f"`{name}`" not in pages
    ] == []
