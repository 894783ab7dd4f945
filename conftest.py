"""Gives the docstring examples their `rc`."""

import pytest

import rcluster


@pytest.fixture(autouse=True)
def _doctest_names(doctest_namespace):
    doctest_namespace["rc"] = rcluster
