"""Turns a spectator's frames into lines for a terminal."""

from rich.text import Text

from tiltyard_protocol.frames import ActionTaken, EngineFrame, ResourceChanged
from tiltyard_protocol.patch import Json
from tiltyard_protocol.views import EntityView, Outcome, View

# The kinds of definition that frames name, and the field that holds each one's id.
ID_FIELDS = {
    "resources": "resourceId",
    "entities": "entityId",
    "cards": "cardId",
    "abilities": "abilityId",
    "actions": "actionId",
    "statuses": "statusId",
}


class Commentary:
    def __init__(self, pack: Json) -> None:
        self._names = {
            (kind, definition[id]): definition.get("displayName") or definition[id]
            for kind, id in ID_FIELDS.items()
            for definition in pack.get(kind, ())
        }

    def describe_start(self, view: View) -> list[Text]:
        actors = {id: row for id, row in view["entities"].items() if "sideId" in row}
        lines = [
            Text(f"{id} is {self._name(row['definitionId'], 'entities')}: {self._describe_resources(row)}")
            for id, row in actors.items()
        ]
        return [*lines, _describe_turn(view)] if "activeId" in view["flow"] else lines

    def describe_frame(self, frame: EngineFrame, view: View) -> Text | None:
        """`view` must have the frame's patch applied. Frames that only move cards get no line."""
        match frame["type"]:
            case "turn.started":
                return _describe_turn(view)
            case "card.played":
                card = self._name(frame["definitionId"], "cards")
                return Text(f"  {frame['actorId']} plays {card}{self._describe_targets(frame, view)}", "cyan")
            case "action.taken":
                action = self._name(frame["definitionId"], "abilities", "actions")
                return Text(
                    f"  {frame['actorId']} uses {action}{self._describe_targets(frame, view)}", "cyan"
                )
            case "combat.reaction.fizzled":
                action = self._name(frame["definitionId"], "cards", "abilities", "actions")
                return Text(f"    {frame['actorId']}'s {action} fizzles ({frame['reason']})", "magenta")
            case "resource.changed" if frame["reason"] == "cost":
                resource = self._name(frame["resourceId"], "resources")
                return Text(
                    f"    {frame['targetId']} pays {frame['before'] - frame['after']:g} {resource}", "dim"
                )
            case "resource.changed" if frame["reason"] != "regeneration":
                return self._describe_change(frame, view)
            case "status.applied":
                status = self._name(frame["statusId"], "statuses")
                return Text(f"    {frame['targetId']} has {status} {frame['after']}")
            case "actor.spawned":
                return Text(f"    {frame['actorId']} joins the fight")
            case "actor.defeated":
                return Text(f"    {frame['actorId']} falls", "bold red")
        return None

    def describe_outcome(self, outcome: Outcome) -> Text:
        verdict = f"{' and '.join(outcome['winners'])} wins" if outcome["winners"] else "It is a draw"
        return Text(f"\n{verdict} ({outcome['reason']}).", "bold")

    def _describe_change(self, frame: ResourceChanged, view: View) -> Text | None:
        before, after = frame["before"], frame["after"]
        if before == after:
            return None
        what = f"{frame.get('field', '').lower()} {self._name(frame['resourceId'], 'resources')}".strip()
        whose = self._entity_name(frame["targetId"], view)
        return Text(f"    {whose}'s {what}: {before} -> {after}", "red" if after < before else "green")

    def _describe_targets(self, frame: ActionTaken, view: View) -> str:
        targets = [self._entity_name(id, view) for id in frame.get("targetIds", ()) if id != frame["actorId"]]
        return f" at {', '.join(targets)}" if targets else ""

    def _entity_name(self, id: str, view: View) -> str:
        row = view["entities"].get(id)
        return id if not row or "sideId" in row else self._name(row["definitionId"], *ID_FIELDS)

    def _describe_resources(self, row: EntityView) -> str:
        pools = row.get("resources", {}).items()
        return ", ".join(f"{self._name(id, 'resources')} {pool['current']}" for id, pool in pools)

    def _name(self, id: str, *kinds: str) -> str:
        return next((str(self._names[kind, id]) for kind in kinds if (kind, id) in self._names), id)


def _describe_turn(view: View) -> Text:
    return Text(f"\nTurn {view['flow']['turn']}: {view['flow']['activeId']}", "bold")
