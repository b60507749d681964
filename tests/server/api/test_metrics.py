"""What an operator sees of a real process: its metrics, probes and log."""

import json
import os
import re
from dataclasses import fields
from unittest import mock

import httpx
import typer.main
from prometheus_client.parser import text_string_to_metric_families
from typer.testing import CliRunner

from tests.processes import ROOT, RedisProcess, ServerProcess, free_port
from tests.server import sample_pack
from tests.server.harness import ApiClient, eventually
from tiltyard_server.cli import app
from tiltyard_server.settings import Limits

PAGE = ROOT / "docs/reference/server.md"


def get(port, path):
    return httpx.get(f"http://127.0.0.1:{port}{path}", trust_env=False, verify=False, timeout=30)


def scrape(port):
    families = text_string_to_metric_families(get(port, "/metrics").text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


async def test_metrics_and_log_tell_what_happened_and_no_token(tmp_path):
    port, content = free_port(), sample_pack.write(tmp_path / "yard")
    variables = {"TILTYARD_LOG_FORMAT": "json", "TILTYARD_LOG_LEVEL": "debug", "TILTYARD_MAX_NESTING": "8"}
    with (
        mock.patch.dict(os.environ, variables),
        ServerProcess(tmp_path, "--content", content, "--metrics-port", port) as process,
    ):
        async with ApiClient(process.url) as server:
            game = await server.create_and_join("spar")
            jab = game.p1.card("jab", "p2") | {"commandId": 'a "b"\nERROR c'}
            await game.p1.execute(jab)
            await game.p1.attempt(jab | {"commandId": "late"})
            await game.p1.send("[" * 9 + "]" * 9)
            assert "more than 8 deep" in (await game.p1.receive())["message"]
            assert await server.refusal("GET", f"/metrics?token={game.tokens['p1']}") == (404, "not_found")
            await eventually(lambda: scrape(port)["tiltyard_loop_lag_seconds_count",])
            found = scrape(port)
    expected = {
        ("tiltyard_runs_created_total",): 1,
        ("tiltyard_commands_total",): 2,
        ("tiltyard_commit_seconds_bucket", "+Inf"): 3,
        ("tiltyard_rejections_total", "stale"): 1,
        ("tiltyard_http_responses_total", "201"): 1,
        # An alert on an increase sees the first hit only if the series was there before it.
        ("tiltyard_rejections_total", "internal"): 0,
        ("tiltyard_http_responses_total", "500"): 0,
        ("tiltyard_limits_exceeded_total", "mailbox"): 0,
        ("tiltyard_actors",): 1,
        ("tiltyard_sockets",): 3,
    }
    assert {key: found[key] for key in expected} == expected
    assert found["tiltyard_mailbox_wait_seconds_count",] >= 6
    names = {re.sub("_(bucket|count|sum)$", "", key[0]) for key in found if key[0].startswith("tiltyard")}
    assert [name for name in names if f"`{name}`" not in PAGE.read_text()] == []

    lines = [json.loads(line) for line in process.output.splitlines()]
    answer = [(line["message"], line.get("runId"), line.get("commandId")) for line in lines]
    assert {("Committed", game.run_id, jab["commandId"]), ("Refused", game.run_id, "late")} < set(answer)
    assert not [token for token in game.tokens.values() if token.partition(".")[2] in process.output]


def test_node_without_its_store_is_alive_but_not_ready(tmp_path):
    port, content = free_port(), sample_pack.write(tmp_path / "yard")
    with (
        RedisProcess(tmp_path) as redis,
        ServerProcess(tmp_path, "--content", content, "--redis", redis.url, "--metrics-port", port) as node,
    ):
        assert get(port, "/healthz").status_code == 200
        redis.kill()
        for either in port, node.port:
            assert [get(either, path).status_code for path in ("/livez", "/healthz")] == [200, 503]


def test_a_wrong_setting_is_named():
    for option, value in (
        ("--allow-origin", "game.example"),
        ("--trusted-proxy", "nginx"),
        ("--creator-key", ""),
    ):
        result = CliRunner().invoke(app, ["serve", option, value])
        assert (result.exit_code, option in result.stderr) == (2, True)


def test_operations_page_has_every_option_and_the_default_of_every_limit():
    page, options = PAGE.read_text(), typer.main.get_command(app).commands["serve"].params
    names = {option.opts[0]: option.envvar for option in options}
    assert [name for name in names if f"`{name}`" not in page] == []
    assert names == {name: f"TILTYARD_{name[2:].upper().replace('-', '_')}" for name in names}
    rows = [f"| `--max-{limit.name.replace('_', '-')}` | {limit.default:,} |" for limit in fields(Limits)]
    assert [row for row in rows if row not in page] == []
