import pytest

from rcluster.validate import RSession


@pytest.fixture(scope="session")
def r():
    """Live R. If it cannot be started, every test that needs it fails."""
    with RSession() as session:
        yield session
