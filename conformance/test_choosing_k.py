"""NbClust, and fpc's statistics."""

import numpy as np
import pytest

import rcluster as rc
from conformance.cases import assert_as_in_r, case_id, dressed, make_rows, option_grid, seed_stream
from rcluster._algorithms.quality.indices import INDICES
from rcluster.validate._comparison import side_by_side

pytestmark = pytest.mark.filterwarnings("ignore:left out for their missing")
NEED_FULL_RANK = ("ccc", "scott", "marriot", "trcovw", "tracew", "friedman", "rubin")
US = rc.scale(rc.data("USArrests"))
METHODS = [
    "ward.D",
    "ward.D2",
    "single",
    "complete",
    "average",
    "mcquitty",
    "median",
    "centroid",
    "kmeans",
]


def rows_for(case, n=None):
    rng = np.random.default_rng(case["seed"])
    return make_rows(rng, case["kind"], n or rng.integers(20, 32), rng.integers(2, 5))


def assert_votes_as_in_r(r, x, seed=0, **options):
    """Rounded to four decimals, a fault of R can be announced and yet lie within the slack."""
    seed_stream(seed)
    with rc.options(r_faults=True):
        faithful = side_by_side(r, rc.NbClust, x, **options)
    assert (faithful.error, faithful.differences) == (None, [])
    seed_stream(seed)
    default = side_by_side(r, rc.NbClust, x, **options)
    assert bool(default.announced) == (str(default.result) != str(faithful.result))
    assert default.announced or not default.differences


@pytest.mark.parametrize(
    "case",
    option_grid(
        60,
        index=["all", "alllong"],
        kind=["gaussian", "rounded"],
        method=METHODS,
        form=["array", "named"],
    ),
    ids=case_id,
)
def test_all_indices(r, case):
    x = dressed(rows_for(case), case["form"])
    options = {
        "method": case["method"],
        "index": case["index"],
        "min_nc": 2 + case["seed"] % 2,
        "max_nc": 5,
    }
    assert_votes_as_in_r(r, x, case["seed"], **options)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("index", [name.lower() for name in INDICES])
def test_each_index(r, index, seed):
    turn = seed + len(index) + ord(index[0])
    repeats = "rounded" if index in NEED_FULL_RANK else "duplicated"
    x = rows_for({"seed": turn, "kind": ["gaussian", "rounded", repeats, "rounded"][seed % 4]})
    distance = ["euclidean", "maximum", "manhattan", "canberra", "minkowski"][turn % 5]
    given = (
        {"diss": rc.dist(x, distance), "distance": None}
        if seed % 3 == 2
        else {"distance": distance}
    )
    options = {"method": METHODS[turn % 9], "index": index, "max_nc": 6, **given}
    if side_by_side(r, rc.NbClust, x, **options).r_error == "object 'best.nc' not found":
        assert rc.NbClust(x, **options).Best_partition is None
    else:
        assert_votes_as_in_r(r, x, seed, **options)


@pytest.mark.parametrize("index", ["mcclain", "cindex", "silhouette", "dunn"])
def test_distances_alone(r, index):
    options = {"diss": rc.dist(US), "distance": None, "method": "average", "index": index}
    assert_votes_as_in_r(r, None, **options)


@pytest.mark.parametrize("index", ["kl", "ch", "hartigan", "ratkowsky", "ball"])
def test_one_column(r, index):
    x = np.array([[0, 1, 2, 10, 11, 12, 20, 22, 24, 40, 43.0]]).T
    assert_votes_as_in_r(r, x, method="single", index=index, max_nc=5)


@pytest.mark.filterwarnings("ignore::rcluster.DiffersFromR")
@pytest.mark.parametrize("method", ["ward.D2", "kmeans"])
def test_the_text_of_the_vote_and_of_its_figure(r, capsys, method):
    code = (
        "v <- NbClust::NbClust(x, method = m, max.nc = 6); print(v); p <- "
        "factoextra::fviz_nbclust(v)"
    )
    theirs = r.evaluate(f"pdf(NULL); capture.output({{{code}}})", x=US, m=method).data
    with rc.options(r_faults=True):
        print(result := rc.NbClust(US, method=method, max_nc=6))
    rc.fviz_nbclust(result)
    ours = capsys.readouterr().out.splitlines()
    start = "*" * 67 + " "
    assert ours[ours.index(start) :] == theirs[theirs.index(start) :]
    assert_as_in_r(r, rc.fviz_nbclust, result)


