"""Random legal loadouts, which bring in the cards that no preset has."""

from random import Random

from tiltyard_engine import Rules, allowed_loadouts, loadout_faults
from tiltyard_engine.play.payloads import SetLoadout
from tiltyard_protocol.loadouts import AllowedLoadouts, AllowedUnit
from tiltyard_protocol.patch import Json

# A mode's further rules can only be tried, so a loadout that breaks one is drawn again.
_TRIES = 20
# How far above its least size a list may be. A deck that is allowed 1,000 cards would show few of them.
_MOST_EXTRA = 10


def random_loadout(rules: Rules, mode_id: str, options: dict[str, str], dice: Random) -> Json:
    """One time in four it is a preset, as it is when no legal loadout is found."""
    general = allowed_loadouts(rules, mode_id, None, options)
    presets = general["presetIds"]
    for _ in range(0 if presets and dice.random() < 0.25 else _TRIES):
        hero = dice.choice(general["heroIds"]) if general.get("heroIds") else None
        allowed = allowed_loadouts(rules, mode_id, hero, options) if hero else general
        drawn = _draw_parts(allowed, dice) | ({"heroId": hero} if hero else {})
        loadout = SetLoadout.read("loadout", {"loadout": drawn}).loadout
        if loadout and not loadout_faults(rules, mode_id, loadout, options):
            return drawn
    return {"presetId": dice.choice(presets)} if presets else {}


def _draw_parts(allowed: AllowedLoadouts, dice: Random) -> Json:
    loadout: Json = {}
    if deck := allowed.get("deck"):
        copies = [min(card["copies"], deck["min"] + _MOST_EXTRA) for card in deck["cards"]]
        cards = _draw(copies, deck["min"], deck["max"], dice)
        loadout["deck"] = [
            {"cardId": card["cardId"], "upgrade": dice.randint(0, card["maxUpgrade"])}
            for card in [deck["cards"][index] for index in cards]
        ]
    if relics := allowed.get("relics"):
        loadout["relics"] = _draw_ids(relics["relicIds"], relics["min"], relics["max"], dice)
    if team := allowed.get("team"):
        units = _draw([unit["copies"] for unit in team["units"]], team["min"], team["max"], dice)
        loadout["team"] = [_draw_member(team["units"][index], dice) for index in units]
    return loadout


def _draw_member(unit: AllowedUnit, dice: Random) -> Json:
    member: Json = {"definitionId": unit["definitionId"]}
    for field, picks in ("abilities", unit.get("abilities")), ("relics", unit.get("relics")):
        if picks:
            member[field] = _draw_ids(picks["ids"], picks["min"], picks["max"], dice)
    return member


def _draw_ids(ids: list[str], least: int, most: int, dice: Random) -> list[str]:
    return [ids[index] for index in _draw([1] * len(ids), least, most, dice)]


def _draw(copies: list[int], least: int, most: int, dice: Random) -> list[int]:
    """Indexes into `copies`, each at most that often."""
    pool = [index for index, count in enumerate(copies) for _ in range(count)]
    size = dice.randint(least, max(least, min(most, least + _MOST_EXTRA)))
    return dice.sample(pool, max(0, min(size, len(pool))))
