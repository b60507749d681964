"""Schemathesis finds no answer that the OpenAPI document does not describe. tests/README.md has more."""

import asyncio
import json
import os

import anyio

from tests.installed import run
from tests.openapi.tools import installed_tools
from tests.processes import ROOT
from tests.server import timed_pack
from tests.server.harness import serving
from tests.server.hosts import mounted_on
from tests.server.ranked import KEY
from tiltyard_content.shipped import shipped_packs

LONG_SECONDS = int(os.environ.get("TILTYARD_OPENAPI_SECONDS", 0))
SEED = int(os.environ.get("TILTYARD_OPENAPI_SEED", 1))
SHORT_RUN = "--phases", "fuzzing", "--max-examples", 3
LONG_RUN = "--phases", "coverage,fuzzing", "--max-time", LONG_SECONDS, "--continue-on-failure"
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "allow_header_conformance",
    "every_header_is_described",
    "generated_client_reads_it_whole",
]


class IdleBot:
    """The real one would think in a process of its own, and change no answer."""

    def __init__(self, server):
        pass

    async def play(self, run_id, token):
        await anyio.sleep_forever()

    def is_alone(self, run_id):
        return True

    async def aclose(self):
        pass


def generate_client(python, document, folder):
    # Formatting the client would only take time.
    (folder / "generator.json").write_text('{"post_hooks": []}')
    generate = python, "-m", "openapi_python_client", "generate", "--url", document, "--fail-on-warning"
    options = "--meta", "none", "--output-path", "tiltyard_api", "--config", "generator.json"
    run(*generate, *options, cwd=folder, env={})


def run_schemathesis(server, folder):
    """Return each operation and status that was answered. Only the document tells it the server's prefix."""
    options = {"url": server.url, "admin_key": server.admin_key, "creator_key": KEY, "seed": SEED}
    options |= {"answers": str(answers := folder / "answers.txt"), "moves": 12 if LONG_SECONDS else 0}
    variables = {
        "PYTHONPATH": os.pathsep.join(map(str, [ROOT, folder])),
        "PYTHONHASHSEED": "0",
        "SCHEMATHESIS_HOOKS": "tests.openapi.hooks",
        "TILTYARD_OPENAPI_OPTIONS": json.dumps(options),
    }
    python, document = installed_tools() / "bin/python", f"{server.url}/api/v1/openapi.json"
    generate_client(python, document, folder)
    printed = run(
        *(python, "-m", "schemathesis.cli", "run", document),
        *("--seed", SEED, "--checks", ",".join(CHECKS)),
        *(LONG_RUN if LONG_SECONDS else SHORT_RUN),
        *("--generation-with-security-parameters", "false", "--generation-database", "none"),
        *("--no-shrink", "--max-redirects", 0, "--suppress-health-check", "all"),
        cwd=folder,
        env=variables,
        timeout=LONG_SECONDS + 120,
    )
    print(printed)
    return set(answers.read_text().splitlines())


async def test_every_answer_is_described_and_every_success_is_reached(tmp_path):
    content = (timed_pack.write(tmp_path / "pack"), *(shipped_packs() if LONG_SECONDS else ()))
    settings = {"content": content, "creator_key": KEY, "server_bot": IdleBot, "match_poll_seconds": 0.01}
    if not LONG_SECONDS:
        settings["listen"] = mounted_on("uvicorn")
    async with serving(tmp_path, **settings) as server:
        document = await server.ok("GET", "openapi.json")
        answered = await asyncio.to_thread(run_schemathesis, server, tmp_path)
    successes = {
        f"{method.upper()} {path} {status}"
        for path, operations in document["paths"].items()
        for method, operation in operations.items()
        for status in operation["responses"]
        if status.startswith("2")
    }
    # Schemathesis leaves out the route from which it has the document.
    assert successes - answered == {"GET /api/v1/openapi.json 200"}
    assert {"400", "401", "403", "404", "422"} <= {answer[-3:] for answer in answered}
