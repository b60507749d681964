"""Loadouts: the deck, hero, relics and team that a player brings, and the mode's rules for them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat

from tiltyard_content.faults import closest_match, describe_unknown
from tiltyard_content.schema import loadouts as schema
from tiltyard_content.schema.entities import Cards, Copies
from tiltyard_content.schema.modes import Participant
from tiltyard_engine.kernel.queries import scope_of
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.errors import ContentFault, illegal
from tiltyard_engine.model.rows import DeckItem, Loadout, Scope, TeamMember, replace
from tiltyard_engine.model.rules import Formula, LoadoutRules, PickRules, TeamRules, definition_key
from tiltyard_engine.model.state import TABLE, loadout_key
from tiltyard_engine.model.values import MAX_VALUE_ITEMS
from tiltyard_protocol.loadouts import AllowedDeck, AllowedLoadouts, AllowedPicks, AllowedTeam, AllowedUnit

# Finding the nearest id is slow, so only this many misspelt ids get a suggestion.
_MAX_SUGGESTIONS = 5
_NOUNS = {
    "card": ("card", "cards"),
    "relic": ("relic", "relics"),
    "ability": ("ability", "abilities"),
    "actor": ("unit", "units"),
}


def resolve(tx: Transaction, seat: str, brought: schema.Loadout) -> tuple[Loadout, list[str]]:
    """The loadout with its preset filled in, and every rule that it breaks."""
    rules, mode_id = tx.mode.loadout, tx.mode.spec.mode_id
    if rules is None:
        return Loadout(seat), [f"mode {mode_id!r} takes no loadout"]
    presets = {id: one for id, one in tx.rules.presets.items() if one.mode_id in (None, mode_id)}
    preset_id = brought.preset_id or rules.spec.default_preset_id
    if preset_id and preset_id not in presets:
        return Loadout(seat), [describe_unknown("preset", preset_id, presets)]
    preset = presets[preset_id] if preset_id else brought
    team = preset.team if brought.team is None else brought.team
    # The default preset's hero and relics go with its deck.
    if brought.deck is not None and not brought.preset_id:
        preset = brought
    deck = preset.deck if brought.deck is None else brought.deck
    relics = preset.relics if brought.relics is None else brought.relics
    items = None if deck is None else tuple([item for item in map(_deck_item, deck) if item.count])
    members = None if team is None else tuple(map(_team_member, team))
    loadout = Loadout(seat, items, brought.hero_id or preset.hero_id, relics or (), members)
    if loadout == Loadout(seat):
        # With nothing brought, the seat is as the pack defines it.
        return loadout, []
    return loadout, list(dict.fromkeys(_faults(tx, rules, loadout)))


def allowed_parts(tx: Transaction, hero: str | None, preset_ids: list[str]) -> AllowedLoadouts:
    """The cards, heroes and relics from which a player of this hero may choose."""
    if (rules := tx.mode.loadout) is None:
        raise illegal(f"mode {tx.mode.spec.mode_id!r} takes no loadout")
    scope, allowed = _scope(Loadout(TABLE, hero=hero)), AllowedLoadouts(presetIds=preset_ids)
    if rules.heroes:
        allowed["heroIds"] = _allowed(tx, "actor", rules.heroes, scope)
    if hero and hero not in allowed.get("heroIds", ()):
        raise illegal(describe_unknown("hero", hero, allowed.get("heroIds", ())))
    if rules.deck:
        allowed["deck"] = _allowed_deck(tx, rules, rules.deck, scope)
    if relics := rules.relics:
        allowed["relics"] = {
            "relicIds": _allowed(tx, "relic", relics.options, scope),
            "min": relics.minimum(tx, scope),
            "max": relics.maximum(tx, scope),
        }
    if rules.team:
        allowed["team"] = allowed_team(tx, rules.team, scope)
    return allowed


def with_loadouts(tx: Transaction, participants: Sequence[Participant]) -> list[Participant]:
    """Each seat with its hero and relics, and then its team, which replaces the units that it had."""
    changed = []
    for one in participants:
        loadout = tx.rows.get(loadout_key(one.commander or one.instance_id))
        if loadout is None or (one.commander and loadout.team is None):
            changed.append(one)
        elif not one.commander:
            hero, relics = loadout.hero or one.definition_id, one.relics + loadout.relics
            changed.append(replace(one, definition_id=hero, relics=relics))
            changed += [tx.rules.staged_units.get(unit.instance_id, unit) for unit in team_units(tx, loadout)]
    return changed


def team_units(tx: Transaction, loadout: Loadout) -> list[Participant]:
    return [team_unit(tx, loadout.seat, *pair) for pair in enumerate(loadout.team or ())]


def team_unit(tx: Transaction, seat: str, index: int, member: TeamMember) -> Participant:
    """Its id tells nothing of what it is."""
    team = tx.mode.loadout and tx.mode.loadout.team
    spec = team.spec if team else schema.TeamRules("")
    return Participant(
        f"{seat}_{index + 1}",
        member.definition,
        abilities=member.abilities,
        relics=member.relics,
        commander=seat,
        takes_turns=spec.takes_turns,
        on_field=spec.on_field is None or index < spec.on_field,
    )


def allowed_team(tx: Transaction, rules: TeamRules, scope: Scope) -> AllowedTeam:
    most, allowed = min(rules.units.maximum(tx, scope), tx.mode.spec.max_units), []
    for id in _allowed(tx, "actor", rules.units.options, scope):
        copies = rules.units.copies(tx, scope | {"option": id}) if rules.units.copies else most
        allowed.append(AllowedUnit(definitionId=id, copies=min(most, copies)))
        if rules.abilities:
            allowed[-1]["abilities"] = _allowed_picks(tx, "ability", rules.abilities, scope | {"unit": id})
        if rules.relics:
            allowed[-1]["relics"] = _allowed_picks(tx, "relic", rules.relics, scope | {"unit": id})
    return {"units": allowed, "min": rules.units.minimum(tx, scope), "max": most}


def _allowed_picks(tx: Transaction, kind: str, rules: PickRules, scope: Scope) -> AllowedPicks:
    ids = _allowed(tx, kind, rules.options, scope)
    return {"ids": ids, "min": rules.minimum(tx, scope), "max": rules.maximum(tx, scope)}


def deck_of(tx: Transaction, actor: str) -> Cards:
    """The deck that an actor has brought, or else its definition's."""
    loadout = tx.rows.get(loadout_key(actor))
    if loadout is None or loadout.deck is None:
        return tx.definition(actor).actor.deck
    return tuple([Copies(item.card, item.count, item.upgrade) for item in loadout.deck])


