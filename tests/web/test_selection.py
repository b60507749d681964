"""What the table lets a player press, against the prompts of real games."""

import json
from random import Random

import pytest

from tests.web.node import evaluate
from tiltyard_bots import Greedy, arena, start
from tiltyard_client import complete
from tiltyard_web import FOLDER

# How many prompts to try. These games have many legal actions, and greedy tries each.
WITH_UNITS = {"warband": 40, "tamers-doubles": 12}

# Tries every sequence of presses, but takes a list's options only from the left.
EXPLORE = """
    const { Catalogue } = await import(`${folder}/table/catalogue.js`);
    const { Board } = await import(`${folder}/table/play/board.js`);
    const { Selection } = await import(`${folder}/table/play/selection.js`);
    const catalogue = new Catalogue(pack);
    return prompts.map(([seat, view, actions]) => {
        const board = new Board(catalogue, view, seat);
        const explore = (presses) => {
            const selection = new Selection(board, actions);
            const made = presses.map((inputId) => selection.press(inputId)).at(-1);
            if (made) return [made];
            const legal = [...selection.legal];
            if (!legal.length) throw new Error(`nothing follows ${presses}`);
            const isPick = (inputId) => {
                const trial = new Selection(board, actions);
                for (const press of [...presses, inputId]) trial.press(press);
                return trial.picks.at(-1) === inputId;
            };
            const skipped = legal.filter(isPick).slice(1);
            return legal.flatMap((next) => (skipped.includes(next) ? [] : explore([...presses, next])));
        };
        return explore([]);
    });
"""


def prompts_of(game, count):
    """Most moves are greedy's, so that a campaign gets past its first battle."""
    found, random = [], Random(1)
    while len(found) < count:
        match = start(game, len(found))
        while len(found) < count and not match.outcome:
            seat = match.awaited[0]
            view, actions = match.view(seat), match.legal_actions(seat)
            found.append((seat, view, actions))
            move = (
                Greedy(match.rules, seat, 1).act(view, actions)
                if random.random() < 0.7
                else random.choice(actions)
            )
            match = match.step(seat, complete(move, random))
    return found


def is_completion_of(made, listed):
    lists = {one["field"]: one for one in listed.get("choose", [])}
    fixed = {name: value for name, value in made["payload"].items() if name not in lists}
    return (made["type"], fixed) == (listed["type"], listed["payload"]) and all(
        one["min"] <= len(picks := made["payload"][name]) <= one["max"] and set(picks) <= set(one["options"])
        for name, one in lists.items()
    )


@pytest.mark.parametrize("name", ["duel", "crypt", "warlords", "clover", *WITH_UNITS])
async def test_presses_reach_every_legal_action_and_no_other(name):
    game = arena(name)
    prompts = prompts_of(game, WITH_UNITS.get(name, 80))
    reached = await evaluate(EXPLORE, folder=FOLDER.as_uri(), pack=json.loads(game.revision), prompts=prompts)
    for (_, _, actions), made in zip(prompts, reached, strict=True):
        assert [action for action in actions if not any(is_completion_of(one, action) for one in made)] == []
        assert [one for one in made if not any(is_completion_of(one, action) for action in actions)] == []
