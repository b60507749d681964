from typing import get_args, get_type_hints

from tiltyard_protocol.frames import EngineFrame

FRAME_CLASSES = {
    type: frame.__name__
    for frame in get_args(EngineFrame)
    for type in get_args(get_type_hints(frame)["type"])
}


def assert_typed_properties_read_everything(client, connection):
    """That is every frame so far, and the latest view, prompt and numbers. Returns their JSON."""
    readings = client("readTyped", connection=connection)
    for class_name, sent, rebuilt in readings:
        assert rebuilt == sent
        if "type" in sent:
            assert class_name == FRAME_CLASSES.get(sent["type"], "FrameData")
    return [sent for _, sent, _ in readings]
