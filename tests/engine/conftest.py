import pytest

from tests.engine.table import set_table


@pytest.fixture
def table():
    """Builds a tiny pack and starts its encounter; see `tests.engine.table`."""
    return set_table
