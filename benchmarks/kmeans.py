"""Races of kmeans, daisy and clusGap against R."""

from collections.abc import Iterator

import pandas as pd

import rcluster as rc
from benchmarks.timing import Race, against_r
from benchmarks.workloads import blobs
from rcluster.validate._session import RSession


def kmeans(r: RSession, seed: int) -> Iterator[Race]:
    """Race kmeans from the same seed."""
    x, task = blobs(100_000, 10, 10, seed), "`kmeans`, 100,000 x 10"
    yield against_r(r, f"{task}, k = 10, 25 starts", 6, rc.kmeans, x, 10, nstart=25)
    yield against_r(r, f"{task}, k = 50", 3, rc.kmeans, x, 50)
    yield against_r(r, f"{task}, k = 50, Lloyd", 30, rc.kmeans, x, 50, 100, algorithm="Lloyd")
    yield against_r(r, f"{task}, k = 50, MacQueen", None, rc.kmeans, x, 50, algorithm="MacQueen")
    us = rc.scale(rc.data("USArrests"))
    yield against_r(r, "`kmeans`, USArrests, k = 4, 25 starts", 2, rc.kmeans, us, 4, nstart=25)


def daisy(r: RSession, seed: int) -> Iterator[Race]:
    """Race Gower's coefficient on four numeric and four categorical columns, and a correlation."""
    x = pd.DataFrame(blobs(4000, 8, 10, seed), columns=list("abcdefgh"))
    mixed = x.assign(
        **{name: pd.qcut(x[name], 4, list("pqrs")).cat.as_unordered() for name in "efgh"}
    )
    yield against_r(r, "`daisy`, Gower, 4,000 x 8", 15, rc.daisy, mixed)
    yield against_r(r, "`get_dist`, Pearson, 4,000 x 8", None, rc.get_dist, x, "pearson")


def gap(r: RSession, seed: int) -> Iterator[Race]:
    """Race the gap statistic."""
    us, task = rc.scale(rc.data("USArrests")), "`clusGap`, USArrests, kmeans with 25 starts, B = 50"
    yield against_r(r, task, 8, rc.clusGap, us, rc.kmeans, 10, 50, nstart=25)
    x, task = blobs(500, 10, 10, seed), "`clusGap`, 500 x 10, pam, B = 20"
    yield against_r(r, task, 15, rc.clusGap, x, rc.pam, 10, 20)
