"""A view, or a patch of one, in layers: everyone's, and on top of it what one actor alone is shown."""

from tiltyard_engine.model.state import EVERYONE
from tiltyard_engine.visibility.projection import SECTIONS, Place
from tiltyard_protocol.patch import Json

Layers = dict[str, Json]
"""By audience. Each layer has the shape of a view."""


def put(layers: Layers, place: Place, value: object) -> None:
    audience, section, name = place
    if audience not in layers:
        layers[audience] = {section: {name: value}} if section else {name: value}
    elif not section:
        layers[audience][name] = value
    elif section in layers[audience]:
        layers[audience][section][name] = value
    else:
        layers[audience][section] = {name: value}


def remove(layers: Layers, place: Place) -> None:
    audience, section, name = place
    if layer := layers.get(audience):
        (layer.get(section, {}) if section else layer).pop(name, None)


def flatten(layers: Layers, viewer: str) -> Json:
    """The viewer's layer on top of everyone's. It may be one of the layers, so it must not be changed."""
    if viewer not in layers:
        return layers.get(EVERYONE, {})
    if EVERYONE not in layers:
        return layers[viewer]
    public, own = layers[EVERYONE], layers[viewer]
    merged = public | own
    for section in SECTIONS:
        if section in own and section in public:
            merged[section] = public[section] | own[section]
    return merged
