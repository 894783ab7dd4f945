"""The bridge and the comparison themselves: they must be able to fail."""

import functools

import numpy as np
import pytest

import rcluster as rc
from rcluster.validate._comparison import side_by_side
from rcluster.validate._session import RSession, RUnavailable


def tampered(change):
    return functools.wraps(rc.pam)(lambda x, k: change(rc.pam(x, k)))


@pytest.mark.parametrize(
    ("change", "place"),
    [
        (lambda fit: fit._with(_labels=np.roll(fit._labels, 1)), "value$clustering"),
        (lambda fit: fit._with(medoid_indices=fit.medoid_indices + 1), "value$id.med"),
        (lambda fit: fit._with(_objective=np.nextafter(fit._objective, 0)), "value$objective"),
        (lambda fit: (rc.runif(1), fit)[1], "random stream"),
    ],
)
def test_a_small_change_is_caught(r, change, place):
    found = side_by_side(r, tampered(change), rc.data("ruspini"), 4).differences
    assert any(difference.startswith(place) for difference in found)


def test_text_reaches_r_as_data(r):
    text = '"); stop("injected") #\n`'
    assert r.evaluate("x", x=text).data == [text]
    x = rc.data("agriculture").rename(index={"B": text}, columns={"x": text})
    assert side_by_side(r, rc.pam, x, 2).differences == []


def test_the_session_outlives_a_crash(r):
    with pytest.raises(RUnavailable, match="crashed"):
        r.evaluate("quit(status = 1)")
    assert r.evaluate("1 + 1").data == [2]


def test_missing_r_is_an_error(monkeypatch, tmp_path):
    monkeypatch.setenv("R_HOME", str(tmp_path))
    with RSession() as session, pytest.raises(RUnavailable, match="could not be started"):
        session.evaluate("1")


def test_many_vectors_do_not_wear_the_worker_out(r):
    assert r.evaluate("as.list(1:40000)").data[-1].data == [40000]
