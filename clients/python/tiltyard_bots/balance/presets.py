"""How often each preset wins, in all and against each other one."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from tiltyard_bots.balance.estimates import Estimate, estimate_rate
from tiltyard_bots.balance.records import GameRecord


class PresetStats(Struct, frozen=True, rename="camel"):
    # The seats that brought it.
    games: int
    win_rate: Estimate | None
    # By the preset of another seat.
    against: dict[str, Estimate | None]


def rate_presets(finished: Sequence[GameRecord]) -> dict[str, PresetStats]:
    results = defaultdict[str, list[tuple[str, bool, set[str]]]](list)
    for record in finished:
        for seat, preset in record.presets.items():
            results[preset].append((record.game.seed, record.rewards[seat] > 0, {*record.presets.values()}))
    if len(results) < 2 and not any(record.game.presets for record in finished):
        return {}

    def rate(preset: str, other: str) -> Estimate | None:
        return estimate_rate([(seed, won) for seed, won, present in results[preset] if other in present])

    ids = sorted(results)
    return {
        id: PresetStats(
            len(results[id]), rate(id, id), {other: rate(id, other) for other in ids if other != id}
        )
        for id in ids
    }
