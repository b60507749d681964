"""One command's frames with their patches, and each viewer's own of those."""

from tiltyard_engine.kernel.recording import MAX_FRAME_ENTITIES, STATE_CHANGED
from tiltyard_engine.model.frames import Frame
from tiltyard_engine.model.state import EVERYONE
from tiltyard_engine.visibility.layers import Layers, flatten
from tiltyard_engine.visibility.projection import project_frame
from tiltyard_protocol.frames import Frame as WireFrame


class ViewUpdate:
    __slots__ = ("_steps",)

    def __init__(self, steps: list[tuple[Frame, Layers]]) -> None:
        self._steps = steps

    def frames(self, viewer: str, details: bool = False) -> list[WireFrame]:
        """Viewers share their patches, so the caller must not change them."""
        frames: list[WireFrame] = []
        for frame, patches in self._steps:
            if frame.audience != EVERYONE and frame.audience != viewer:
                continue
            shown = project_frame(frame, viewer, details)
            if viewer in patches:
                if len(patches[viewer].get("entities", ())) > MAX_FRAME_ENTITIES:
                    frames += _split(shown, patches, viewer)
                    continue
                shown["patch"] = flatten(patches, viewer)
            elif EVERYONE in patches:
                shown["patch"] = patches[EVERYONE]
            frames.append(shown)
        return frames


def _split(shown: WireFrame, patches: Layers, viewer: str) -> list[WireFrame]:
    """Move a viewer's own entities to short frames of their own. Everyone's were split when recorded."""
    patch, own, size = flatten(patches, viewer), sorted(patches[viewer]["entities"]), MAX_FRAME_ENTITIES
    entities = dict(patch["entities"])
    frames: list[WireFrame] = [
        {
            "type": STATE_CHANGED,
            "patch": {"entities": {name: entities.pop(name) for name in own[at : at + size]}},
        }
        for at in range(0, len(own), size)
    ]
    shown["patch"] = patch | {"entities": entities}
    return [*frames, shown]
