"""An argument of the wrong type is refused by name, whichever function it is given to."""

import inspect

import numpy as np
import pytest

import rcluster as rc
from rcluster._inputs.signatures import Count, Level, checks_types

X = np.random.default_rng(0).normal(size=(30, 3)).round(2)
LABELS = np.arange(30) % 3 + 1
D = rc.dist(X)
SWEEP = {"x": X, "FUNcluster": rc.pam, "k_max": 3}
TREE = rc.hclust(D)
COMPONENTS = {"X": rc.prcomp(X, scale_=True)}
MIXTURE = {"object": rc.Mclust(X, 2, "EII")}
PAIR = {"dend1": TREE, "dend2": rc.hclust(D, "single")}
CALLS = {
    **dict.fromkeys(
        (rc.cor_bakers_gamma, rc.cor_cophenetic, rc.entanglement, rc.tanglegram, rc.untangle), PAIR
    ),
    **dict.fromkeys(
        (rc.fviz_pca_biplot, rc.fviz_pca_ind, rc.fviz_pca_var, rc.fviz_screeplot), COMPONENTS
    ),
    **dict.fromkeys((rc.fviz_contrib, rc.fviz_cos2), COMPONENTS | {"choice": "var"}),
    **dict.fromkeys((rc.fviz_mclust, rc.fviz_mclust_bic), MIXTURE),
    **{f: {"x": X, "k": 2} for f in (rc.fanny, rc.hkmeans, rc.kNNdist, rc.kNNdistplot)},
    **{f: {"x": X} for f in (rc.heatmap, rc.princomp)},
    rc.Mclust: {"data": X},
    rc.NbClust: {"data": X, "method": "average", "max_nc": 4},
    rc.PCA: {"X": X},
    rc.calinhara: {"x": X, "clustering": LABELS},
    rc.clusplot: {"x": X, "clus": LABELS},
    rc.cmdscale: {"d": D},
    rc.cut: {"x": rc.as_dendrogram(TREE), "h": 1},
    rc.dbscan: {"x": X, "eps": 1},
    rc.pamk: {"data": X},
    rc.pltree: {"x": TREE},
    rc.rect_hclust: {"tree": TREE, "k": 2},
    rc.sample_n: {"tbl": rc.data("iris"), "size": 2},
    rc.screeplot: {"x": rc.prcomp(X)},
    rc.agnes: {"x": X, "method": "flexible", "par_method": 0.5},
    rc.as_dist: {"m": D.values},
    rc.clara: {"x": X, "k": 3},
    rc.clusGap: {"x": X, "FUNcluster": rc.pam, "K_max": 3, "B": 2},
    rc.cluster_stats: {"d": D, "clustering": LABELS},
    rc.cutree: {"tree": rc.hclust(D), "h": 1},
    rc.daisy: {"x": X, "metric": "gower"},
    rc.diana: {"x": X},
    rc.dist: {"x": X},
    rc.eclust: {"x": X, "k": 2},
    rc.fviz_cluster: {"object": LABELS, "data": X},
    rc.fviz_dend: {"x": rc.hclust(D)},
    rc.fviz_dist: {"dist_obj": D},
    rc.fviz_eig: {"X": rc.prcomp(X)},
    rc.fviz_gap_stat: {"gap_stat": rc.clusGap(X, rc.pam, 3, 2)},
    rc.fviz_nbclust: SWEEP,
    rc.fviz_silhouette: {"sil_obj": rc.pam(X, 3)},
    rc.get_clust_tendency: {"data": X, "n": 4},
    rc.get_dist: {"x": X},
    rc.hclust: {"d": D},
    rc.hcut: {"x": X},
    rc.kmeans: {"x": X, "centers": 3},
    rc.large_kmeans: {"x": X, "k": 3},
    rc.maxSE: {"f": [1, 2], "SE_f": [1, 1]},
    rc.medoids: {"x": X, "clustering": LABELS},
    rc.nbclust: SWEEP,
    rc.options: {},
    rc.pam: {"x": X, "k": 3},
    rc.prcomp: {"x": X},
    rc.rnorm: {"n": 2},
    rc.runif: {"n": 2},
    rc.sample: {"x": 5},
    rc.sample_int: {"n": 5},
    rc.scale: {"x": X},
    rc.set_seed: {"seed": 1},
    rc.silhouette: {"x": LABELS, "data": X},
}


def test_every_function_with_a_plain_argument_is_tried():
    public = (getattr(rc, name) for name in rc.__all__)
    left_out = {f for f in public if inspect.isfunction(f) and f not in CALLS}
    assert left_out == {
        *(
            rc.adjustedRandIndex,
            rc.as_dendrogram,
            rc.as_hclust,
            rc.cophenetic,
            rc.cor_dendlist,
            rc.data,
        ),
        *(
            rc.dendlist,
            rc.get_eig,
            rc.get_eigenvalue,
            rc.get_pca_ind,
            rc.get_pca_var,
            rc.hkmeans_tree,
        ),
        *(rc.read_csv, rc.readRDS, rc.reorder, rc.saveRDS, rc.sortSilhouette),
    }


def takes_no_text(parameter):
    annotation = str(parameter.annotation)
    is_open = annotation in ("typing.Any", "<class 'str'>") or annotation.startswith("str |")
    return not (
        is_open
        or "str, typing.Literal" in annotation
        or "int | str" in annotation
        or "float | str" in annotation
    )


CASES = [
    pytest.param(function, name, id=f"{function.__name__}-{name}")
    for function in CALLS
    for name, parameter in inspect.signature(function).parameters.items()
    if takes_no_text(parameter)
    and name not in ("x", "tree", "object", "X", "tbl", *PAIR)
    and parameter.kind is not parameter.VAR_KEYWORD
]


@pytest.mark.parametrize(("function", "name"), CASES)
def test_text_is_never_taken_for_a_switch_or_a_number(function, name):
    with pytest.raises((TypeError, ValueError), match=f"'{name.rstrip('_')}_?'"):
        function(**CALLS[function] | {name: "FALSE"})


def test_arguments_arrive_as_plain_values():
    @checks_types
    def function(a: int, b: bool, c: float | None, d: Level, *, e: Count | None = None, **rest):
        return a, b, c, d, e, rest

    found = function(2.9, np.int8(1), None, True, e=np.float32(4), f="left alone")
    assert repr(found) == "(2, True, None, 1, 4, {'f': 'left alone'})"
    with pytest.raises(TypeError, match="4 positional arguments but 5"):
        function(1, True, 1, 1, 1)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: rc.nbclust(X, rc.kmeans, nstrat=5), "kmeans.*'nstrat'"),
        (lambda: rc.nbclust(X, rc.kmeans, nstart="5"), "'nstart' must be a number"),
        (lambda: rc.nbclust(X, rc.hcut, hc_metod="single"), "hcut.*'hc_metod'"),
        (lambda: rc.clusGap(X, rc.pam, 3, 2).plot(maxSE={"SE.factor": 2}), "maxSE.*'SE.factor'"),
    ],
)
def test_options_that_are_passed_on_are_checked_too(call, words):
    with pytest.raises(TypeError, match=words):
        call()


def test_help_shows_plain_types():
    assert "k: int," in str(inspect.signature(rc.large_kmeans))
    assert [f.__name__ for f in CALLS if "Annotated" in str(inspect.signature(f))] == []
