"""A campaign with no battle: a reward, a shop that also removes a card for pay, and another reward."""

HERO = {"instanceId": "me", "definitionId": "pedlar", "sideId": "us", "controllerBinding": {"kind": "Player"}}
REMOVE = {
    "type": "CHOOSE",
    "text": "Remove a card",
    "options": "source.zones.library",
    "children": [{"type": "DESTROY", "target": "chosen"}],
}
NODES = [
    {"nodeId": "chest", "kind": "Reward", "rewardPools": ["goods"], "next": ["stall"]},
    {
        "nodeId": "stall",
        "kind": "Shop",
        "rewardPools": ["goods"],
        "choices": [{"choiceId": "burn", "cost": {"gold": 7}, "outcome": {"effects": [REMOVE]}}],
        "next": ["home"],
    },
    {"nodeId": "home", "kind": "Reward", "rewardPools": ["goods"]},
]
FAIR = {
    "packId": "fair",
    "resources": [{"resourceId": "gold", "defaultCurrent": 50, "defaultMax": 99}],
    "entities": [{"entityId": "pedlar", "resources": {"gold": {}}, "deck": ["apple", "bread"]}],
    "cards": [{"cardId": "apple"}, {"cardId": "bread"}],
    "rewards": [{"rewardId": f"new_{id}", "cardId": id, "price": {"gold": 10}} for id in ("apple", "bread")],
    "rewardPools": [{"poolId": "goods", "rewards": ["new_apple", "new_bread"]}],
    "maps": [{"mapId": "lane", "start": ["chest"], "nodes": NODES}],
    "modes": [{"modeId": "fair", "solo": True, "mapId": "lane", "party": [HERO]}],
}
