"""The statistics of a series of games. This is what `tiltyard simulate --json` prints."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from tiltyard_bots.balance.cards import ItemStats, rank_abilities, rank_cards, rank_relics
from tiltyard_bots.balance.estimates import Estimate, estimate_mean, estimate_rate
from tiltyard_bots.balance.exported import PLAYERS
from tiltyard_bots.balance.presets import PresetStats, rate_presets
from tiltyard_bots.balance.records import GameRecord
from tiltyard_bots.loading import Arena
from tiltyard_content.revisions import revision_id
from tiltyard_protocol.patch import Json


class Problem(Struct, rename="camel"):
    game: int
    seed: str
    # "error", "stuck" or "turn_cap".
    kind: str
    message: str
    replay: str | None = None


class NodeStats(Struct, frozen=True, rename="camel"):
    kind: str
    reached: int
    lost_here: int


class Summary(Struct, rename="camel"):
    """Rates are over the finished games."""

    name: str
    pack_id: str
    revision: str
    # By seat, where one was chosen.
    loadouts: dict[str, Json]
    games: int
    finished: int
    errors: int
    stuck: int
    draws: int
    wins: dict[str, int]
    # By bot: the share of the seats that it had in which it won.
    win_rates: dict[str, Estimate | None]
    seat_win_rates: dict[str, Estimate | None]
    # Empty unless the seats brought different presets.
    presets: dict[str, PresetStats]
    # Only over the games in which one seat won and another lost.
    first_player_win_rate: Estimate | None
    turns: Estimate | None
    games_by_turns: dict[int, int]
    reasons: dict[str, int]
    # CPU time, over the decisions that were not forced.
    milliseconds_per_decision: dict[str, float]
    actions: dict[str, int]
    nodes: dict[str, NodeStats]
    cards: list[ItemStats]
    abilities: list[ItemStats]
    relics: list[ItemStats]
    never_played: list[str]
    problems: list[Problem]
    # The same series on another revision.
    baseline: "Summary | None" = None

    def describe_failures(self) -> str:
        """It follows a count of games. Those of players have all finished."""
        return "" if PLAYERS in self.wins else f", {self.errors} erred, {self.stuck} stuck"

    def describe_seat(self, seat: str) -> str:
        if not (loadout := self.loadouts.get(seat)):
            return seat
        return f"{seat} ({loadout['presetId'] if loadout.keys() == {'presetId'} else 'own loadout'})"


def summarise(arena: Arena, records: Sequence[GameRecord]) -> Summary:
    finished = [record for record in records if record.ending == "finished"]
    bots = list(dict.fromkeys(bot for record in records for bot in record.game.bots.values()))
    seats = list(dict.fromkeys(seat for record in records for seat in record.game.bots))
    results = [
        (r.game.seed, seat, r.game.bots[seat], reward > 0)
        for r in finished
        for seat, reward in r.rewards.items()
    ]
    contested = [r for r in finished if r.first_player and {1, -1} <= set(r.rewards.values())]
    cards, decisions = rank_cards(arena.rules, records), _sum_counters(r.decisions for r in records)
    return Summary(
        name=arena.name,
        pack_id=arena.rules.pack.pack_id,
        revision=revision_id(arena.revision),
        loadouts=arena.loadouts,
        games=len(records),
        finished=len(finished),
        errors=sum(record.ending == "error" for record in records),
        stuck=sum(record.ending == "stuck" for record in records),
        draws=sum(bool(r.rewards) and not any(r.rewards.values()) for r in finished),
        wins={bot: sum(bot in _winning_bots(record) for record in finished) for bot in bots},
        win_rates={
            bot: estimate_rate([(seed, won) for seed, _, b, won in results if b == bot]) for bot in bots
        },
        seat_win_rates={
            seat: estimate_rate([(seed, won) for seed, s, _, won in results if s == seat]) for seat in seats
        },
        presets=rate_presets(finished),
        first_player_win_rate=estimate_rate(
            [(r.game.seed, r.rewards.get(r.first_player or "") == 1) for r in contested]
        ),
        turns=estimate_mean([(record.game.seed, record.turns) for record in finished]),
        games_by_turns=dict(sorted(Counter(record.turns for record in finished).items())),
        reasons=dict(Counter(record.reason for record in finished).most_common()),
        milliseconds_per_decision={
            bot: 1000 * sum(r.cpu_seconds.get(bot, 0) for r in records) / max(1, decisions[bot])
            for bot in bots
            if bot != PLAYERS
        },
        actions=dict(_sum_counters(record.actions for record in records).most_common()),
        nodes=_node_stats(arena, records),
        cards=cards,
        abilities=rank_abilities(arena.rules, records),
        relics=rank_relics(arena.rules, records),
        never_played=sorted(card.id for card in cards if not card.plays),
        problems=[_problem(record) for record in records if record.commands is not None],
    )


def _sum_counters(counters: Iterable[Counter[str]]) -> Counter[str]:
    total = Counter[str]()
    for counter in counters:
        total.update(counter)
    return total


def _winning_bots(record: GameRecord) -> set[str]:
    return {record.game.bots[seat] for seat, reward in record.rewards.items() if reward > 0}


def _node_stats(arena: Arena, records: Sequence[GameRecord]) -> dict[str, NodeStats]:
    reached = Counter(node for record in records for node in set(record.nodes))
    lost = Counter(r.nodes[-1] for r in records if r.nodes and -1 in r.rewards.values())
    nodes = {} if arena.encounter_id else arena.rules.modes[arena.mode_id].nodes
    return {id: NodeStats(node.spec.kind, reached[id], lost[id]) for id, node in nodes.items()}


def _problem(record: GameRecord) -> Problem:
    number, seed = record.game.number, record.game.seed
    if record.ending == "finished":
        return Problem(number, seed, "turn_cap", "a battle reached the mode's turn cap")
    return Problem(number, seed, record.ending, record.reason)
