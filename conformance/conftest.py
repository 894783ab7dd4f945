import pytest

from rcluster.validate._session import RSession


@pytest.fixture(scope="session")
def r():
    """Live R. If it cannot be started, every test that needs it fails."""
    with RSession() as session:
        yield session
