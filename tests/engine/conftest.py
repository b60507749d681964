import pytest

pytest.register_assert_rewrite("tests.engine.table")

from tests.engine.table import set_table  # noqa: E402


@pytest.fixture
def table():
    """Builds a tiny pack and starts its encounter; see `tests.engine.table`."""
    return set_table