def legal_cards(tx: Transaction, actor: str, max_copies: int) -> Cards:
    """Every card that this actor could have brought, in as many copies as it could have, up to a bound."""
    deck = tx.mode.loadout and tx.mode.loadout.deck
    if not deck:
        return ()
    scope = _scope(Loadout(actor, hero=tx.definition(actor).id))
    size = min(deck.maximum(tx, scope), max_copies)
    return tuple(
        Copies(card, min(size, deck.copies(tx, scope | {"option": card})) if deck.copies else size)
        for card in _allowed(tx, "card", deck.options, scope)
    )


def _allowed_deck(tx: Transaction, rules: LoadoutRules, deck: PickRules, scope: Scope) -> AllowedDeck:
    most = min(deck.maximum(tx, scope), MAX_VALUE_ITEMS)
    return {
        "cards": [
            {
                "cardId": card,
                "copies": min(most, deck.copies(tx, scope | {"option": card})) if deck.copies else most,
                "maxUpgrade": _max_upgrade(tx, rules, card, scope),
            }
            for card in _allowed(tx, "card", deck.options, scope)
        ],
        "min": deck.minimum(tx, scope),
        "max": most,
    }


def _max_upgrade(tx: Transaction, rules: LoadoutRules, card: str, scope: Scope) -> int:
    allowed = rules.max_upgrade(tx, scope | {"option": card}) if rules.max_upgrade else 0
    return min(allowed, tx.rules.definitions[definition_key("card", card)].highest_upgrade)


def _deck_item(entry: str | schema.DeckItem) -> DeckItem:
    return (
        DeckItem(entry, 1) if isinstance(entry, str) else DeckItem(entry.card_id, entry.count, entry.upgrade)
    )


def _team_member(entry: str | schema.TeamMember) -> TeamMember:
    if isinstance(entry, str):
        return TeamMember(entry)
    return TeamMember(entry.definition_id, entry.abilities, entry.relics)


def _scope(loadout: Loadout) -> Scope:
    return scope_of(TABLE) | {"hero": loadout.hero or ""}


