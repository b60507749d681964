"""The dearest commands and prompts that we know how to write: the CPU time and the memory that each takes.

A command is timed with all that a server does for it: views, each seat's frames and hash, and encoding.
It fails if one takes 0.5 s or 200 MB. Usage: python bench/budget.py [NAME ...]
"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from time import process_time

import msgspec

from tiltyard_content.schema import Pack
from tiltyard_engine import Rejection, Views, check_pack, legal_actions, new_run, seats, step, with_previews
from tiltyard_engine.model.state import OWNER, SPECTATOR
from tiltyard_protocol.parts import encode
from tiltyard_server.journal.entries import encode_frames

MAX_SECONDS = 0.5
MAX_MEGABYTES = 200
THOUSAND = "range(1000)"
HIT = {"type": "DAMAGE", "targetResource": "hp", "amount": 1}
FORMULAS = [
    {"formulaId": "x2", "parameters": ["a"], "formula": "a + a"},
    {"formulaId": "x16", "parameters": ["a"], "formula": "x2(x2(x2(x2(a))))"},
    {"formulaId": "pair", "parameters": ["a"], "formula": "[a, a]"},
    {
        "formulaId": "tree",
        "parameters": ["a"],
        "formula": "pair(pair(pair(pair(pair(pair(pair(pair(a))))))))",
    },
    {"formulaId": "same", "parameters": ["a"], "formula": "a"},
]


def let(formula: str) -> dict:
    return {"effects": [{"type": "LET", "name": "n", "value": formula}]}


def looping(body: str, **more: object) -> dict:
    return let(f"count([{body} for a in {THOUSAND} for b in {THOUSAND}])") | more


def each_of(items: str, body: str, **more: object) -> dict:
    """`items` is worked out once, and is `x` in the body."""
    return let(f"count([{body} for x in [{items}] for a in {THOUSAND} for b in range(100)])") | more


def often(*effects: dict, **more: object) -> dict:
    """As often as the step limit allows."""
    return {
        "effects": [
            {
                "type": "GROUP",
                "target": THOUSAND,
                "children": [
                    {
                        "type": "GROUP",
                        "target": "range(40)",
                        "children": [{"target": "source"} | effect for effect in effects],
                    }
                ],
            }
        ]
    } | more


def parameters(*options: str, **more: object) -> dict:
    return {
        "action": {"parameters": [{"field": f"p{i}", "from": one} for i, one in enumerate(options)]} | more
    }


LONG_TEXTS = f"[x16(x16('abc')) for n in {THOUSAND}]"
CASES: dict[str, dict] = {
    "arithmetic": looping("a * b / 3 - a % 7"),
    "constants": looping("1"),
    "floats": looping("a / 3"),
    "empty lists": looping("[]"),
    "calls": looping("same(same(a))"),
    "rounding": looping("round(a / 3)"),
    "extremes": looping("max(same(a), same(b))"),
    "ranges": looping("-1 in range(1000)"),
    "pools": looping("self.resources.hp.percent"),
    "attributes": looping("self.attributes.mark"),
    "statuses": looping("source.statuses.hex"),
    "tags": looping("self.tags"),
    "zones": looping("source.zones.hand"),
    "indexes": looping("self.index"),
    "actors": looping("front(enemies)", actors=100),
    "neighbours": looping("neighbours(source)", actors=100),
    "definitions": looping("definitions('card')"),
    "rankings": looping("lowest(n for n in [a, b])"),
    "small sorts": looping("sorted([a, b])"),
    "table rows": looping("tables.rows[0]"),
    "doubled list": let("count(x16(x16(x16(x16(x16(range(1000)))))))"),
    "doubled text": let("count(x16(x16(x16(x16(x16(x16(x16('\U00020000'))))))))"),
    "shared tree": let("tree(tree(tree(tree(1)))) == tree(tree(tree(tree(1))))"),
    "sorting": each_of(f"[n * 7919 % 1009 for n in x16({THOUSAND})]", "count(sorted(x))"),
    "unique": each_of(f"x16({THOUSAND})", "count(unique(x))"),
    "searching": each_of(f"[n / 3 for n in {THOUSAND}]", "-1 in x"),
    "text search": each_of("x16(x16('aaaaaaaa'))", "x[:1000] + 'b' + x[:99] in x"),
    "comparing": each_of(f"[[n] for n in {THOUSAND}]", "x == x[:]"),
    "empty steps": often({"type": "GROUP"}),
    "damage": often(HIT),
    "damage with influences": often(HIT, relics=50),
    "damage to a crowd": often(HIT | {"target": "actors"}, actors=100),
    "damage before many seats": often(HIT, seats=120),
    "statuses applied": often({"type": "APPLY_STATUS", "statusId": "hex"}),
    "statuses on cards": often(
        {"type": "APPLY_STATUS", "statusId": "hex", "target": "source.zones.hand"}, hand=300
    ),
    "events": often({"type": "EMIT", "event": "echo", "announce": True}, relics=50),
    "long announcements": often(
        {"type": "EMIT", "event": "echo", "announce": True, "values": {"v": THOUSAND}}
    ),
    "large attributes": often({"type": "ALTER", "attributes": {"mark": f"[n + turn for n in {THOUSAND}]"}}),
    "long texts": often({"type": "CREATE", "id": "blank", "count": 9, "attributes": {"mark": LONG_TEXTS}}),
    "cards made": {
        "effects": [{"type": "CREATE", "id": "blank", "count": 1000, "zone": "discard", "repeat": 15}]
    },
    "cards made one by one": often({"type": "CREATE", "id": "blank", "zone": "discard"}),
    "cards moved": often(
        {"type": "MOVE", "target": "source.zones.hand", "zone": "discard"},
        {"type": "MOVE", "target": "source.zones.discard", "zone": "hand"},
        hand=1000,
    ),
    "one card moved": often({"type": "MOVE", "target": "last(source.zones.hand)", "zone": "hand"}, hand=4000),
    "shuffles": often({"type": "SHUFFLE", "zone": "hand"}, hand=4000),
    "rolls": often({"type": "GROUP", "chance": 0.5}),
    "choices of the AI": often(
        {"type": "CHOOSE", "target": "enemies", "options": "range(9)", "prefer": "option"}
    ),
    "a choice of many": {
        "effects": [{"type": "CHOOSE", "target": "players", "options": f"x16({THOUSAND})"}],
        "seats": 8,
    },
    "a long agenda": {
        "effects": [
            {"type": "LET", "name": "big", "value": LONG_TEXTS},
            {"type": "GROUP", "target": THOUSAND, "children": [{"type": "CHOOSE", "options": "[1]"}]},
        ]
    },
    "10,000 combinations": parameters("range(100)", "range(100)"),
    "160,000 combinations": parameters(*["range(20)"] * 4),
    "faulty combinations": parameters("range(100)", "range(100)", condition="1 / 0"),
    "a hand of 4,000": {"hand": 4000},
    "dear conditions": {
        "hand": 500,
        "blank": {"condition": f"count([1 for a in {THOUSAND} for b in {THOUSAND}])"},
    },
}


def pack_of(case: dict) -> Pack:
    def participant(id: str, kind: str, **more: object) -> dict:
        return {
            "instanceId": id,
            "definitionId": "hero",
            "sideId": id,
            "controllerBinding": {"kind": kind},
        } | more

    relics = [f"r{number}" for number in range(case.get("relics", 0))]
    hand = ["go", *["blank"] * case.get("hand", 0)]
    cast = [participant("p1", "Player", zones={"hand": hand}, relics=relics)]
    cast += [participant(f"s{number}", "Player") for number in range(case.get("seats", 1) - 1)]
    cast += [participant(f"a{number}", "AI") for number in range(case.get("actors", 1))]
    passive = {
        "influences": [{"bucket": "flat", "value": 1}],
        "rules": [{"on": "damage.taken", "effects": []}],
    }
    main = {"phaseId": "main", "actions": ["PLAY_CARD", "own", "END_TURN"]}
    mode = {
        "maxSeats": 256,
        "maxAutomaticSteps": 100_000,
        "phases": [{"phaseId": "a"}, main, {"phaseId": "z"}],
    }
    document = {
        "packId": "dear",
        "resources": [{"resourceId": "hp", "defaultCurrent": 1e9}],
        "formulas": FORMULAS,
        "tables": [{"tableId": "rows", "rows": [1]}],
        "statuses": [{"statusId": "hex", "reapply": "Independent"}],
        "relics": [{"relicId": id, **passive} for id in relics],
        "entities": [{"entityId": "hero", "resources": {"hp": {}}, "attributes": {"mark": 0}}],
        "cards": [
            {"cardId": "go", "effects": case.get("effects", [])},
            {"cardId": "blank", **case.get("blank", {})},
        ],
        "actions": [{"actionId": "own", **case.get("action", {})}],
        "modes": [{"modeId": "mode", **mode}],
        "encounters": [{"encounterId": "bout", "modeId": "mode", "participants": cast}],
    }
    return msgspec.convert(document, Pack)


def serve(rules, state, views, payload: dict) -> None:
    state, frames = step(rules, state, "p1", "PLAY_CARD", payload)
    encode_frames(frames)
    telling = views.advance(frames)
    for viewer in (SPECTATOR, *seats(state)):
        encode(telling.frames(viewer, details=True))
        views.hash(viewer)


def measure(case: dict) -> tuple[float, float]:
    """The seconds of the slowest of the command, the prompt and its previews, and the megabytes of all."""
    rules = check_pack(pack_of(case))
    state, _ = step(rules, new_run(rules, "mode", "seed")[0], OWNER, "START_ENCOUNTER", {})
    views, actions, times = Views(rules, state), [], []
    views.hash(SPECTATOR)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for work in (
        lambda: actions.extend(legal_actions(rules, state, "p1")) or encode(actions),
        lambda: encode(with_previews(rules, state, "p1", actions)),
        lambda: serve(rules, state, views, actions[0]["payload"]),
    ):
        began = process_time()
        with suppress(Rejection):
            work()
        times.append(process_time() - began)
    return max(times), (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - memory) / 1024


def cut_to_fit(case: dict, share: float) -> dict:
    """The case with fewer turns of its outer loop. A command that is accepted costs more than one refused."""
    text = (
        msgspec.json.encode(case)
        .decode()
        .replace(f'"target":"{THOUSAND}"', f'"target":"range({int(1000 * share)})"')
    )
    return msgspec.json.decode(text.replace('"repeat":15', f'"repeat":{int(15 * share)}'))


def is_accepted(case: dict) -> bool:
    rules = check_pack(pack_of(case))
    state, _ = step(rules, new_run(rules, "mode", "seed")[0], OWNER, "START_ENCOUNTER", {})
    try:
        step(rules, state, "p1", "PLAY_CARD", {"cardInstanceId": "p1@1"}, record=False)
    except Rejection:
        return False
    return True


def dearest(name: str) -> tuple[float, float]:
    case = CASES[name]
    worst = measure(case)
    if cut_to_fit(case, 0) != case:
        fits, fails = 0.0, 1.0
        for _ in range(10):
            middle = (fits + fails) / 2
            fits, fails = (middle, fails) if is_accepted(cut_to_fit(case, middle)) else (fits, middle)
        worst = max(worst[0], measure(cut_to_fit(case, fits))[0]), worst[1]
    return worst


if __name__ == "__main__":
    names, results = sys.argv[1:] or list(CASES), []
    # A process for each, since the peak of memory never falls.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for name, (seconds, megabytes) in zip(names, pool.map(dearest, names), strict=True):
            print(f"{name:28}{seconds * 1000:6.0f} ms{megabytes:6.0f} MB", flush=True)
            results.append((seconds, megabytes))
    slowest, largest = map(max, zip(*results, strict=True))
    print(f"At most {slowest * 1000:.0f} ms and {largest:.0f} MB.")
    sys.exit(slowest >= MAX_SECONDS or largest >= MAX_MEGABYTES)
