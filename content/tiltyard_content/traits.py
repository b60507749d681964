"""What a definition is together with its traits, as the engine plays it and clients show it."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from msgspec import structs

from tiltyard_content.schema.entities import Holder, Playable, Trait
from tiltyard_content.schema.resources import PoolValues

H = TypeVar("H", bound=Holder)

# Rules, influences, constraints and gambit rows are not here. They stay the trait's, and states name them so.
_SETS = ("tags", "abilities")
_LISTS = ("parameters", "cost_options", "effects")
_OBJECTS = ("attributes", "values", "stats", "numbers", "cost", "statuses")
_SINGLE_VALUES = ("targeting", "limit", "destination", "face_down")


def traits_of(spec: Holder, traits: Mapping[str, Trait]) -> list[Trait]:
    return [traits[id] for id in dict.fromkeys(spec.traits) if id in traits]


def with_traits(spec: H, traits: Sequence[Trait]) -> H:
    """A field that this kind of definition lacks is left out."""
    if not traits:
        return spec
    layers: list[Trait | Holder] = [*traits, spec]

    def given(name: str) -> list[Any]:
        return [value for layer in layers if (value := getattr(layer, name, None))]

    merged: dict[str, Any] = {name: tuple(item for items in given(name) for item in items) for name in _LISTS}
    merged |= {name: tuple({item: None for items in given(name) for item in items}) for name in _SETS}
    merged |= {name: dict(pair for one in given(name) for pair in one.items()) for name in _OBJECTS}
    merged |= {name: value for name in _SINGLE_VALUES for value in given(name)}
    merged["effects"] += tuple(effect for trait in traits for effect in trait.after_effects)
    merged["resources"] = _merged_pools(given("resources"))
    if isinstance(spec, Playable):
        tests = [test for test in [*(one.condition for one in traits), spec.condition] if test is not True]
        joined = " and ".join(f"({test})" for test in tests)
        merged["condition"] = joined if len(tests) > 1 else next(iter(tests), True)
    return structs.replace(spec, **{name: value for name, value in merged.items() if hasattr(spec, name)})


def _merged_pools(layers: list[dict[str, PoolValues]]) -> dict[str, PoolValues]:
    pools: dict[str, PoolValues] = {}
    for layer in layers:
        for name, pool in layer.items():
            given = {field: value for field, value in structs.asdict(pool).items() if value is not None}
            pools[name] = structs.replace(pools.get(name, pool), **given)
    return pools