def _faults(tx: Transaction, rules: LoadoutRules, loadout: Loadout) -> Iterator[str]:
    scope, cards = _scope(loadout), Counter[str]()
    for item in loadout.deck or ():
        cards[item.card] += item.count
    if loadout.hero:
        heroes = _allowed(tx, "actor", rules.heroes, scope) if rules.heroes else []
        if loadout.hero not in heroes:
            # The other rules may look the hero up, so they cannot be judged.
            yield f"the hero {loadout.hero!r} is not allowed; the heroes are {heroes}"
            return
    if loadout.deck is not None:
        yield from _list_faults(tx, "the deck", "card", rules.deck, cards, scope)
        yield from _upgrade_faults(tx, rules, loadout.deck, scope)
    if loadout.relics or rules.relics:
        yield from _list_faults(tx, "the loadout", "relic", rules.relics, Counter(loadout.relics), scope)
    team = loadout.team or ()
    if loadout.team is not None:
        yield from _team_faults(tx, rules.team, team, scope)
    # An id that the pack lacks has its fault already, and would only make a condition fail to run.
    deck = _defined(tx, "card", cards)
    scope |= {"deck": deck, "relics": _defined(tx, "relic", Counter(loadout.relics))}
    scope["team"] = _defined(tx, "actor", Counter([member.definition for member in team]))
    scope["teamAbilities"] = _defined(tx, "ability", Counter([id for one in team for id in one.abilities]))
    scope["teamRelics"] = _defined(tx, "relic", Counter([id for one in team for id in one.relics]))
    yield from (message for condition, message in rules.conditions if not condition(tx, scope))


def _team_faults(
    tx: Transaction, rules: TeamRules | None, team: tuple[TeamMember, ...], scope: Scope
) -> Iterator[str]:
    counts = Counter([member.definition for member in team])
    yield from _list_faults(tx, "the team", "actor", rules.units if rules else None, counts, scope)
    allowed = _allowed(tx, "actor", rules.units.options, scope) if rules else []
    for member in team:
        if rules and member.definition in allowed:
            whole, own = f"the unit {member.definition!r}", scope | {"unit": member.definition}
            for kind, picks, ids in [
                ("ability", rules.abilities, member.abilities),
                ("relic", rules.relics, member.relics),
            ]:
                yield from _list_faults(tx, whole, kind, picks, Counter(ids), own) if picks or ids else ()


def _list_faults(
    tx: Transaction, whole: str, kind: str, rules: PickRules | None, counts: Counter[str], scope: Scope
) -> Iterator[str]:
    """`whole` is what has the list, in words."""
    noun, nouns = _NOUNS[kind]
    if rules is None:
        yield f"this mode lets no player bring {nouns}" + (f" for {whole}" if "unit" in scope else "")
        return
    allowed, total = set(_allowed(tx, kind, rules.options, scope)), counts.total()
    held = f"{whole} has {total} {noun if total == 1 else nouns}"
    if total < (least := rules.minimum(tx, scope)):
        yield f"{held}, and needs at least {least}"
    bound = tx.mode.spec.max_units if kind == "actor" else MAX_VALUE_ITEMS
    if total > (most := min(rules.maximum(tx, scope), bound)):
        yield f"{held}, and may have at most {most}"
    for index, id in enumerate(id for id in counts if id not in allowed):
        if definition_key(kind, id) in tx.rules.definitions:
            yield f"the {noun} {id!r} is not allowed " + (
                f"for {whole}" if "unit" in scope else "in this mode"
            )
        else:
            meant = closest_match(id, allowed) if index < _MAX_SUGGESTIONS else None
            yield f"there is no {noun} {id!r}" + (f" (did you mean {meant!r}?)" if meant else "")
    for id, count in counts.items() if rules.copies else ():
        if id in allowed and rules.copies and count > (limit := rules.copies(tx, scope | {"option": id})):
            yield f"{whole} has {count} of {id!r}, and may have at most {limit}"


def _upgrade_faults(
    tx: Transaction, rules: LoadoutRules, deck: tuple[DeckItem, ...], scope: Scope
) -> Iterator[str]:
    for item in deck:
        is_upgraded = item.upgrade and definition_key("card", item.card) in tx.rules.definitions
        if is_upgraded and item.upgrade > (limit := _max_upgrade(tx, rules, item.card, scope)):
            yield f"{item.card!r} has the upgrade {item.upgrade}, and may have at most {limit}"


def _allowed(tx: Transaction, kind: str, options: Formula, scope: Scope) -> list[str]:
    ids = list(dict.fromkeys(options(tx, scope)))
    if any(
        type(id) is not str or "+" in id or definition_key(kind, id) not in tx.rules.definitions for id in ids
    ):
        raise ContentFault(f"a loadout's option that is the id of no {kind}")
    return ids


def _defined(tx: Transaction, kind: str, counts: Counter[str]) -> list[str]:
    known = [id for id in counts if definition_key(kind, id) in tx.rules.definitions]
    return list(islice(chain.from_iterable(repeat(id, counts[id]) for id in known), MAX_VALUE_ITEMS))
