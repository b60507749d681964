"""A pack whose players bring a team of units beside their deck."""

TEAM = [
    {"definitionId": "dog", "abilities": ["dig"], "relics": []},
    {"definitionId": "cat", "abilities": [], "relics": []},
]


def seat(id):
    return {"instanceId": id, "definitionId": "keeper", "sideId": id, "controllerBinding": {"kind": "Player"}}


PACK = {
    "packId": "kennel",
    "entities": [{"entityId": id} for id in ("keeper", "cat", "dog")],
    "abilities": [{"abilityId": "dig"}],
    "cards": [{"cardId": "bone"}],
    "loadouts": [{"presetId": "pets", "deck": ["bone"], "team": TEAM}],
    "modes": [
        {
            "modeId": "kennel",
            "loadout": {
                "deck": {"from": "['bone']"},
                "team": {"from": "['cat', 'dog']", "abilities": {"from": "['dig']"}},
                "defaultPresetId": "pets",
            },
        }
    ],
    "encounters": [{"encounterId": "kennel", "modeId": "kennel", "participants": [seat("p1"), seat("p2")]}],
}
