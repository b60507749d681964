"""The fullest table that must fit: 8 actors a side, each with statuses, and every kind of zone."""


def look(name, icon, color="#7c5cd6", **more):
    return {"displayName": name, "presentation": {"icon": icon, "color": color, **more}}


STATUSES = {"burn": ("Burn", "🔥"), "might": ("Might", "💪"), "hex": ("Hex", "🧿")}
RELICS = {"ring": "💍", "bell": "🔔", "flask": "🧪", "crown": "👑"}
FIGHTER = {
    "resources": {"health": {}, "guard": {"current": 5}},
    "statuses": {"burn": 12, "might": 2, "hex": 3},
}
MAGE = FIGHTER | {"resources": FIGHTER["resources"] | {"mana": {}}, "relics": list(RELICS)}
PILES = {"deck": ["spark"] * 9, "discard": ["spark"] * 3, "exhaust": ["spark"], "altar": ["totem", "totem"]}
SPELL = {"tags": ["reaction"], "targeting": {"from": "enemies"}, "cost": {"mana": 0}}


def unit(id, definition, side, **more):
    return {"instanceId": id, "definitionId": definition, "sideId": side, **more}


PACK = {
    "packId": "crowd",
    "presentation": {"summoner": "master", "backdrop": "peaks", "tags": {"reaction": "Answer"}},
    "resources": [
        look("Health", "❤️", "#d9484f", style="bar")
        | {"resourceId": "health", "defaultMax": 120, "defaultCurrent": 104}
        | {"thresholdPolicies": [{"policyId": "falls", "consequence": "DefeatOwner"}]},
        look("Guard", "🛡️", "#8fa6bd") | {"resourceId": "guard", "defaultMax": 99},
        look("Mana", "💧", "#3f8fe0", style="pips")
        | {"resourceId": "mana", "defaultMax": 8, "defaultCurrent": 6},
    ],
    "statuses": [look(*spec) | {"statusId": id, "maxStacks": 99} for id, spec in STATUSES.items()],
    "relics": [look(id.title(), icon, "#c9a227") | {"relicId": id} for id, icon in RELICS.items()],
    "abilities": [
        look("Meditate", "🧘") | {"abilityId": "meditate"},
        look("Crushing Blow", "🔨", "#c0392b")
        | {
            "abilityId": "crush",
            "description": "Deal {damage} damage.",
            "targeting": {"from": "enemies"},
            "effects": [{"type": "DAMAGE", "targetResource": "health", "amount": 11}],
        },
    ],
    "cards": [
        look("Chain Lightning", "⚡", "#d9a520")
        | SPELL
        | {"cardId": "spark", "description": "Deal 3 damage to an enemy, and 2 to each of its neighbours."},
        look("Frost Lance", "❄️", "#3f8fe0") | SPELL | {"cardId": "lance", "description": "Deal 4 damage."},
        look("Totem", "🗿") | {"cardId": "totem", "description": "It stands on an altar."},
    ],
    "entities": [
        look("The Chandler", "🧙") | MAGE | {"entityId": "hero", "abilities": ["meditate"]},
        look("Drowned Abbess", "🧛", "#3d7ea6")
        | MAGE
        | {"entityId": "rival", "gambit": [{"action": "lance", "target": "players"}]},
        look("Skeleton", "💀", "#7fd1c7")
        | FIGHTER
        | {"entityId": "minion", "attributes": {"master": "hero"}},
        look("Tomb Robber", "🧟", "#7a8b5c")
        | FIGHTER
        | {
            "entityId": "robber",
            "abilities": ["crush"],
            "publishesIntent": True,
            "gambit": [{"action": "crush", "target": "players"}],
        },
    ],
    "modes": [
        {
            "modeId": "crowd",
            "maxSeats": 16,
            "priority": {"eligible": "Targets"},
            "zones": [
                {"zoneId": "altar", "owner": "Order", "others": "Order", "active": True},
                {
                    "zoneId": "market",
                    "owner": "Order",
                    "others": "Order",
                    "sharedBy": "Everyone",
                    "cards": ["totem"],
                },
            ],
        }
    ],
    "encounters": [
        {
            "encounterId": "crowd",
            "modeId": "crowd",
            "description": "The air is thick with marsh gas: everything deals 50% more to everyone.",
            "influences": [{"bucket": "increased", "value": 50}],
            "participants": [
                unit(
                    "hero",
                    "hero",
                    "a",
                    controllerBinding={"kind": "Player"},
                    zones=PILES | {"hand": ["spark"] * 12},
                ),
                *(unit(f"minion_{n}", "minion", "a") for n in range(7)),
                unit("rival", "rival", "b", zones=PILES | {"hand": ["lance"] * 10}),
                *(unit(f"robber_{n}", "robber", "b", zones={"discard": ["totem"]}) for n in range(7)),
            ],
        }
    ],
}
