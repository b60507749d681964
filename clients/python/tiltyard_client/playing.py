"""Plays a seat with a bot: a function from a view and its legal actions to one action."""

import inspect
from collections.abc import Awaitable, Callable
from random import Random

from tiltyard_client.connection import Connection
from tiltyard_protocol.prompts import LegalAction
from tiltyard_protocol.refusal import Refusal
from tiltyard_protocol.views import Outcome, View

Bot = Callable[[View, list[LegalAction]], LegalAction | Awaitable[LegalAction]]


def complete(action: LegalAction, random: Random | None = None) -> LegalAction:
    """Fill in what a legal action leaves to choose: at random, or else with the fewest, first options."""
    payload = dict(action.get("payload", {}))
    for choice in action.get("choose", ()):
        options, minimum = choice["options"], choice["min"]
        if not payload.get(choice["field"]):
            picked = (
                random.sample(options, random.randint(minimum, choice["max"]))
                if random
                else options[:minimum]
            )
            payload[choice["field"]] = picked
    return {"type": action["type"], "payload": payload}


def random_bot(random: Random | None = None) -> Bot:
    generator = random or Random()
    return lambda view, actions: complete(generator.choice(actions), generator)


async def play(connection: Connection, bot: Bot) -> Outcome:
    """Answer every prompt until the run is over, and return its outcome."""
    while not (outcome := connection.head.run_outcome):
        if connection.legal_actions:
            await _answer_prompt(connection, bot)
        await connection.until(lambda: connection.legal_actions or connection.head.run_outcome)
    return outcome


async def _answer_prompt(connection: Connection, bot: Bot) -> None:
    """If an action meets a fault in the pack, the bot chooses again from the other actions."""
    head, offered = connection.head, connection.legal_actions
    while offered:
        chosen = bot(connection.view, offered)
        action = complete(await chosen if inspect.isawaitable(chosen) else chosen)
        # The game may have moved on while the bot was deciding.
        if connection.head.sequence != head.sequence:
            return
        try:
            await connection.send(action["type"], action["payload"])
            return
        except Refusal as refusal:
            if refusal.code not in ("stale", "content_fault"):
                raise
            if refusal.code == "stale":
                break
            others = [legal for legal in offered if not _is_completion_of(action, legal)]
            if others == offered:
                # The bot chose an action that was not offered, so asking again would loop for ever.
                raise
            offered = others
    # Either the view is stale, or every action failed and the server will end the combat.
    await connection.until(lambda: connection.head is not head)


def _is_completion_of(action: LegalAction, legal: LegalAction) -> bool:
    open_fields = {choice["field"] for choice in legal.get("choose", ())}
    fixed = {field: value for field, value in legal.get("payload", {}).items() if field not in open_fields}
    return bool(action["type"] == legal["type"] and fixed.items() <= action["payload"].items())
