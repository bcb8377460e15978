import pytest

from leafsign._sim.chip import Chip


@pytest.fixture
def chip():
    with Chip(seed=1) as new_chip:
        yield new_chip
