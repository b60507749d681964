"""Reads a move from an answer in text."""

import re

from tiltyard_protocol.prompts import LegalAction

INSTRUCTIONS = (
    "Choose the action that best helps you win. End your answer with a line that has only its number. "
    "If the action has options to pick, add their numbers, as in `2: 1 4`."
)
# A word such as "p2" holds no number. "-1", "1.5" and "1-3" are read whole, so that they match nothing.
_NUMBER = re.compile(r"(?<![\w@])-?\d+(?:[.\-–]\d+)*(?!\w)")


class UnusableAnswer(ValueError):
    """The message is for whoever gave the answer."""


def read_answer(answer: str, actions: list[tuple[str, LegalAction]]) -> LegalAction:
    """`actions` are those of a `Position`. Only the answer's last line with a letter or a digit counts."""
    line = next((line for line in reversed(answer.splitlines()) if any(map(str.isalnum, line))), "")
    if not (numbers := _NUMBER.findall(_without_labels(line, [label for label, _ in actions]))):
        raise UnusableAnswer("its last line has no number")
    by_number = {str(number): action for number, (_, action) in enumerate(actions, 1)}
    if numbers[0] not in by_number:
        raise UnusableAnswer(f"the actions have the numbers 1 to {len(actions)}")
    return _with_picks(by_number[numbers[0]], numbers[1:])


def _without_labels(line: str, labels: list[str]) -> str:
    """An answer may repeat a label, such as "Play Wolf, place 1", whose numbers choose nothing."""
    repeated = [label for label in labels if label in line and any(map(str.isalpha, label))]
    for label in sorted(repeated, key=len, reverse=True):
        line = re.sub(rf"{re.escape(label)}(?!\d)", " ", line)
    return line


def _with_picks(action: LegalAction, numbers: list[str]) -> LegalAction:
    choices = action.get("choose", [])
    options = [(choice["field"], option) for choice in choices for option in choice["options"]]
    by_number = {str(number): option for number, option in enumerate(options, 1)}
    if numbers and not options:
        raise UnusableAnswer("that action has no options, so the line must have one number")
    if not by_number.keys() >= set(numbers):
        raise UnusableAnswer(f"that action's options have the numbers 1 to {len(options)}")
    if len(set(numbers)) < len(numbers):
        raise UnusableAnswer("it picks an option twice")
    payload = dict(action["payload"])
    for choice in choices:
        field, least, most = choice["field"], choice["min"], choice["max"]
        payload[field] = [
            option for its_field, option in map(by_number.__getitem__, numbers) if its_field == field
        ]
        if not least <= len(payload[field]) <= most:
            raise UnusableAnswer(f"that action needs {least} to {most} options for {field}")
    return {"type": action["type"], "payload": payload}
