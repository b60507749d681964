"""Damaged formulas: each is refused with a message, or runs with no error but a fault of content."""

import re
from contextlib import suppress
from functools import cache
from random import Random

from tests.engine.table import set_table
from tests.fuzz.formulas import ATTRIBUTES, CARDS, FORMS, RESOURCES, STATUSES, TAGS, formula
from tiltyard_content.faults import InvalidPack
from tiltyard_engine import Rejection
from tiltyard_engine.compiler.context import CompileContext, Compiler
from tiltyard_engine.compiler.formula import results, vocabulary
from tiltyard_engine.kernel.queries import scope_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.errors import ContentFault
from tiltyard_engine.model.references import encode_rows

WORDS = [*vocabulary.NAMES, *vocabulary.PROPERTIES, *vocabulary.FUNCTIONS, *vocabulary.RANKINGS]
WORDS += [
    *vocabulary.KEYED_NAMES,
    *vocabulary.KEYED_PROPERTIES,
    "resources",
    "event",
    "paid",
    "g",
    "s",
    "v_x",
]
PIECES = [
    *"()[]{}.,:'\"\\+-*/%<>=!#$@`;_ \n\t\0\f",
    "for",
    "in",
    "if",
    "else",
    "not",
    "and",
    "or",
    "lambda",
    "await",
]
PIECES += [
    "async",
    "yield",
    "is",
    "None",
    "...",
    ":=",
    "**",
    "1e999",
    "1e308",
    "9" * 400,
    "0x1f",
    "1_0",
    "1j",
    "b'a'",
]
PIECES += [
    "f'{1}'",
    "'''",
    "'\\ud800'",
    "'\\N{x}'",
    "ﬁ",
    "\u2028",
    "\ufeff",
    "\U00020000",
    "__debug__",
    "__class__",
]
RESULTS = [one for one in vars(results).values() if isinstance(one, results.Result)]


@cache
def table():
    return set_table(
        resources={name: {} for name in RESOURCES},
        statuses={name: {} for name in STATUSES},
        cards={name: {"tags": TAGS, "values": {"v": 1}} for name in CARDS},
        tables={"data": {"rows": {"n": 2, "none": None}}, "rows": {"rows": [{"n": 1}, ["#1"]]}},
        formulas={name: {"parameters": ["n"], "formula": "n + n"} for name in ("twice", "doubled")},
        mode={
            "zones": [{"zoneId": "field"}, {"zoneId": "pool"}],
            "options": [{"optionId": "size", "values": ["2"]}],
        },
        p1={"hand": CARDS, "attributes": dict(zip(ATTRIBUTES, ["#1", [1, "a"], 2], strict=True))},
    )


def damaged_formula(dice):
    tokens = re.findall(r"\w+|\W", formula(dice, dice.choice(list(FORMS)), depth=dice.randint(0, 4)))
    for _ in range(dice.choice([0, 1, 1, 1, 2, 5])):
        start = dice.randint(0, len(tokens))
        stop = start + dice.choice([0, 1, 1, 3])
        other = f" {formula(dice, dice.choice(list(FORMS)), depth=1)} "
        times = dice.choice([2, 30, 300])
        pieces = [[], [dice.choice(PIECES)], [dice.choice(WORDS)], [other], tokens[start:stop] * times]
        tokens[start:stop] = dice.choice(pieces)
    opening, closing = dice.choice(
        [("", "")] * 9 + [("(", ")"), ("[", "]"), ("-", ""), ("twice(", ")"), ("", ".owner")]
    )
    depth = dice.choice([1, 20, 90, 300])
    return opening * depth + "".join(tokens) + closing * depth


def try_formula(seed, counts):
    dice, game = Random(seed), table()
    text = damaged_formula(dice)
    with suppress(InvalidPack, Rejection):
        encode_rows(game.read(text))
        counts["formulas with a value"] += 1
    # A published revision runs even the formulas that the check now refuses for their types.
    compiled = CompileContext(Compiler(game.rules), (), "fuzzed").formula(text, dice.choice(RESULTS))
    with suppress(ContentFault):
        compiled(Transaction(game.rules, game.state), scope_of("p1"))
    counts["formulas"] += 1
