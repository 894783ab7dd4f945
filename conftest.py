"""Runs every test with compiled kernels, and gives the docstring examples their `rc`."""

import pytest

import rcluster
from rcluster._runtime.dispatch import Kernel

Kernel.patience = 0


@pytest.fixture(autouse=True)
def _doctest_names(doctest_namespace):
    doctest_namespace["rc"] = rcluster
