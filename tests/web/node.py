"""Runs JavaScript in Node."""

import asyncio
import json
import subprocess
from functools import cache
from pathlib import Path

from tiltyard_web import FOLDER

TSC = FOLDER.parent / "node_modules/.bin/tsc"


@cache
def node_command():
    """A Node before 20.10, such as Debian 12's, is given the globals that it lacks."""
    with_websocket = "node", "--no-warnings", "--experimental-websocket"
    if subprocess.run([*with_websocket, "--eval", "WebSocket"], capture_output=True).returncode == 0:
        return with_websocket
    return "node", "--no-warnings", "--require", str(Path(__file__).with_name("node18.cjs"))


def check_typescript(file):
    """Compile it strictly, and write the JavaScript beside it."""
    options = "--strict", "--module", "nodenext", "--target", "es2022"
    result = subprocess.run(
        [TSC, *options, file], cwd=file.parent, capture_output=True, text=True, timeout=120
    )
    assert result.returncode == 0, result.stdout[:5000] + result.stderr


async def run(*arguments, variables=None):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    child = await asyncio.create_subprocess_exec(*node_command(), *map(str, arguments), **pipes)
    try:
        out, errors = await asyncio.wait_for(child.communicate(json.dumps(variables).encode()), 120)
    finally:
        if child.returncode is None:
            child.kill()
    assert child.returncode == 0, errors.decode()
    return out.decode()


async def evaluate(body, **variables):
    """`body` is that of an async function, which has the library as `client` and the keywords by name."""
    program = f"""
        import {{ json }} from "node:stream/consumers";
        import * as client from {json.dumps((FOLDER / "tiltyard.mjs").as_uri())};
        const {{ {", ".join(variables)} }} = await json(process.stdin);
        const answer = await (async () => {{ {body} }})();
        process.stdout.write(JSON.stringify(answer), () => process.exit());
    """
    return json.loads(await run("--input-type=module", "--eval", program, variables=variables))
