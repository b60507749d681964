import asyncio

from tests.clients.lossy_proxy import losing_answers
from tests.server import sample_pack
from tests.server.ranked import WINNING
from tests.web.node import evaluate

PRELUDE = """
    const [api, backend] = [new client.Api(url), new client.Api(url, key)];
    const failure = (work) =>
        work.then(() => "none", (error) => (error instanceof client.Refusal ? error.code : error.name));
    const seats = { p1: { playerId: "u/red?", profile: { name: "Red" } }, p2: { playerId: "u-blue" } };
    const hand = (view, seat) =>
        view.zones[`${seat}/hand`].ids.map((id) => view.entities[id].definitionId).sort();
"""


def run(server, body, url=None):
    return evaluate(PRELUDE + body, url=url or server.url, key=server.admin_key, loadout=WINNING)


async def test_players_bring_profiles_and_loadouts_and_see_who_has_come(open_server):
    body = """
        const check = (one) => api.checkLoadout("built", one);
        const verdicts = [await check(loadout), await check({ deck: [] })];
        const [red, blue] = [{ profile: { name: "Red" } }, { profile: { name: "Blue" }, loadout }];
        const made = await api.createCombat("built", { seat: "p1", joinSeconds: 50, ...red });
        const seen = [];
        const onPresence = (connection) => seen.push(connection.waitingFor);
        const p1 = await api.connect(made.runId, made.token, { onPresence });
        const isCounting = p1.joinMilliseconds > 0 && p1.joinMilliseconds <= 50000;
        const { token } = await api.claim(made.runId, made.invites.p2, undefined, blue);
        const p2 = await api.connect(made.runId, token);
        await p1.until(() => p1.present.length === 2 && !p1.waitingFor.length);
        return [verdicts.map((one) => one.valid), isCounting, seen[0], seen.at(-1), p1.profiles,
            p1.joinMilliseconds ?? null, hand(p2.view, "p2")];
    """
    profiles = {"p1": {"name": "Red"}, "p2": {"name": "Blue"}}
    expected = [[True, False], True, ["p2"], [], profiles, None, sorted(WINNING["deck"])]
    assert await run(open_server, body) == expected


async def test_refused_signal_disturbs_neither_a_command_nor_the_pass_settings(open_server):
    body = """
        const { runId, tokens } = await backend.createCombat("built", { seats });
        const [heard, refused] = [[], []];
        const p1 = await api.connect(runId, tokens.p1, { onSignalRefused: ({ code }) => refused.push(code) });
        const p2 = await api.connect(runId, tokens.p2, { onSignal: (signal) => heard.push(signal) });
        p1.signal("unknown");
        await Promise.all([p1.setPassing({ whenNoResponse: true }), p1.send("END_TURN")]);
        p1.signal("hello");
        await p2.until(() => heard.length);
        return [heard, refused, p1.passSettings.whenNoResponse];
    """
    assert await run(open_server, body) == [[{"name": "hello", "seatId": "p1"}], ["illegal"], True]


async def test_clocks_are_kept_until_the_end(open_server):
    body = """
        const { runId, tokens } = await backend.createCombat("turns", { seats });
        const [p1, p2] = [await api.connect(runId, tokens.p1), await api.connect(runId, tokens.p2)];
        await p1.until(() => p1.clocks.p1?.running);
        await p1.send("END_TURN");
        const running = p1.clocks.p2.running;
        await p1.send("CONCEDE");
        return [running, p1.clocks];
    """
    assert await run(open_server, body) == ["turn", {}]


async def test_absent_seat_is_replaced_or_beaten(open_server):
    body = """
        const leftAlone = async () => {
            const { runId, tokens } = await backend.createCombat("bout", { seats, absenceSeconds: 0.1 });
            const p2 = await api.connect(runId, tokens.p2);
            const early = await failure(p2.claimVictory());
            await api.request("GET", `/runs/${runId}`, undefined, tokens.p1);
            await p2.until(() => p2.absent.includes("p1"));
            return [p2, early];
        };
        const [[first, early], [second]] = await Promise.all([leftAlone(), leftAlone()]);
        await second.replaceWithAi("p1");
        return [early, (await first.claimVictory()).runOutcome.winners, second.view.entities.p1.controller];
    """
    assert await run(open_server, body) == ["illegal", ["p2"], "AI"]


async def test_quick_match_leads_to_a_rematch_whose_wait_can_be_cancelled(open_server):
    body = """
        const find = (name) => api.quickMatch("built", undefined, { profile: { name }, loadout });
        const [red, blue] = await Promise.all([find("Red"), find("Blue")]);
        const game = await api.connect(red.runId, red.token);
        await game.send("CONCEDE");
        const controller = new AbortController();
        const cancelled = failure(api.rematch(red.runId, red.token, controller.signal));
        await game.until(() => game.rematch.includes(red.seatId));
        controller.abort();
        const ended = await cancelled;
        const again = await Promise.all([red, blue].map(({ runId, token }) => api.rematch(runId, token)));
        const next = await api.connect(again[0].runId, again[0].token);
        return [game.allowsRematch, ended, new Set([red, ...again].map((one) => one.runId)).size,
            next.profiles[red.seatId], hand(next.view, red.seatId)];
    """
    assert await run(open_server, body) == [True, "AbortError", 2, {"name": "Red"}, sorted(WINNING["deck"])]


