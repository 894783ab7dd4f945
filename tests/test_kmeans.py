"""kmeans, daisy and clusGap: published outputs, other libraries' faults, and properties."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import rcluster as rc
from rcluster._algorithms.kmeans import hartigan_wong
from rcluster._algorithms.kmeans.hartigan_wong import new_hartigan_wong
from rcluster._algorithms.kmeans.restarts import Problem
from rcluster._algorithms.kmeans.runs import new_run

US = rc.scale(rc.data("USArrests"))
X = [0, 1, 2, 10, 11, 12, 20, 21, 22]


@pytest.fixture
def old_seed():
    def seed(value):
        with pytest.warns(rc.RWarning, match="Rounding"):
            rc.set_seed(value, sample_kind="Rounding")

    yield seed
    rc.set_seed(0)


def test_published_kmeans(old_seed):
    old_seed(123)
    fit = rc.kmeans(US, 4, nstart=25)
    assert fit.size.tolist() == [13, 16, 13, 8]
    assert fit.withinss.tolist() == pytest.approx([11.952463, 16.212213, 19.922437, 8.316061])
    with pytest.raises(KeyError):
        fit.size[0]


def test_published_gap(old_seed):
    old_seed(123)
    row = rc.clusGap(US, rc.kmeans, nstart=25, K_max=10, B=50).Tab.loc[4]
    assert row.tolist() == pytest.approx([2.826221, 3.120441, 0.2942199, 0.03615597], rel=2e-7)


def test_published_silhouette(old_seed):
    x = rc.scale(rc.data("iris").iloc[:, :4])
    old_seed(123)
    summary = rc.silhouette(rc.kmeans(x, 3, nstart=2), rc.dist(x)).summary()
    assert summary.clus_sizes.tolist() == [50, 47, 53]
    assert summary.clus_avg_widths.round(2).tolist() == [0.64, 0.35, 0.39]


def test_a_ported_script_gets_the_labels_of_r(old_seed):
    rc.set_seed(1)
    assert rc.kmeans(X, 3).cluster.tolist() == [2, 2, 2, 3, 3, 3, 1, 1, 1]
    old_seed(1)
    assert rc.kmeans(X, 3).cluster.tolist() == [1, 1, 1, 3, 3, 3, 2, 2, 2]


@pytest.mark.parametrize(
    ("algorithm", "labels", "total"), [("Hartigan-Wong", [1, 2, 2], 4.5), ("Lloyd", [1, 1, 2], 8)]
)
def test_the_default_is_not_lloyd(algorithm, labels, total):
    fit = rc.kmeans([0, 4, 7], [2, 7], algorithm=algorithm)
    assert (fit.cluster.tolist(), fit.tot_withinss) == (labels, total)


def test_the_objective_keeps_its_digits_and_covers_all_rows():
    assert rc.kmeans(1e8 + np.array(X[:6]), 2).tot_withinss == 4
    assert rc.kmeans([0, 2, 10, 12] * 500, [0, 12]).tot_withinss == 2000


@pytest.mark.parametrize("algorithm", ["Hartigan-Wong", "Lloyd", "MacQueen"])
@pytest.mark.filterwarnings("ignore::rcluster.RWarning")
def test_threads_change_nothing(algorithm):
    x, fits = np.random.default_rng(0).normal(size=(20_000, 5)).round(1), set()
    for threads in (1, 3):
        with rc.options(threads=threads):
            rc.set_seed(1)
            one, many = (rc.kmeans(x, 40, 5, starts, algorithm) for starts in (1, 4))
            gap = rc.clusGap(x[:300], rc.kmeans, 5, B=30, nstart=5, algorithm=algorithm)
            fits.add(pickle.dumps((one, many, gap.Tab.to_numpy(), rc.runif(1))))
    assert len(fits) == 1


@pytest.mark.parametrize("seed", range(20))
def test_hartigan_wong_ends_where_no_single_move_helps(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rng.integers(20, 300), rng.integers(1, 5)))
    rc.set_seed(seed)
    fit = rc.kmeans(x, int(rng.integers(3, 9)), iter_max=100)
    own, sizes = fit.cluster - 1, fit.size.to_numpy()
    squares, rows = cdist(x, fit.centers, "sqeuclidean"), np.arange(len(x))
    savings = squares[rows, own] * sizes[own] / np.maximum(sizes[own] - 1, 1)
    squares[rows, own] = np.inf
    assert ((squares * sizes / (sizes + 1)).min(axis=1) >= savings - 1e-9).all()
    assert fit.tot_withinss == pytest.approx(((x - fit.fitted()) ** 2).sum().sum())
    np.testing.assert_array_equal(fit.predict(x), fit.cluster)


def test_columns_are_matched_by_name():
    fit = rc.kmeans(US, US.iloc[:3])
    with pytest.warns(rc.DiffersFromR, match="matched by name"):
        assert str(rc.kmeans(US, US.iloc[:3, ::-1])) == str(fit)
    assert fit.predict(US.iloc[:, ::-1]).equals(fit.cluster)
    weights = pd.Series([1, 2, 3, 4], US.columns)
    with pytest.warns(rc.DiffersFromR, match="matched by name"):
        reordered = rc.daisy(US, "gower", weights=weights[::-1])
    assert str(reordered) == str(rc.daisy(US, "gower", weights=[1, 2, 3, 4]))


def test_daisy_takes_text_as_nominal_whatever_holds_it():
    x = pd.DataFrame({"town": ["b", "a", None, "b"], "age": [20, 30, 40, 60]})
    expected = rc.daisy(x.astype({"town": "category"}))
    assert expected.values[:3].tolist() == [0.625, 0.5, 0.5]
    for held in (x, x.astype(object), x.convert_dtypes(dtype_backend="pyarrow")):
        assert str(rc.daisy(held)) == str(expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: rc.kmeans(rc.data("votes.repub"), 2),
            "missing values, in columns 'X1856'.*'Alabama'",
        ),
        (lambda: rc.kmeans([0, 0, 0, 5, 5, 5], 3), r"distinct data points. \(3 centers, 2 points"),
        (lambda: rc.kmeans([0.0, -0.0, 1], 3, algorithm="Lloyd"), "distinct data points"),
        (lambda: rc.kmeans(rc.data("iris"), 3), "'Species'.*categorical"),
        (lambda: rc.kmeans(US, np.eye(3)), "they have 4 and 3"),
        (lambda: rc.kmeans(X, [1, np.nan]), "'centers' has missing values"),
        (lambda: rc.kmeans(X, 0), "between 1 and"),
        (lambda: rc.kmeans(X, None), "'centers' must be a number"),
        (lambda: rc.kmeans(X, 2, nstart=0), "'nstart'"),
        (lambda: rc.kmeans(X, 2).predict([np.nan]), "missing values"),
        (lambda: rc.daisy(US, type={"binary": 1}), "choose from asymm"),
        (lambda: rc.daisy(US, type={"symm": "Murder"}), "more than 2 levels: column 'Murder'"),
        (lambda: rc.daisy([1, 2, 1], type={"symm": 1}), "not in {0,1,NA}"),
        (lambda: rc.daisy(US, type={"logratio": "Rape"}), "positive values.*'Rape'"),
        (lambda: rc.daisy(US, "gower", weights=[1, 2]), "length p"),
        (lambda: rc.daisy(US, "gower", weights=-1), "not negative"),
        (lambda: rc.daisy(US.assign(day=pd.Timestamp(0))), "'day'"),
        (lambda: rc.get_dist(US, "cosine"), "kendall"),
        (lambda: rc.clusGap(US, rc.kmeans, 1), "K_max"),
        (lambda: rc.clusGap(US, rc.kmeans, 3, B=0), "positive integer"),
        (lambda: rc.clusGap(US, rc.kmeans, 3, nstrat=5), "nstrat"),
        (lambda: rc.maxSE([1, 2], [0.1, -1]), "SE.f >= 0"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@pytest.mark.parametrize("seed", range(30))
def test_no_weighted_distance_changes_by_more_than_hartigan_wongs_travel(seed):
    """A row that moves from near its centre shifts little, yet changes every row's weight."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(7, 40))
    rows, labels = rng.normal(size=(n, 2)) * rng.choice([1, 100], (n, 1)), np.arange(n) % 2
    rows[0] = rows[2::2].mean(axis=0) if seed % 2 else rows[0]
    problem = Problem(rows.T)
    state = new_hartigan_wong(new_run(problem.rows, None, 2, 10), problem.diameter)
    run = state.run
    run.labels[:], state.runners_up[:], state.travel[:] = labels, 1 - labels, 0
    run.sizes[:], run.centres[:] = np.bincount(labels), [rows[j::2].mean(axis=0) for j in (0, 1)]

    def weighted_distances():
        factors = run.sizes / (run.sizes + np.array([[[-1]], [[1]]]))
        return cdist(rows, run.centres) * np.sqrt(factors)

    before = weighted_distances()
    hartigan_wong._move(state, 0, 1, n + 1)
    assert (np.abs(weighted_distances() - before) <= state.travel[:2]).all()
