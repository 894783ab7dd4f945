import functools
import inspect
import zlib
from types import SimpleNamespace

import pytest

from rcluster.validate._comparison import _RUN
from rcluster.validate._session import RSession
from tests.engines import interpreted

ONE_IN, INTERPRETER_SECONDS = 16, 1
NO_CASES = SimpleNamespace(indices={})


class Remembering(RSession):
    """Each call is checked with `r_faults` and without, but R need make it only once.

    A call's request holds all its data and the random state, so equal ones get equal replies.
    """

    def __init__(self):
        super().__init__()
        self._remembered = functools.lru_cache(8)(super()._exchange)

    def _exchange(self, request, limit):
        is_call = _RUN.encode() in request
        return (self._remembered if is_call else super()._exchange)(request, limit)


@pytest.fixture(scope="session")
def r():
    """Live R. If it cannot be started, every test that needs it fails."""
    with Remembering() as session:
        yield session


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem):
    """Run the first case of each test, and a fixed share of the rest, again in the interpreter."""
    outcome = yield
    is_first = not any(getattr(pyfuncitem, "callspec", NO_CASES).indices.values())
    is_chosen = is_first or zlib.crc32(pyfuncitem.nodeid.encode()) % ONE_IN == 0
    if is_chosen and not pyfuncitem.get_closest_marker("once"):
        names = inspect.signature(pyfuncitem.obj).parameters
        with interpreted(INTERPRETER_SECONDS):
            pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names})
    return outcome
