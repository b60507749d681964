"""Random formulas. Most have the type that is asked for, and a few are wrong on purpose."""

TEXTS = [
    "#1",
    "#2",
    "#3",
    "#5",
    "#9",
    "#ff0000",
    "$run",
    "$flow",
    "@1",
    "x@2",
    "p1/hand",
    "",
    "3",
    "p2",
    "table",
]
TEXTS += ["é", "気", "\U00020000", "Ａ", "a b", "{0}", "%s", "*"]
RESOURCES = ["hp", "def", "気-力"]
STATUSES = ["in", "on-fire"]
ATTRIBUTES = ["mark", "list", "名"]
TAGS = ["t", "reaction"]
CARDS = ["a", "b", "c", "1", "p2"]
ZONES = ["hand", "deck", "discard", "exhaust", "field", "pool"]

# What each sort of value is written as. A word in braces stands for another formula, or for one of `WORDS`.
FORMS = {
    "number": [
        *("0", "1", "2", "3", "-1", "0.5", "2.5", "true", "round", "turn", "self.values.v", "1e15", "1e-7"),
        *("({number} + {number})", "({number} - {number})", "{number} * {number}", "({number} / {number})"),
        *("({number} % {number})", "count({list})", "sum({numbers})", "min({number}, {number})"),
        *("max({numbers} + [0])", "floor({number})", "round({number})", "clamp({number}, 0, 3)"),
        *("{entity}.resources[{resource}].current", "{entity}.resources[{resource}].percent"),
        *(
            "{entity}.statuses[{status}]",
            "{entity}.index",
            "{entity}.stacks",
            "{entity}.upgrade",
            "{actor}.row",
        ),
        *("position({list}, {any})", "occurrences({list}, {any})", "tables.data.n", "twice({number})"),
        *("({number} if {test} else {number})", "options.size", "{entity}.attributes[{attribute}]"),
    ],
    "test": [
        *("true", "inBattle", "{number} < {number}", "{any} == {any}", "{any} in {list}", "not {any}"),
        *("exists({entity})", "{actor}.alive", "({test} and {test})", "({test} or {test})", "any({list})"),
        *("{tag} in {entity}.tags", "{text} < {text}", "{text} in {text}", "{list} <= {list}"),
    ],
    "text": [
        *("{literal}", "{literal}", "({text} + {text})", "{entity}.definitionId", "{entity}.zone", "phase"),
        *("{entity}.kind", "{entity}.side", "first(keys(tables.data))", "relation({entity}, {entity})"),
        *("({text} + {actor})", "{card}", "{text}[:1]"),
    ],
    "actor": [
        "source",
        "owner",
        "active",
        "first({actors})",
        "{entity}.owner",
        "'p2'",
        "actor('p3')",
        "table",
    ],
    "entity": [
        *("self", "target", "{actor}", "{actor}", "first({entities})", "last({entities})", "{entities}[0]"),
        *("lowest(e.index for e in {entities})", "{entity}.bearer", "{entity}.attributes.mark", "{variable}"),
        *("first(stack).card", "({entity} or source)"),
    ],
    "actors": [
        *("enemies", "allies", "actors", "players", "fallen", "queue", "front({actors})", "[{actor}]"),
        *("({actors} + {actors})", "neighbours({actor})", "{entity}.enemies"),
    ],
    "cards": [
        *("{actor}.zones[{zone}]", "source.zones.hand", "source.zones.hand", "source.zones.field", "[self]"),
        *("{cards}[:2]", "[c for c in {cards} if {test}]", "({cards} + {cards})", "reversed({cards})"),
        *("[c for a in actors for c in a.zones[{zone}]]", "sorted({cards})", "source.zones.abilities"),
    ],
    "entities": [
        *("{actors}", "{actors}", "{cards}", "{cards}", "[{entity}]", "stack", "{entity}.zones.statuses"),
        *("unique({entities})", "({entities} + {entities})", "descending(e.stacks for e in {entities})"),
        *("source.zones.relics", "source.zones.offers", "table.zones.rules", "{variable}"),
    ],
    "numbers": [
        "range(3)",
        "range({number})",
        "[{number}, {number}]",
        "[n * 2 for n in {numbers}]",
        "range(1000)",
    ],
    "list": [
        *("{numbers}", "{entities}", "[{text}, {text}]", "[{any}, {any}]", "[]", "{entity}.attributes.list"),
        *("doubled({list})", "tables.rows", "[[x, x] for x in {list}]", "sorted({list})", "unique({list})"),
    ],
    "options": ["{entities}", "range(3)", "[{text}, {text}]", "[{number}, {entity}, {text}]", "{list}[:4]"],
    "any": [
        "{number}",
        "{text}",
        "{entity}",
        "{list}",
        "{test}",
        "{variable}",
        "tables.data",
        "{list}[{number}]",
    ],
}
WORDS = {
    "literal": TEXTS,
    "resource": RESOURCES,
    "status": STATUSES,
    "attribute": ATTRIBUTES,
    "tag": TAGS,
    "zone": ZONES,
    "card": CARDS,
}
SIMPLEST = {
    **dict.fromkeys(["number", "any"], "1"),
    **dict.fromkeys(["actor", "entity"], "source"),
    **dict.fromkeys(["actors", "entities"], "enemies"),
    **dict.fromkeys(["numbers", "list", "options"], "[1, 2]"),
    "test": "true",
    "text": "'#2'",
    "cards": "source.zones.hand",
}
CHANCE_OF_A_MISTAKE = 0.02


def formula(dice, sort, variables=(), depth=2, forms=FORMS):
    class Parts(dict):
        def __missing__(self, word):
            if word in WORDS:
                return repr(dice.choice(WORDS[word]))
            if word == "variable":
                return dice.choice(["target", *variables, *variables])
            return formula(dice, word, variables, depth - 1, forms) if depth else SIMPLEST[word]

    if dice.random() < CHANCE_OF_A_MISTAKE:
        sort = dice.choice(list(FORMS))
    return dice.choice(forms[sort]).format_map(Parts())
