"""A pack's own tests."""

from tiltyard_content.schema.base import Id, Spec


class Scenario(Spec, frozen=True):
    scenario_id: Id
