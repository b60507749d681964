import re
from hashlib import sha256

import rfc8785

from tests.processes import ROOT
from tests.server.harness import serving
from tests.web.node import evaluate, run

# `intercept` sees each message on its way in, and may change it or close the socket.
SPAR = """
    const api = new client.Api(url);
    const combat = await api.createCombat("spar", { seat: "p1" });
    let intercept = (text) => text;
    class InterceptingSocket extends WebSocket {
        set onmessage(handler) {
            super.onmessage = handler && (({ data }) => {
                const text = intercept(data, this);
                if (text) handler({ data: text });
            });
        }
    }
    const p1 = await api.connect(combat.runId, combat.token, { WebSocket: InterceptingSocket });
    const interceptOnce = (change) => {
        intercept = (text, socket) => {
            if (!text.includes('"kind":"resolution"')) return text;
            intercept = (same) => same;
            return change(text, socket);
        };
    };
    const jab = () => p1.send("PLAY_CARD", p1.legalActions[0].payload);
    const vigour = () => p1.view.entities.p2.resources.vigour.current;
"""


async def test_the_example_plays_a_duel_and_is_the_one_in_the_manual(tmp_path):
    example = ROOT / "clients/web/examples/duel.mjs"
    async with serving(tmp_path, content=(ROOT / "content/tiltyard_content/packs/duel",)) as server:
        printed = await run(example, server.url)
    assert re.search(r"p[12]: health \d+ -> \d+", printed) and "winners: [" in printed.splitlines()[-1]
    assert example.read_text() in (ROOT / "docs/guides/write-a-client.md").read_text()


async def test_a_hash_is_sha_256_over_the_canonical_form():
    views = [{"a": "x" * length} for length in range(130)]
    views.append({"é": "龍🐉\n\u2028\x7f", "10": [0.1, -2.5e-7, 1e21, True], "9": {}, "__proto__": {"b": 1}})
    hashes = await evaluate(
        "return views.map((view) => client.viewHash(client.merge({}, view)))", views=views
    )
    assert hashes == [sha256(rfc8785.dumps(view)).hexdigest()[:16] for view in views]


async def test_a_snapshot_in_parts_is_joined(server):
    body = """
        const api = new client.Api(url);
        const { runId, token } = await api.createCombat("library", { seat: "p1" });
        const p1 = await api.connect(runId, token);
        return [p1.view.zones["p1/hand"].ids.length, p1.legalActions.length];
    """
    assert await evaluate(body, url=server.url) == [300, 301]


async def test_a_command_whose_answer_is_lost_applies_once(server):
    body = """
        const updates = p1.updates();
        interceptOnce((text, socket) => socket.close());
        const answer = await jab();
        const kinds = [(await updates.next()).value.kind, (await updates.next()).value.kind];
        await p1.setPassing({ whenNoResponse: true });
        return [answer.sequence, p1.head.sequence, vigour(), kinds, p1.passSettings.whenNoResponse];
    """
    assert await evaluate(SPAR + body, url=server.url) == [3, 3, 19, ["resolution", "snapshot"], True]


async def test_a_wrong_hash_brings_a_new_snapshot(server):
    body = """
        interceptOnce((text) => text.replace('"current":19', '"current":1'));
        const updates = p1.updates();
        await jab();
        return [(await updates.next()).value.kind, vigour()];
    """
    assert await evaluate(SPAR + body, url=server.url) == ["snapshot", 19]


async def test_failures_say_what_they_are(server):
    body = """
        const failure = (work) => work.then(() => "none", (error) => error.code ?? error.name);
        const found = [
            await failure(p1.send("END_PHASE")),
            await failure(p1.send("CHOOSE", { chosen: "x".repeat(70000) })),
            await failure(api.createCombat("nothing")),
            await failure(api.connect(combat.runId, "wrong")),
        ];
        await api.connect(combat.runId, combat.token);
        return [...found, await failure(p1.until(() => false))];
    """
    codes = ["illegal", "too_large", "not_found", "forbidden", "Disconnected"]
    assert await evaluate(SPAR + body, url=server.url) == codes


async def test_it_gives_up_on_a_server_that_has_gone(tmp_path):
    async with serving(tmp_path) as server:
        pass
    body = (
        "return new client.Api(url).connect('run', 'token', { patience: 0.2 }).catch((error) => error.name)"
    )
    assert await evaluate(body, url=server.url) == "Disconnected"
