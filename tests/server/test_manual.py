from tests.server.transcript import BLOCK, PAGE, record
from tiltyard_server.api.http.responses import STATUSES


async def test_protocol_page_opens_on_what_the_server_really_says(tmp_path):
    recorded = await record(tmp_path)
    assert BLOCK.search(PAGE.read_text())[0] == recorded, "run: python -m tests.server.transcript"


def test_protocol_page_has_every_error_code_with_its_status():
    page = PAGE.read_text()
    assert [code for code, status in STATUSES.items() if f"| `{code}` | {status} |" not in page] == []
