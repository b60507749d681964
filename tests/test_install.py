"""The project as a user installs it: in a venv of its own, run from outside the checkout."""

import json
import os
import re
import shlex
import shutil
import sys
from functools import partial

import httpx
import pytest

from tests.clients.processes import MCS
from tests.docs.pages import code_blocks, read_page
from tests.installed import Venv, lend_dependencies, run, variables_with
from tests.openapi.tools import installed_tools
from tests.processes import ROOT, HostProcess, ServerProcess
from tests.server.harness import eventually
from tests.web.node import TSC, node_command
from tiltyard_client import Api

DEFAULT_URL = "http://127.0.0.1:8000"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as one commit, so that what is tested is what is about to be committed."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"
    for step in ("init",), ("add", "."), ("commit", "--message", "Everything"):
        run("git", *identity, *step, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def from_wheel(repository, tmp_path_factory):
    """One build and one venv for all the guides. `variables_with` adds what a guide also needs."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, cwd=repository)
    return Venv(folder / "venv").install(*folder.glob("*.whl"))


@pytest.fixture
def from_git(repository, tmp_path):
    venv = Venv(tmp_path / "venv")
    lend_dependencies(["hatchling"], venv.site)
    return venv.install("--no-build-isolation", f"git+{repository.as_uri()}")


@pytest.fixture
def studio(from_wheel, tmp_path):
    """A studio's folder, with the pack `my-game`."""
    run(from_wheel.tiltyard, "new", "my-game", cwd=tmp_path)
    return tmp_path


@pytest.mark.parametrize("source", ["from_wheel", "from_git"])
def test_it_installs_and_serves_its_packs_and_its_table(source, repository, tmp_path, request):
    venv = request.getfixturevalue(source)
    for folder in "content/tiltyard_content/packs", "clients/web/tiltyard_web":
        inside = folder[folder.index("tiltyard_") :]
        files = run("git", "ls-files", cwd=repository / folder).splitlines()
        assert files and [name for name in files if not (venv.site / inside / name).is_file()] == []

    played = run(venv.tiltyard, "simulate", "goblins", "--games", 1, "--json", cwd=tmp_path)
    assert json.loads(played)["finished"] == 1
    server = ServerProcess(tmp_path / "elsewhere", "--metrics-port", 0)
    server.launcher = [str(venv.tiltyard)]
    with server, httpx.Client(base_url=server.url, trust_env=False, timeout=30) as web:
        assert web.post("/api/v1/combats", json={"encounterId": "duel"}).status_code == 201
        assert web.get("/").content == (ROOT / "clients/web/tiltyard_web/index.html").read_bytes()


async def test_the_guide_s_apps_mount_the_server(from_wheel, studio):
    variables = variables_with(["fastapi", "hypercorn"], studio) | {"CREATOR_KEY": "the backend's"}
    smallest, with_results = code_blocks(read_page("guides/mount-the-server"), "python")

    def host(program, *command):
        (studio / "app.py").write_text(program)
        return HostProcess(studio, "/game", from_wheel.python, "-m", *command, variables=variables)

    async def concede(server, run_id, token):
        async with Api(server.url) as api, api.connect(run_id, token) as hero:
            assert (await hero.send("CONCEDE")).run_outcome

    with host(smallest, "hypercorn", "app:app", "--workers", 0, "--bind", "127.0.0.1:PORT") as server:
        async with Api(server.url) as api:
            combat = await api.create_combat("sparring", seat="hero")
        await concede(server, combat.run_id, combat.token)
    with (
        host(with_results, "uvicorn", "app:app", "--port", "PORT") as server,
        httpx.Client(base_url=server.url.removesuffix("/game"), trust_env=False, verify=False) as web,
    ):
        seat = web.post("/play").json()
        await concede(server, seat["runId"], seat["token"])
        await eventually(lambda: web.get("/results").json().get(seat["runId"]) == {"u-1001": "lost"})
        server.child.terminate()
        server.child.wait(30)
    assert "shutdown complete" in server.output and "Traceback" not in server.output


def test_the_guide_s_tests_pass_and_a_project_that_does_not_ask_gets_no_plugin(from_wheel, studio):
    page, variables = read_page("guides/test-your-game"), variables_with(["pytest"], studio)
    pytest_there = partial(run, from_wheel.python, "-m", "pytest", "-W", "error", cwd=studio, env=variables)
    (plain := studio / "test_plain.py").write_text(
        "import sys\ndef test_plain(): assert not [name for name in sys.modules if 'tiltyard' in name]"
    )
    assert " 1 passed in" in pytest_there()

    plain.unlink()
    for block in code_blocks(page, "toml") + code_blocks(page, "python"):
        (studio / block.partition("\n")[0].removeprefix("# ")).write_text(block)
    assert " 6 passed in" in pytest_there()


@pytest.fixture(scope="module")
def clone(repository, tmp_path_factory):
    """What Unity fetches from a git URL, and where a user runs `npm pack`."""
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", "--quiet", repository, folder, cwd=folder)
    return folder


@pytest.fixture
def studio_server(from_wheel, studio):
    server = ServerProcess(studio, "--content", "my-game")
    server.launcher = [str(from_wheel.tiltyard)]
    with server:
        yield server


def guide_command(page, start):
    """The arguments that follow `start` on one of the page's lines."""
    [line] = re.findall(rf"^{start}(.*)", page, re.MULTILINE)
    return shlex.split(line, comments=True)


def test_the_typescript_guide_runs_with_the_packed_package(from_wheel, clone, studio, studio_server):
    page, web = read_page("guides/use-typescript"), clone / "clients/web"
    (web / "node_modules").symlink_to(ROOT / "clients/web/node_modules")
    run("npm", "pack", "--pack-destination", studio, cwd=web)
    (studio / "package.json").write_text('{"type": "module"}')
    [tarball] = guide_command(page, r"npm install(?= \./)")
    run("npm", "install", "--offline", "--no-audit", tarball, cwd=studio)
    library = (studio / "node_modules/tiltyard/tiltyard_web/tiltyard.mjs").read_bytes()
    served = httpx.get(f"{studio_server.url}/web/tiltyard.mjs", trust_env=False, verify=False)
    assert served.content == library

    run(from_wheel.tiltyard, "types", *guide_command(page, "tiltyard types"), cwd=studio)
    [program], [readme] = code_blocks(page, "ts"), code_blocks((web / "README.md").read_text(), "js")
    for name, text in ("play.ts", program), ("readme.js", readme):
        (studio / name).write_text(text.replace(DEFAULT_URL, studio_server.url))
    mistakes = shutil.copy(ROOT / "tests/clients/mistakes.ts", studio)
    [loop] = [js for js in code_blocks(read_page("guides/write-a-client"), "js") if "afterFrame" in js]
    given = 'declare const connection: import("tiltyard").Connection, animate: Function;\n'
    (studio / "loop.ts").write_text(given + loop.replace("../tiltyard_web/tiltyard.mjs", "tiltyard"))
    run(TSC, *guide_command(page, "npx tsc"), mistakes, "loop.ts", cwd=studio)
    printed = run(*node_command(), "play.js", cwd=studio).splitlines()
    assert printed[0].startswith("present: [ 'hero' ]") and f"play.js    # {printed[-1]}\n" in page
    assert "winners: [" in run(*node_command(), "readme.js", cwd=studio)


def test_the_guide_s_generated_clients_play_a_game(studio, studio_server):
    page = read_page("guides/generate-a-client").replace(DEFAULT_URL, studio_server.url)
    tools = installed_tools()
    programs = os.pathsep.join(map(str, [tools / "bin", tools / "node_modules/.bin", os.environ["PATH"]]))
    run_there = partial(run, cwd=studio, env={"PATH": programs})
    (studio / "node_modules").symlink_to(tools / "node_modules")
    (studio / "package.json").write_text('{"type": "module"}')
    for name, language in ("play.py", "python"), ("play.ts", "ts"):
        (studio / name).write_text(*code_blocks(page, language))

    run_there("openapi-python-client", *guide_command(page, "openapi-python-client"), "--fail-on-warning")
    printed = run_there("python", "play.py")
    assert f"play.js    # {printed}" in page

    run_there("openapi-typescript", *guide_command(page, "npx openapi-typescript"))
    mistakes = shutil.copy(ROOT / "tests/openapi/mistakes.ts", studio)
    run_there("tsc", *guide_command(page, "npx tsc"), mistakes)
    assert run_there(*node_command(), "play.js") == printed


def test_the_unity_guide_runs_with_the_package_of_a_git_url(from_wheel, clone, studio, studio_server):
    page = read_page("guides/unity-and-godot")
    package = clone / re.search(r"\?path=/([\w/]+)", page)[1]
    [sample] = [
        package / one["path"] for one in json.loads((package / "package.json").read_text())["samples"]
    ]
    library = f"{json.loads(next(package.glob('*.asmdef')).read_text())['name']}.dll"
    run(*MCS, "-target:library", f"-out:{library}", *package.glob("*.cs"), cwd=studio)
    run(from_wheel.tiltyard, "types", *guide_command(page, "tiltyard types"), cwd=studio)

    script, reading, *others = code_blocks(page, "csharp")
    source = (sample / "Table.cs").read_text()
    assert script in source
    usings, _, reading = reading.partition("\n\n")
    # The other snippets are compiled only, since they need a choice or an opponent.
    methods = "".join(f"async void Snippet{index}() {{ {text} }}" for index, text in enumerate(others))
    (studio / "Table.cs").write_text(source.replace(DEFAULT_URL, studio_server.url))
    (studio / "Reader.cs").write_text(f"""
        {usings} using Tiltyard; using UnityEngine;
        class Reader : MonoBehaviour {{
            Api api = new Api("{studio_server.url}"); Connection game;
            async void Start() {{
                var combat = await api.CreateCombat(EncounterId.Sparring, InstanceId.Hero, seed: "1");
                game = api.Connect(combat["runId"].Text, combat["token"].Text);
                game.Until(() => game.IsOnline);
                {reading}
                Debug.Log("done");
            }}
            {methods}
        }}""")
    sources = "Table.cs", "Reader.cs", "Assets/Ids.cs", ROOT / "tests/clients/csharp/UnityStandIn.cs"
    run(*MCS, "-define:UNITY_5_3_OR_NEWER", f"-r:{library}", "-out:game.exe", *sources, cwd=studio)
    played = run("mono", "game.exe", "Table", "winners", cwd=studio)
    assert re.fullmatch(r"(\w+: \d+ -> \d+\n)+winners: \w+\n", played)
    read = run("mono", "game.exe", "Reader", "done", cwd=studio)
    assert re.fullmatch(r"Round 1, and the dummy has 40\n(hero@\d+ is a Strike\n)+done\n", read)
