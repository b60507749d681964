"""What only the JavaScript library does. tests/clients has what all libraries must do."""

import re
from hashlib import sha256

import rfc8785

import tiltyard_client
from tests.processes import ROOT, free_port
from tests.server.harness import serving
from tests.web.node import evaluate, run
from tiltyard_client import Connection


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


async def test_mistaken_arguments_are_named_and_no_key_is_quoted():
    body = """
        const [api, backend] = [new client.Api(url), new client.Api(url, key)];
        const mistakes = [
            () => backend.quickMatch("drill", undefined, { rating: NaN }),
            () => backend.createCombat("spar", { joinSeconds: Infinity }),
            () => new client.Connection(url, "run", "token").send("BID", { amount: NaN }),
            () => api.quickMatch("drill", { profile: { name: "Red" } }),
            () => new client.Api(url, "top\\nsecret"),
            () => new client.Api(url, { creatorKey: key }),
        ];
        const messageOf = (make) => Promise.resolve().then(make).catch(({ message }) => message);
        return Promise.all(mistakes.map(messageOf));
    """
    assert await evaluate(body, url=f"http://127.0.0.1:{free_port()}", key="key") == [
        "rating is NaN, and JSON has only finite numbers",
        "joinSeconds is Infinity, and JSON has only finite numbers",
        "amount is NaN, and JSON has only finite numbers",
        "quickMatch takes an AbortSignal or undefined second, and its fields third",
        *["a key is a string with no line break or other control character"] * 2,
    ]


async def test_it_has_every_function_and_member_of_the_python_library():
    python = {
        "library": set(tiltyard_client.__all__) - {"Bot", "DescriptionPart", "SeatRequest"},
        "api": set(dir(tiltyard_client.Api())),
        # In JavaScript the callbacks are options.
        "connection": {name for name in dir(Connection("", "", "")) if not name.startswith("on_")},
    }
    wanted = {
        holder: [re.sub("_(.)", lambda found: found[1].upper(), name) for name in names if name[0] != "_"]
        for holder, names in python.items()
    }
    body = """
        const connection = new client.Connection("", "", "");
        const holders = { library: client, api: new client.Api(), connection };
        const missing = ([holder, names]) => names.filter((name) => !(name in holders[holder]));
        return Object.entries(wanted).flatMap(missing);
    """
    assert "joinMilliseconds" in wanted["connection"] and await evaluate(body, wanted=wanted) == []