@pytest.mark.parametrize(
    ("values", "k", "index", "right"),
    [
        ([0, 1, 2, 10], 2, "silhouette", 0.6378),
        ([0, 10, 30, 70, 150, 400], 4, "cindex", 0.5),
        ([0, 1, 2, 10], 1, "duda", 0.0319),
        ([0, 1, 100, 105, 10, 11], 2, "duda", 0.0099),
    ],
)
def test_rs_accidents_are_mended(values, k, index, right):
    x = np.column_stack([values, np.zeros(len(values))])
    with pytest.warns(rc.DiffersFromR, match="r_faults"):
        found = rc.NbClust(x, method="single", index=index, min_nc=1, max_nc=max(3, k))
    assert found.All_index[k] == right


def test_where_r_stops_or_overflows_the_other_indices_still_vote():
    with pytest.warns(rc.DiffersFromR) as caught:
        flat = rc.NbClust(US.assign(zero=0), method="ward.D2", min_nc=1, max_nc=6)
    assert "CCC, Scott, Friedman, Ratkowsky: undefined" in str(caught[-1].message)
    assert (flat.Best_nc.loc["Number_clusters", "CH"], flat.Best_partition.max()) == (2, 2)
    with pytest.warns(rc.DiffersFromR, match="overflows"):
        tau = rc.NbClust(rc.data("xclara")[::5], method="ward.D2", index="tau", max_nc=4)
    assert tau.All_index.idxmax() == 3


SWITCHES = {
    name: [False, True] for name in ("noisecluster", "G2", "sepwithnoise", "aggregateonly", "wgap")
}


@pytest.mark.parametrize(
    "case", option_grid(60, kind=["gaussian", "ratings", "duplicated"], **SWITCHES), ids=case_id
)
def test_cluster_stats(r, case):
    x, rng = rows_for(case), np.random.default_rng(case["seed"])
    labels = np.append(rng.permutation(np.arange(len(x) - 1) % 4 + 2), 1)  # with a singleton
    options = {name: case[name] for name in SWITCHES} | {"G3": case["G2"], "sepprob": 0.3}
    assert_as_in_r(r, rc.cluster_stats, rc.dist(x), labels, rng.permutation(labels), **options)


@pytest.mark.parametrize(
    "options",
    [{}, {"aggregateonly": True}, {"compareonly": True}, {"silhouette": False, "sepindex": False}],
)
def test_cluster_stats_prints_as_in_r(r, options):
    d, labels = rc.dist(US), np.arange(50) % 3 + 1
    code = "capture.output(do.call(fpc::cluster.stats, c(list(d, labels, sort(labels)), options)))"
    theirs = r.evaluate(code, d=d, labels=labels, options=options or None).data
    assert str(rc.cluster_stats(d, labels, np.sort(labels), **options)).split("\n") == theirs


def test_noise_is_left_out_of_the_indices_wherever_its_label_is():
    d = rc.dist([0, 1, 10, 11, 3, 40])
    for noise in (3, 0):
        with pytest.warns(rc.DiffersFromR):
            found = rc.cluster_stats(d, [1, 1, 2, 2, noise, noise], noisecluster=True)
        assert (found.average_within, found.dunn, found.noisen, found.diameter[noise]) == (
            1,
            9,
            2,
            37,
        )


@pytest.mark.parametrize(
    "case",
    option_grid(
        40,
        kind=["gaussian", "ratings"],
        criterion=["asw", "ch", "multiasw"],
        usepam=[True, False],
        scaling=[False, True],
        first=[1, 2],
    ),
    ids=case_id,
)
def test_pamk_and_calinhara(r, case):
    x = rows_for(case, 60)
    options = {name: case[name] for name in ("criterion", "usepam", "scaling")}
    own_seed = {"seed": 5} if case["seed"] % 2 else {}
    rc.set_seed(case["seed"])
    found = side_by_side(r, rc.pamk, x, range(case["first"], 5), ns=2, **options, **own_seed)
    assert (found.error, found.differences) == (None, [])
    assert found.result.pamobject.predict(x[found.result.pamobject.medoid_indices]).tolist() == [
        *range(1, found.result.nc + 1)
    ]
    assert_as_in_r(r, rc.calinhara, x, np.arange(60) % 3 + 1)


@pytest.mark.parametrize("criterion", ["asw", "ch"])
def test_pamk_of_distances(r, criterion):
    assert_as_in_r(r, rc.pamk, rc.dist(US), range(1, 6), criterion)


@pytest.mark.parametrize("seed", range(6))
def test_sample_n(r, seed):
    assert_as_in_r(r, rc.sample_n, rc.data("iris"), 20, replace=seed > 2, seed=seed)


def test_fun_is_short_for_funcluster(r):
    rc.set_seed(1)
    gap = rc.clusGap(US, 3, FUN=rc.pam, B=2)
    assert gap.call == r.evaluate("deparse(clusGap(US, 3, FUN = pam, B = 2)$call)", US=US).data[0]
    assert rc.fviz_nbclust(US, FUN=rc.hcut).data.equals(rc.fviz_nbclust(US, rc.hcut).data)
