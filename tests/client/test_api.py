"""What only the Python library does. tests/clients has what all libraries must do."""

import asyncio
from contextlib import aclosing
from math import inf, nan

import httpx
import pytest

from tests.processes import free_port
from tests.server.ranked import KEY, serving_backend
from tiltyard_client import Api


async def next_events(pages, type, count=1):
    found = []
    while len(found) < count:
        found += [event for event in (await anext(pages)).events if event.type == type]
    return found


async def test_events_are_followed_across_a_restart_that_outlasts_the_patience(tmp_path, caplog):
    port = free_port()
    async with (
        Api(f"http://127.0.0.1:{port}", creator_key=KEY, patience=0) as api,
        aclosing(api.follow_events()) as pages,
    ):
        following, run_ids = asyncio.create_task(next_events(pages, "run.started", 2)), []
        for is_last in False, True:
            with pytest.raises(httpx.TransportError):
                await api.create_combat("spar")
            async with serving_backend(tmp_path, port=port):
                run_ids.append((await api.create_combat("spar")).run_id)
                if is_last:
                    assert [event.run_id for event in await following] == run_ids
    assert "The server does not answer" in caplog.text and KEY not in caplog.text


async def test_number_that_json_lacks_is_not_taken_for_a_missing_field():
    async with Api(f"http://127.0.0.1:{free_port()}", KEY) as backend:
        with pytest.raises(ValueError, match="not JSON compliant"):
            await backend.quick_match("drill", rating=nan)
        with pytest.raises(ValueError, match="not JSON compliant"):
            await backend.create_combat("spar", join_seconds=inf)
        with pytest.raises(ValueError, match="not JSON compliant"):
            await backend.connect("run", "token").send("BID", {"amount": nan})


def test_unusable_key_is_refused_without_being_quoted():
    with pytest.raises(ValueError, match=r"^a key cannot hold a line break or another control character$"):
        Api(creator_key="top\nsecret")
