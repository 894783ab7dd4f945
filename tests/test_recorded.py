"""Every component, printout and random state, against answers recorded from R."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest

import rcluster as rc
from rcluster.validate._comparison import side_by_side
from rcluster.validate._session import Outcome
from tests import recorded
from tests.engines import interpreted

CALLS, ANSWERS = recorded.calls(), recorded.load()


@pytest.mark.parametrize("engine", [nullcontext, interpreted], ids=["compiled", "interpreted"])
@pytest.mark.parametrize("name", CALLS)
def test_the_result_is_the_one_that_r_gave(name, engine):
    function, *arguments, options = CALLS[name]
    replay = SimpleNamespace(attempt=lambda *_, **__: Outcome(**ANSWERS[name]))
    rc.set_seed(recorded.SEED)
    with engine(), rc.options(r_faults=True):
        comparison = side_by_side(replay, function, *arguments, **options)
    assert comparison.error is None
    assert comparison.differences == []
