"""Compares the numbers that `random_player.js` read on the page with the frames that followed."""

from collections import Counter, defaultdict
from itertools import takewhile

PLAYS = "card.played", "action.taken"


def is_estimate(text):
    return "≈" in text or text == "X"


def to_number(text):
    return float(text.replace("−", "-").replace(",", ""))


def with_amounts(frames):
    """Each change by an effect, with its amount before Block or the like took a part."""
    absorbed = 0
    for frame in frames:
        if frame["type"] != "resource.changed":
            continue
        if frame["reason"] == "settlement":
            absorbed += frame["before"] - frame["after"]
        else:
            yield frame, frame["applications"][0]["value"] + absorbed
            absorbed = 0


def until(frames, *types):
    return list(takewhile(lambda frame: frame["type"] not in types, frames))


def reveals_a_holding(frame):
    entities = frame.get("patch", {}).get("entities", {}).values()
    return any(entity and entity.get("kind") in ("ability", "relic") for entity in entities)


class Comparison:
    """`counts` says how many numbers of each sort were compared, and `wrong` lists those that differed."""

    def __init__(self, rules):
        self.counts, self.wrong = Counter(), []
        self._effects = defaultdict(set)
        self._max_stacks = {status.status_id: status.max_stacks for status in rules.pack.statuses}
        for definition in rules.definitions.values():
            for name, number in definition.numbers.items():
                if number.amount:
                    self._effects[name].add(number.amount.label)

    def add_game(self, record):
        seat = record["seatId"]
        for command in record["commands"]:
            shown, frames = command["shown"], record["frames"][command["firstFrame"] :]
            # A card's numbers hold if nobody responds, and a forecast if the seat only passes.
            if command["type"] == "PLAY_CARD":
                card = shown["hand"][command["payload"]["cardInstanceId"]]
                self._card("card", card, until(frames[1:], *PLAYS, "turn.started", "choice.opened"))
            elif command["type"] == "PASS_PRIORITY" and len(shown["stack"]) == 1:
                self._card("stack", shown["stack"][0], until(frames, *PLAYS, "turn.started", "choice.opened"))
            elif command["type"] == "END_TURN":
                self._turn(shown, frames, seat)
            elif shown["move"] and command["type"] == "EXECUTE_ACTION":
                self._commit(shown["move"], command["payload"]["actorId"], frames)
            elif shown["factors"] and any(frame["type"] in PLAYS for frame in frames[:1]):
                self._factors(shown["factors"], until(frames[1:], *PLAYS))

    def _compare(self, sort, shown, happened, context):
        self.counts[sort] += 1
        if shown != happened:
            self.wrong.append(f"{sort}: showed {shown}, but {happened} followed: {context}")

    def _commit(self, numbers, actor, frames):
        """If the move comes first in its round, even an estimate holds until something hidden acts."""
        frames = until(frames, "commits.opened")
        first = next((index for index, frame in enumerate(frames) if frame["type"] in PLAYS), None)
        if first is not None and frames[first]["actorId"] == actor:
            turn = until(frames[first + 1 :], "turn.started", "choice.opened")
            foreseen = list(takewhile(lambda frame: not reveals_a_holding(frame), turn))
            self._card("move", {name: text.removeprefix("≈") for name, text in numbers.items()}, foreseen)

    def _card(self, sort, numbers, frames):
        for name, text in numbers.items():
            if is_estimate(text):
                continue
            first_by_target = {}
            for frame, amount in with_amounts(frames):
                if self._is_named(name, frame):
                    first_by_target.setdefault(frame["targetId"], amount)
            amounts = list(first_by_target.values())
            applied = [one for one in frames if one["type"] == "status.applied" and one["statusId"] == name]
            # A status that has reached its limit may have taken fewer stacks than were given.
            amounts += [
                one["after"] - one["before"] for one in applied[:1] if one["after"] != self._max_stacks[name]
            ]
            low, high = to_number(text.split("–")[0]), to_number(text.split("–")[-1])
            for amount in amounts:
                self._compare(sort, min(max(amount, low), high), amount, f"{{{name}}} read {text}")

    def _is_named(self, name, frame):
        """A card that has gone to a hidden zone does not tell which of its effects a frame is from."""
        effect = frame["applications"][0]["mutationId"]
        if effect == "hidden":
            return frame["reason"] != "cost" and name in (frame["reason"], frame["resourceId"])
        return effect in self._effects[name]

    def _turn(self, shown, frames, seat):
        frames = list(takewhile(lambda one: one["type"] not in PLAYS or one["actorId"] != seat, frames))
        turns = [index for index, one in enumerate(frames) if one["type"] == "turn.started"]
        own = [index for index in turns if frames[index]["actorId"] == seat]
        # Unless the seat's next turn was reached, some of the blows have not come.
        if not own:
            return
        for actor, intent in shown["intents"].items():
            start = next((index for index in turns if frames[index]["actorId"] == actor), own[0])
            if start < own[0] and not any(map(is_estimate, intent["damage"].values())):
                self._intent(actor, intent, until(frames[start + 1 :], "turn.started"))
        self._end_turn(shown, frames[: own[0]] + until(frames[own[0] + 1 :], "card.drawn", "turn.started"))

    def _intent(self, actor, intent, turn):
        play = next((frame for frame in turn if frame["type"] in PLAYS), None)
        happened = defaultdict(list)
        for frame, amount in with_amounts(turn if play else []):
            if frame["reason"] == "damage" and frame.get("causeId") == play.get("entityId"):
                happened[frame["targetId"]].append(amount)
        shown = {}
        for targets, text in intent["damage"].items():
            amount, _, times = text.partition("×")
            shown |= dict.fromkeys(targets.split(), [*map(to_number, amount.split("+"))] * int(times or 1))
        self._compare("intent", (intent["isSkipped"], shown), (not play, dict(happened)), actor)

    def _end_turn(self, shown, frames):
        for pool, text in shown["endTurn"].items():
            changes = [
                frame["after"] - frame["before"]
                for frame, _ in with_amounts(frames)
                if f"{frame['targetId']}/{frame['resourceId']}" == pool and frame["reason"] != "regeneration"
            ]
            if not is_estimate(text):
                self._compare("end turn", to_number(text), sum(changes), pool)

    def _factors(self, factors, frames):
        last = {
            f"{frame['targetId']}/{frame['resourceId']}": frame["after"] for frame, _ in with_amounts(frames)
        }
        for pool, text in factors.items():
            if pool in last and not is_estimate(text):
                self._compare("factor", to_number(text), round(last[pool], 2), pool)
