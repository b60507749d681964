"""Damaged and forged saves: each is refused with a message, or plays on with sound views."""

import copy
import json
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from random import Random

import msgspec

from tests.engine.random_play import play
from tests.fuzz.formulas import TEXTS
from tests.fuzz.playing import checked
from tests.fuzz.unit_packs import random_pack
from tiltyard_engine import Rejection, Views, missing_loadouts, new_run, seats
from tiltyard_engine.model.state import PENDING_EFFECTS, SPECTATOR, STACK, commits_key
from tiltyard_engine.saves import checksum, load_save, make_save, read_save
from tiltyard_protocol.reading import parse
from tiltyard_protocol.refusal import Refusal

FORGERIES_OF_A_SAVE = 200
ODD_VALUES = [
    ...,
    ...,
    None,
    -1,
    0,
    2**53,
    0.5,
    True,
    [],
    {},
    [[]],
    {"$ref": "#1"},
    {"$ref": "#999"},
    {"$ref": 1},
]
ODD_VALUES += [{"$object": {}}, "$fall", "$declare", "$settlement", "$attached/statuses", *TEXTS]


@lru_cache(maxsize=1)
def original(seed):
    """A random pack's rules and a save of it, from a choice or a full stack if its game has one."""
    rules, states = checked(json.loads(json.dumps(random_pack(seed))), Counter()), []
    with suppress(Rejection):
        states += [new_run(rules, "mode", "seed")[0]] if rules else []
        for moment in islice(play(rules, states[0], seed), 15) if states else ():
            states.append(moment.after)
    waiting = [
        state
        for state in states
        if PENDING_EFFECTS in state or (STACK in state and state[STACK].members) or commits_key("p1") in state
    ]
    for state in reversed(waiting or states[:-1] or states):
        if len(state) < 300 and not missing_loadouts(state):
            return rules, msgspec.json.encode(make_save(rules, "0" * 64, state))
    return original(seed + 2**32)


def places(value, path=()):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield (*path, key), item
        if isinstance(item, dict | list):
            yield from places(item, (*path, key))


def put(document, path, value):
    """`...` removes what is there."""
    *way, last = path
    for key in way:
        document = document[key]
    if value is ...:
        del document[last]
    else:
        document[last] = value


def forged(data, dice):
    if dice.random() < 0.1:
        start = dice.randrange(len(data))
        return data[:start] + dice.randbytes(dice.randint(0, 2)) + data[start + dice.randint(0, 40) :]
    document = json.loads(data)
    for _ in range(dice.choice([1, 1, 1, 2, 3])):
        found = list(places(document))
        # Most of a save is its cards, and most of what can go wrong is elsewhere.
        rare = [place for place in found if place[0][0] != "entities" or "pending" in place[0]]
        path, old = dice.choice(dice.choice([found, rare]))
        alike = [value for _, value in found if type(value) is type(old)]
        value = copy.deepcopy(dice.choice(dice.choice([ODD_VALUES, alike])))
        if type(path[-1]) is str and dice.random() < 0.1:
            path, value = (*path[:-1], str(dice.choice(found)[0][-1])), copy.deepcopy(old)
        put(document, path, value)
    return json.dumps(document).encode()


def try_save(seed, counts):
    rules, data = original(seed // FORGERIES_OF_A_SAVE)
    try:
        save = read_save(parse(forged(data, Random(seed))))
        state = load_save(rules, msgspec.structs.replace(save, checksum=checksum(save)))
    except (Rejection, Refusal):
        counts["saves refused"] += 1
        return
    counts["saves loaded"] += 1
    views = Views(rules, state)
    with suppress(Rejection):
        for moment in islice(play(rules, state, seed), 3):
            telling, fresh = views.advance(moment.frames), Views(rules, moment.after)
            for viewer in (SPECTATOR, *seats(moment.after)):
                msgspec.json.encode(telling.frames(viewer, details=True))
                assert views.hash(viewer) == fresh.hash(viewer)
                assert all(value is not None for _, value in places(views.view(viewer)))
