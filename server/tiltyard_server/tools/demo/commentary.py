"""Turns a spectator's frames into lines for a terminal."""

from rich.text import Text

from tiltyard_protocol.frames import ActionTaken, EngineFrame, ResourceChanged, StatChanged, StatusChanged
from tiltyard_protocol.patch import Json
from tiltyard_protocol.views import Outcome, View

# The kinds of definition that frames name, and the field that holds each one's id.
ID_FIELDS = {
    "resources": "resourceId",
    "entities": "entityId",
    "cards": "cardId",
    "abilities": "abilityId",
    "actions": "actionId",
    "statuses": "statusId",
    "relics": "relicId",
}
# What a frame that only names an actor says of it, and in which style.
_ACTOR_EVENTS = {
    "action.committed": ("has chosen", "dim"),
    "actor.spawned": ("joins the fight", ""),
    "actor.defeated": ("falls", "bold red"),
    "actor.revived": ("comes back", "bold green"),
    "actor.dismissed": ("is sent away", ""),
    "field.entered": ("takes the field", ""),
    "field.left": ("leaves the field", ""),
}


class Commentary:
    def __init__(self, pack: Json) -> None:
        self._names = {
            (kind, definition[id]): definition.get("displayName") or definition[id]
            for kind, id in ID_FIELDS.items()
            for definition in pack.get(kind, ())
        }

    def describe_start(self, view: View) -> list[Text]:
        lines = [Text(self._introduce(id, view)) for id in view["zones"]["table/actors"]["ids"]]
        if "committing" in view["flow"]:
            return [*lines, _describe_round(view)]
        return [*lines, self._describe_turn(view)] if "activeId" in view["flow"] else lines

    def describe_frame(self, frame: EngineFrame, view: View) -> Text | None:
        """`view` must have the frame's patch applied. Frames that only move cards get no line."""
        actor = self._entity_name(str(frame.get("actorId", "")), view)
        match frame["type"]:
            case "turn.started":
                # The turns that play commits are part of their round.
                return None if "committed" in view["flow"] else self._describe_turn(view)
            case "commits.opened":
                return _describe_round(view)
            case "card.played" if "definitionId" not in frame:
                return Text(f"  {actor} plays a card face down", "cyan")
            case "card.played":
                card = self._name(frame["definitionId"], "cards")
                return Text(f"  {actor} plays {card}{self._describe_targets(frame, view)}", "cyan")
            case "action.taken":
                action = self._name(frame["definitionId"], "abilities", "actions")
                return Text(f"  {actor} uses {action}{self._describe_targets(frame, view)}", "cyan")
            case "action.performed":
                action = self._name(
                    frame.get("definitionId", "a hidden card"), "cards", "abilities", "actions"
                )
                return Text(f"    {actor} performs {action}{self._describe_targets(frame, view)}", "cyan")
            case "rule.triggered" if "name" in frame:
                # Without this line, the rule's changes would seem to come from the last card.
                return Text(f"  {frame['name']}", "magenta")
            case "combat.reaction.fizzled":
                action = self._name(frame["definitionId"], "cards", "abilities", "actions")
                return Text(f"    {actor}'s {action} fizzles ({frame['reason']})", "magenta")
            case "action.fizzled":
                return Text(f"    {actor}'s action fizzles ({frame['reason']})", "magenta")
            case "card.revealed":
                names = [self._name(card["definitionId"], *ID_FIELDS) for card in frame["cards"]]
                return Text(f"    Revealed: {', '.join(names)}", "magenta")
            case "resource.changed" if frame["reason"] == "cost":
                payer, resource = self._target_name(frame, view), self._name(frame["resourceId"], "resources")
                return Text(f"    {payer} pays {frame['before'] - frame['after']:g} {resource}", "dim")
            case "resource.changed" if frame["reason"] not in ("regeneration", "stat"):
                what = f"{frame.get('field', '').lower()} {self._name(frame['resourceId'], 'resources')}"
                return self._describe_change(what.strip(), frame, view)
            case "stat.changed":
                return self._describe_change(frame["statId"], frame, view)
            case "status.applied":
                status = self._name(frame["statusId"], "statuses")
                return Text(f"    {self._target_name(frame, view)} has {status} {frame['after']}")
            case "actor.commander_changed" if frame["commanderId"] == frame["actorId"]:
                return Text(f"    {actor} fights on its own again")
            case "actor.commander_changed":
                unit = self._name(view["entities"][frame["actorId"]]["definitionId"], "entities")
                return Text(f"    {unit} now fights for {frame['commanderId']}")
            case type if type in _ACTOR_EVENTS:
                words, style = _ACTOR_EVENTS[type]
                return Text(f"    {actor} {words}", style)
        return None

    def describe_outcome(self, outcome: Outcome) -> Text:
        verdict = f"{' and '.join(outcome['winners'])} wins" if outcome["winners"] else "It is a draw"
        return Text(f"\n{verdict} ({outcome['reason']}).", "bold")

    def _introduce(self, id: str, view: View) -> str:
        row = view["entities"][id]
        facts = [
            f"{self._name(name, 'resources')} {pool['current']}"
            for name, pool in row.get("resources", {}).items()
        ]
        facts += [f"{name} {value}" for name, value in row.get("stats", {}).items()]
        if unseen := [unit for unit in row.get("unitIds", ()) if unit not in view["entities"]]:
            facts.append(f"{len(unseen)} unseen on the bench")
        verb = f"{row['commanderId']} has" if "commanderId" in row else f"{id} is"
        return f"{verb} {self._name(row['definitionId'], 'entities')}: {', '.join(facts)}".removesuffix(": ")

    def _describe_turn(self, view: View) -> Text:
        return Text(
            f"\nTurn {view['flow']['turn']}: {self._entity_name(view['flow']['activeId'], view)}", "bold"
        )

    def _describe_change(self, what: str, frame: ResourceChanged | StatChanged, view: View) -> Text | None:
        before, after = frame["before"], frame["after"]
        if before == after:
            return None
        whose = self._target_name(frame, view)
        return Text(f"    {whose}'s {what}: {before} -> {after}", "red" if after < before else "green")

    def _describe_targets(self, frame: ActionTaken, view: View) -> str:
        targets = [self._entity_name(id, view) for id in frame.get("targetIds", ()) if id != frame["actorId"]]
        return f" at {', '.join(targets)}" if targets else ""

    def _target_name(self, frame: ResourceChanged | StatChanged | StatusChanged, view: View) -> str:
        return self._entity_name(frame.get("targetId", "a hidden card"), view)

    def _entity_name(self, id: str, view: View) -> str:
        """A unit's id may tell nothing, so it goes by its commander and its kind."""
        row = view["entities"].get(id)
        if row and "commanderId" in row:
            return f"{row['commanderId']}'s {self._name(row['definitionId'], 'entities')}"
        return (
            id if not row or row["kind"] in ("actor", "mode") else self._name(row["definitionId"], *ID_FIELDS)
        )

    def _name(self, id: str, *kinds: str) -> str:
        return next((str(self._names[kind, id]) for kind in kinds if (kind, id) in self._names), id)


def _describe_round(view: View) -> Text:
    return Text(f"\nRound {view['flow']['round']}", "bold")
