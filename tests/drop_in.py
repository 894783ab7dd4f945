"""A plugin of pytest that runs scikit-learn's own tests of k-means on rcluster's estimators.

    pytest -p tests.drop_in --pyargs sklearn.cluster.tests.test_k_means

Only the cases that make one of them count, and their outcomes are written to `--outcomes`.
"""

import json
from pathlib import Path

import pytest
import sklearn.cluster

from rcluster import estimators
from rcluster._runtime.dispatch import Kernel
from rcluster.estimators._means import MeansClusterer

Kernel.patience = 0
sklearn.cluster.KMeans = estimators.KMeans
sklearn.cluster.MiniBatchKMeans = estimators.MiniBatchKMeans
made, outcomes = [], {}
MeansClusterer.__new__ = lambda kind, *_, **__: made.append(kind) or object.__new__(kind)


def pytest_addoption(parser):
    parser.addoption("--outcomes", type=Path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.when == "call" and made and not report.skipped:
        outcomes[item.name] = report.passed
    made.clear()
    return report


def pytest_sessionfinish(session):
    if path := session.config.getoption("outcomes"):
        path.write_text(json.dumps(outcomes))
