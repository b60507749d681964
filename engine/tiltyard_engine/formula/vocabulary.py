"""The words of the formula language, each with the Python that it stands for.

`g` is the game and `s` the scope. In a property, `{0}` is the entity.
"""

NAMES = {
    "true": "True",
    "false": "False",
    "table": "'table'",
    "owner": "g.rows[s['self']].owner",
    "actors": "living(g)",
    "fallen": "[a for a in g.members(ACTORS) if not g.rows[a].actor.alive]",
    "players": "[a for a in living(g) if g.rows[a].actor.seat]",
    "enemies": "related(g, s['source'], 'Enemy')",
    "allies": "related(g, s['source'], 'Ally')",
    "stack": "list(g.members('table/stack'))",
    "active": "flow(g).active",
    "queue": "list(flow(g).queue)",
    "round": "flow(g).round",
    "turn": "flow(g).turn",
    "phase": "flow(g).phase",
    "isExtraTurn": "flow(g).is_extra_turn",
    "encounterId": "flow(g).encounter",
    "inBattle": "g.in_battle",
    "path": "list(g.rows['$run'].path)",
}

PROPERTIES = {
    "kind": "g.definition({0}).kind",
    "definitionId": "g.definition({0}).id",
    "tags": "sorted(tags_of(g, {0}))",
    "upgrade": "g.definition({0}).upgrade",
    "upgradable": "(g.definition({0}).upgrade < g.definition({0}).highest_upgrade)",
    "owner": "g.rows[{0}].owner",
    "zone": "g.rows[{0}].zone.partition('/')[2]",
    "index": "g.members(g.rows[{0}].zone).index({0})",
    "stacks": "g.rows[{0}].stacks",
    "duration": "(g.rows[{0}].duration or 0)",
    "side": "side_of(g, {0})",
    "enemies": "related(g, {0}, 'Enemy')",
    "allies": "related(g, {0}, 'Ally')",
    "alive": "g.rows[{0}].actor.alive",
    "isPlayer": "g.rows[{0}].actor.seat",
    "row": "g.rows[{0}].actor.row",
    "column": "g.rows[{0}].actor.column",
    "lastAction": "g.rows[{0}].actor.last_action",
    "intent": "first([i.action_id for i in [g.rows[{0}].actor.intent] if i])",
    "targets": "g.rows[{0}].pending.scope.get('targets', [])",
    "card": "g.rows[{0}].pending.scope['self']",
}

# A property that takes a name, with what that name must be.
KEYED_PROPERTIES = {
    "attributes": ("attribute", "attribute(g, {0}, {1})"),
    "zones": ("zone", "list(contents(g, {0}, {1}))"),
    "statuses": ("status", "stacks_of(g, {0}, {1})"),
    "values": ("value", "g.definition({0}).values.get({1}, 0)"),
}

KEYED_NAMES = {
    "tables": ("table", "tables[{0}]"),
    "options": ("option", "g.rows['$run'].options.get({0}, '')"),
    "statistics": ("statistic", "g.rows['$run'].statistics.get({0}, 0)"),
}

# What the texts that these are compared with must name.
KINDS_OF_ID = {
    "tags": "tag",
    "definitionId": "definition",
    "resourceId": "resource",
    "statusId": "status",
    **dict.fromkeys(["phase", "phaseId"], "phase"),
    **dict.fromkeys(["zone", "zoneId", "fromZoneId"], "zone"),
    **dict.fromkeys(["actionId", "lastAction", "intent"], "action"),
}

POOL_FIELDS = {
    "current": "{0}.current",
    "minimum": "{0}.minimum",
    "maximum": "{0}.maximum",
    "percent": "percent({0})",
}

# The least and the most arguments, and the Python, in which `{all}` stands for all of them.
FUNCTIONS = {
    "min": (1, 99, "min({all})"),
    "max": (1, 99, "max({all})"),
    "abs": (1, 1, "abs({0})"),
    "floor": (1, 1, "floor({0})"),
    "ceil": (1, 1, "ceil({0})"),
    "round": (1, 1, "round_half_away({0})"),
    "clamp": (3, 3, "min(max({0}, {1}), {2})"),
    "count": (1, 1, "len({0})"),
    "sum": (1, 1, "total({0})"),
    "any": (1, 1, "any({0})"),
    "all": (1, 1, "all({0})"),
    "first": (1, 1, "first({0})"),
    "last": (1, 1, "first({0}[-1:])"),
    "range": (1, 2, "span({all})"),
    "sorted": (1, 1, "sorted({0})"),
    "reversed": (1, 1, "{0}[::-1]"),
    "unique": (1, 1, "unique({0})"),
    "position": (2, 2, "{0}.index({1})"),
    "occurrences": (2, 2, "{0}.count({1})"),
    "keys": (1, 1, "sorted({0}.keys())"),
    "exists": (1, 1, "exists(g, {0})"),
    "actor": (1, 1, "({0} if exists(g, {0}) else '')"),
    "relation": (2, 2, "relation(g, side_of(g, {0}), side_of(g, {1}))"),
    "front": (1, 1, "outermost_row(g, {0}, True)"),
    "back": (1, 1, "outermost_row(g, {0}, False)"),
    "neighbours": (1, 1, "neighbours(g, {0})"),
    "definitions": (1, 99, "definitions(g, {all})"),
}

# These take `key for item in items`, and give items.
RANKINGS = {
    "lowest": "first(ordered({0}))",
    "highest": "first(ordered({0}, True))",
    "ascending": "ordered({0})",
    "descending": "ordered({0}, True)",
}
