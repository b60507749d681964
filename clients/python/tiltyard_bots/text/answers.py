"""Reads a move from an answer in text."""

import re

from tiltyard_protocol.prompts import LegalAction

INSTRUCTIONS = (
    "Choose the action that best helps you win. End your answer with a line that has only its number. "
    "If the action has options to pick, add their numbers, as in `2: 1 4`."
)
# A word such as "p2" holds no number. "-1", "1.5" and "1-3" are read whole, so that they match nothing.
_NUMBER = re.compile(r"(?<![\w@])-?\d+(?:[.\-–]\d+)*(?!\w)")
# Numbers with no word before or between them.
_PICKS = re.compile(rf"(?:\W*?{_NUMBER.pattern})*")
_WORD = re.compile(r"[^\W\d]\w*")
_TAG = re.compile(r"</?[a-z_]+>")
# These may come before the number, as in "My final answer is 2". After any other, it may be an amount.
_OPENING_WORDS = {"i", "my", "the", "final", "answer", "action", "choice", "choose", "number", "is", "boxed"}
_NOT_ONLY_NUMBERS = "its last line must have only the action's number"


class UnusableAnswer(ValueError):
    """The message is for whoever gave the answer."""


def read_answer(answer: str, actions: list[tuple[str, LegalAction]]) -> LegalAction:
    """`actions` are those of a `Position`. Only the answer's last line with a letter or a digit counts."""
    line = next((line for line in reversed(answer.splitlines()) if any(map(str.isalnum, line))), "")
    line = _TAG.sub(" ", line)
    if not (first := _NUMBER.search(line)):
        raise UnusableAnswer("its last line has no number")
    if not _words(line[: first.start()]) <= _OPENING_WORDS:
        raise UnusableAnswer(_NOT_ONLY_NUMBERS)
    by_number = {str(number): labelled for number, labelled in enumerate(actions, 1)}
    if first[0] not in by_number:
        raise UnusableAnswer(f"the actions have the numbers 1 to {len(actions)}")
    label, action = by_number[first[0]]
    # An answer may repeat the label, such as "Play Wolf, place 1", whose numbers choose nothing.
    rest = re.sub(rf"{re.escape(label)}(?!\w)", " ", line[first.end() :])
    picks = next(_PICKS.finditer(rest))[0]
    remark = rest.removeprefix(picks)
    may_hold_picks = action.get("choose") and _NUMBER.search(remark)
    if re.search(r"\w", remark) and (may_hold_picks or not _confirms(remark, label, actions)):
        raise UnusableAnswer(_NOT_ONLY_NUMBERS)
    return _with_picks(action, _NUMBER.findall(picks))


def _confirms(remark: str, label: str, actions: list[tuple[str, LegalAction]]) -> bool:
    """Whether it is set off from the number, unlike in "3 mana", and names this action and no other."""
    named = _words(remark) & _words(" ".join(label for label, _ in actions))
    return bool(re.match(r"\s*[^\w\s]", remark) and named and named <= _words(label))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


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