async def test_lost_answers_make_no_second_game_and_lose_no_seat_or_event(open_server):
    body = """
        const made = await backend.createCombat("spar", { seats: { p1: seats.p1 } });
        const claimed = await api.claim(made.runId, made.invites.p2);
        const matched = await api.quickMatch("library");
        const started = [];
        for await (const page of backend.followEvents()) {
            for (const { type, runId } of page.events) if (type === "run.started") started.push(runId);
            if (started.length >= 2) break;
        }
        const keyless = await failure(api.createCombat("spar"));
        return [claimed.seatId, [made.runId, matched.runId], started, keyless];
    """
    opponent = {"encounterId": "library", "claimId": "the-opponent's-own-secret"}
    async with losing_answers(open_server.url) as proxy:
        waiting = asyncio.create_task(open_server.ok("POST", "matches", opponent))
        seat, run_ids, started, keyless = await run(open_server, body, proxy.url)
    assert (seat, started, keyless, (await waiting)["runId"]) == ("p2", run_ids, "NoAnswer", run_ids[1])
    # The third is the one that had no key. Its answer was lost, and it was not sent again.
    assert len((await open_server.ok("GET", "runs", token=open_server.admin_key))["runs"]) == 3
    assert proxy.lost >= 9


async def test_backend_rates_finds_reads_ends_and_erases(open_server):
    body = """
        const find = (playerId) =>
            backend.quickMatch("built", undefined, { playerId, queue: "gold", rating: 9, loadout });
        const [rated] = await Promise.all([find("u/red?"), find("u-blue")]);
        const fields = { seats, requestId: "match-1", metadata: { season: 4 } };
        const made = await backend.createRun("built", fields);
        const again = await backend.createRun("built", fields);
        const { next } = await backend.readEvents();
        const ended = await backend.endRun(made.runId, ["p2"]);
        let result;
        for await (const { events } of backend.followEvents(next)) {
            if ((result = events.find(({ type }) => type === "run.ended"))) break;
        }
        const found = [];
        for await (const run of backend.allRuns({ playerId: "u/red?", limit: 1 })) found.push(run.runId);
        return {
            isOneRun: made.runId === again.runId,
            queue: (await backend.summary(rated.runId)).queue,
            result: [ended.reason, result.seats.p2.result, result.metadata],
            isFound: String(found) === String([made.runId, rated.runId]),
            finished: (await backend.findRuns({ playerId: "u/red?", finished: false })).runs.length,
            isSameToken: (await backend.token(made.runId, "p1")) === made.tokens.p1,
            hand: hand((await backend.readAs(rated.runId, "p2")).view, "p2"),
            points: (await backend.readAs(rated.runId, "p2", "/timeline?limit=1")).items.length,
            erased: await backend.erasePlayer("u/red?"),
            keyless: await failure(api.followEvents().next()),
        };
    """
    assert await run(open_server, body) == {
        "isOneRun": True,
        "queue": "gold",
        "result": ["admin", "won", {"season": 4}],
        "isFound": True,
        "finished": 1,
        "isSameToken": True,
        "hand": sorted(WINNING["deck"]),
        "points": 1,
        "erased": 2,
        "keyless": "unauthorized",
    }


async def test_mistaken_arguments_are_named_and_no_key_is_quoted(open_server):
    body = """
        const mistakes = [
            () => backend.quickMatch("drill", undefined, { rating: NaN }),
            () => backend.createCombat("spar", { joinSeconds: Infinity }),
            () => api.quickMatch("drill", { profile: { name: "Red" } }),
            () => new client.Api(url, "top\\nsecret"),
            () => new client.Api(url, { creatorKey: key }),
        ];
        const messageOf = (make) => Promise.resolve().then(make).catch(({ message }) => message);
        return Promise.all(mistakes.map(messageOf));
    """
    assert await run(open_server, body) == [
        "rating is NaN, and JSON has only finite numbers",
        "joinSeconds is Infinity, and JSON has only finite numbers",
        "quickMatch takes an AbortSignal or undefined second, and its fields third",
        *["a key is a string with no line break or other control character"] * 2,
    ]


async def test_following_events_warns_once_of_each_outage(open_server):
    body = """
        const warnings = [];
        console.warn = (text) => warnings.push(text);
        await backend.followEvents().next();
        return warnings;
    """
    await open_server.create("spar")
    async with losing_answers(open_server.url) as proxy:
        warnings = await run(open_server, body, proxy.url)
    assert warnings == [f"Tiltyard: NoAnswer: cannot reach {proxy.url}; trying until it answers"]


async def test_pack_is_rolled_back(open_server):
    body = """
        const before = (await backend.revisions()).find((one) => !one.current).revision;
        await backend.publishRevision(before);
        return [before, (await backend.revisions()).find((one) => one.current).revision];
    """
    await open_server.ok("POST", "content/publish", {"pack": sample_pack.pack()}, open_server.admin_key)
    before, current = await run(open_server, body)
    assert before == current
