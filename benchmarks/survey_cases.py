"""What the survey times: every public call, each as a function of the rows it is given."""

import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import kmedoids
import numpy as np
import pandas as pd
from sklearn import cluster
from sklearn.metrics import pairwise_distances_argmin
from sklearn.neighbors import NearestNeighbors

import rcluster as rc
from benchmarks.plots import save, saved_in_r
from benchmarks.timing import Race, against_r, r_seconds, read_everything, seconds
from benchmarks.workloads import blobs
from rcluster import estimators
from rcluster.estimators import CLARA, KMeans, KMedoids
from rcluster.validate._session import RSession


class Entry(NamedTuple):
    """Our call on one input, and its race."""

    ours: Callable[[], object]
    race: Callable[[RSession], Race]


Runner = Callable[[Any], Entry]


class Case(NamedTuple):
    """A race, the size of its tiny input, and how to make an input of any size."""

    name: str
    tiny: int
    make: Callable[[int], Any]
    run: Runner


def frame(n: int, p: int = 6) -> pd.DataFrame:
    """Return rows with named columns."""
    return pd.DataFrame(blobs(n, p, 5, 7)).rename(columns=lambda j: f"v{j}")


def _named(x: Any) -> pd.DataFrame:
    return pd.DataFrame(x).rename(columns=str)


def wide(n: int) -> pd.DataFrame:
    """Return rows of 200 columns."""
    return frame(n, 200)


def tied(n: int) -> pd.DataFrame:
    """Return rows of -1, 0 and 1, many of them duplicates."""
    return frame(n).round().clip(-1, 1)


def gapped(n: int) -> pd.DataFrame:
    """Return rows that miss some values, though never the first."""
    return frame(n).mask(np.random.default_rng(0).random((n, 6)) < [0, *[0.05] * 5])


def groups(n: int) -> np.ndarray:
    """Return five labels in turn."""
    return np.arange(n) % 5 + 1


def distances(n: int) -> rc.Dissimilarity:
    """Return the distances of `n` rows."""
    return rc.dist(frame(n))


def tree(n: int) -> rc.Hclust:
    """Return a tree of `n` leaves."""
    return rc.hclust(distances(n))


def widths(n: int) -> rc.Silhouette:
    """Return the silhouette of `n` rows."""
    return rc.silhouette(groups(n), data=frame(n))


def gap(n: int) -> rc.ClusGap:
    """Return the gap statistic for up to `n` clusters."""
    return rc.clusGap(frame(2 * n + 20), rc.hcut, n, 2)


def of_frame(function: Any, *args: Any) -> Callable[[int], Any]:
    """Return a maker of what `function` gives for so many rows."""
    return lambda n: function(frame(n), *args)


def beside(
    ours: Callable[[], object], theirs: Callable[[RSession], float], name: str = "R"
) -> Entry:
    """Time `ours` beside a peer, without comparing the answers."""
    return Entry(ours, lambda r: Race("", name, theirs(r), seconds(ours), None, True))


def call(function: Any, *args: Any, **kwargs: Any) -> Runner:
    """Race R's namesake of ``function(x, *args, **kwargs)``, comparing everything."""
    return lambda x: Entry(
        lambda: read_everything(function(x, *args, **kwargs)),
        lambda r: against_r(r, "", None, function, x, *args, **kwargs),
    )


def call_with(function: Any, second: Callable[[Any], Any]) -> Runner:
    """Like `call`, with a second argument that depends on the input."""
    return lambda x: call(function, second(x))(x)


def timed(code: str, ours: Callable[[Any], object]) -> Runner:
    """Time R's `code` about ``x`` beside `ours`."""
    return lambda x: beside(lambda: read_everything(ours(x)), lambda r: r_seconds(r, code, x=x))


def drawn(code: str, draw: Callable[[Any], Any]) -> Runner:
    """Time a figure, from building it to the saved PNG."""
    return lambda x: beside(lambda: save(draw(x)), lambda r: saved_in_r(r, code, x=x))


def painted(code: str, draw: Callable[[Any], Any]) -> Runner:
    """Like `drawn`, for base R's graphics."""
    in_r = f"{{png(tempfile(), 640, 480, res = 100); {code}; dev.off()}}"
    return timed(in_r, lambda x: save(draw(x)))


def peer(name: str, sides: Callable[[Any], tuple[Callable[[], Any], ...]]) -> Runner:
    """Race another library; `sides` gives our call and theirs, which must group the rows alike."""

    def race(ours: Callable[[], Any], theirs: Callable[[], Any], _: RSession) -> Race:
        agrees = np.array_equal(*(pd.factorize(np.asarray(f()))[0] for f in (ours, theirs)))
        return Race("", name, seconds(theirs), seconds(ours), None, agrees)

    return lambda x: Entry((both := sides(x))[0], partial(race, *both))


def _lloyd(x: Any) -> cluster.KMeans:
    return cluster.KMeans(5, init=np.asarray(x)[:5], tol=0)


def _large_kmeans(x: Any) -> tuple[Callable[[], Any], ...]:
    start, theirs = np.asarray(x)[:5], _lloyd(x)
    return lambda: rc.large_kmeans(x, 5, init=start, tol=0).cluster, lambda: theirs.fit(x).labels_


def _kmeans_fit(x: Any) -> tuple[Callable[[], Any], ...]:
    models = KMeans(5, init=np.asarray(x)[:5], tol=0), _lloyd(x)
    return tuple(partial(model.fit_predict, x) for model in models)


def _kmeans_predict(x: Any) -> tuple[Callable[[], Any], ...]:
    models = KMeans(5, init=np.asarray(x)[:5], tol=0), _lloyd(x)
    return tuple(partial(model.fit(x).predict, x) for model in models)


def _kmedoids_fit(x: Any) -> tuple[Callable[[], Any], ...]:
    theirs = kmedoids.KMedoids(5, metric="euclidean", method="fastpam1", init="build")
    return lambda: KMedoids(5).fit_predict(x), lambda: theirs.fit(np.asarray(x)).labels_


def _predicting(fit_on: Callable[[Any], Any], centres: str) -> Runner:
    def sides(x: Any) -> tuple[Callable[[], Any], ...]:
        fit = fit_on(x[:100])
        rows = np.array(getattr(fit, centres))
        return partial(fit.predict, x), partial(pairwise_distances_argmin, x, rows)

    return peer("scikit-learn", sides)


def _ranking(fit_on: Callable[[Any], Any], centres: str) -> Runner:
    def sides(x: Any) -> tuple[Callable[[], Any], ...]:
        fit = fit_on(x[:100])
        index, rows = NearestNeighbors().fit(np.array(getattr(fit, centres))), np.asarray(x)
        return (
            lambda: np.ravel(fit.nearest(x, 2).cluster),
            lambda: index.kneighbors(rows, 2)[1].ravel(),
        )

    return peer("scikit-learn", sides)


def _exemplars(x: Any) -> tuple[Callable[[], Any], ...]:
    fit = rc.kmeans(x[:100], 5)
    return lambda: fit.nearest_rows(x)["row"], partial(pairwise_distances_argmin, fit.centers, x)


def _same_method(name: str, kind: str, **options: Any) -> Runner:
    """Time a method of an estimator beside scikit-learn's, without comparing the answers."""

    def run(x: Any) -> Entry:
        models = (
            getattr(each, kind)(5, random_state=0, **options) for each in (cluster, estimators)
        )
        theirs, ours = (partial(getattr(model.fit(x), name), x) for model in models)
        return beside(ours, lambda _: seconds(theirs), "scikit-learn")

    return run


def _scores(x: Any) -> Entry:
    pca = rc.prcomp(x[:100])
    return beside(lambda: pca.predict(x), lambda r: r_seconds(r, "predict(pca, x)", pca=pca, x=x))


def _with_file(
    save: Callable[[Any, str], object], code: str, ours: Callable[[Any, str], object]
) -> Runner:
    """Time R's `code` and `ours` on a ``path``, to which the input has been saved."""

    def run(x: Any) -> Entry:
        save(x, path := f"{_FOLDER.name}/file")
        return beside(lambda: ours(x, path), lambda r: r_seconds(r, code, x=x, path=path))

    return run


_FOLDER = tempfile.TemporaryDirectory()
_READ_CSV = _with_file(
    lambda x, path: pd.DataFrame(x).to_csv(path),
    "read.csv(path)",
    lambda _, path: rc.read_csv(path),
)
_SAVE = _with_file(rc.saveRDS, "saveRDS(x, path)", rc.saveRDS)
_READ = _with_file(rc.saveRDS, "readRDS(path)", lambda _, path: rc.readRDS(path))
_PRINTED = timed("{sink(nullfile()); print(x); sink()}", str)
_SUMMARISED = timed("{sink(nullfile()); print(summary(x)); sink()}", lambda x: str(x.summary()))
_TENDENCY = timed("get_clust_tendency(x, 10, FALSE)", lambda x: rc.get_clust_tendency(x, 10, False))
_FROM_ROWS = timed(
    "silhouette(rep_len(1:5, nrow(x)), dist(x))", lambda x: rc.silhouette(groups(len(x)), data=x)
)
_CLARA = timed("clara(x, 5, samples = 50, pamLike = TRUE)", CLARA(5).fit)
_CURVE = drawn("fviz_nbclust(x, pam)", lambda x: rc.fviz_nbclust(x, rc.pam))
_BARS = drawn(
    "fviz_silhouette(x, print.summary = FALSE)", partial(rc.fviz_silhouette, print_summary=False)
)


def pair(n: int) -> rc.Dendlist:
    """Return two trees of the same `n` leaves."""
    return rc.dendlist(tree(n), rc.hclust(distances(n), "average"))


def dendrogram(n: int) -> rc.Dendrogram:
    """Return a dendrogram of `n` leaves."""
    return rc.as_dendrogram(tree(n))


_COMPONENTS = of_frame(partial(rc.prcomp, scale_=True))
_MIXTURE = of_frame(rc.Mclust, [2, 3], "VVI")
_BOXED = painted("{plot(x); rect.hclust(x, 3)}", lambda x: x.plot() + rc.rect_hclust(x, 3))

CASES = [
    Case("pam", 15, frame, call(rc.pam, 5)),
    Case("pam, Manhattan", 15, frame, call(rc.pam, 5, metric="manhattan")),
    Case("pam, 200 columns", 15, wide, call(rc.pam, 5)),
    Case("pam, tied", 15, tied, call(rc.pam, 5)),
    Case("pam, NAs", 15, gapped, call(rc.pam, 5)),
    Case("pam, from distances", 15, distances, call(rc.pam, 5)),
    Case("pam, k = 1", 15, frame, call(rc.pam, 1)),
    Case("pam, k = n - 3", 5, frame, call_with(rc.pam, lambda x: len(x) - 3)),
    Case("clara", 500, frame, call(rc.clara, 5)),
    Case("clara, 200 columns", 100, wide, call(rc.clara, 5)),
    Case("clara, Manhattan", 500, frame, call(rc.clara, 5, "manhattan")),
    Case("clara, tied", 500, tied, call(rc.clara, 5)),
    Case("clara, NAs", 500, gapped, timed("clara(x, 5)", lambda x: rc.clara(x, 5))),
    Case("clara, k = 1", 500, frame, call(rc.clara, 1)),
    Case("kmeans", 500, frame, call(rc.kmeans, 5)),
    Case("kmeans, 200 columns", 100, wide, call(rc.kmeans, 5)),
    Case("kmeans, tied", 500, tied, call(rc.kmeans, 5, nstart=5)),
    Case("kmeans, k = 1", 500, frame, call(rc.kmeans, 1)),
    Case("kmeans, k = n - 3", 20, frame, call_with(rc.kmeans, lambda x: len(x) - 3)),
    Case("eclust", 20, frame, call(rc.eclust, "kmeans", k_max=4, nboot=5, graph=False)),
    Case("scale", 1000, frame, call(rc.scale)),
    Case("prcomp", 500, frame, call(rc.prcomp)),
    Case("prcomp, 200 columns", 20, wide, timed("prcomp(x)", rc.prcomp)),
    Case("dist", 20, frame, call(rc.dist)),
    Case("dist, NAs, Canberra", 20, gapped, call(rc.dist, "canberra")),
    Case("dist, Minkowski", 20, frame, call(rc.dist, "minkowski", p=3)),
    Case("as_dist", 20, lambda n: distances(n).as_matrix().to_numpy(), call(rc.as_dist)),
    Case("as_matrix", 20, distances, timed("as.matrix(x)", rc.Dissimilarity.as_matrix)),
    Case("daisy", 20, gapped, call(rc.daisy, "gower")),
    Case("get_dist, Spearman", 20, frame, call(rc.get_dist, "spearman")),
    Case("get_dist, Kendall", 10, frame, call(rc.get_dist, "kendall")),
    Case("silhouette", 20, distances, lambda d: call(rc.silhouette, d)(groups(d.Size))),
    Case("silhouette, from rows", 20, frame, _FROM_ROWS),
    Case("silhouette, all of clara", 60, of_frame(rc.clara, 5), call(rc.silhouette, full=True)),
    Case("sortSilhouette", 200, widths, call(rc.sortSilhouette)),
    Case("medoids", 20, frame, call_with(rc.medoids, lambda x: groups(len(x)))),
    Case("medoids, k = n / 4", 20, frame, call_with(rc.medoids, lambda x: np.arange(len(x)) // 4)),
    Case("cluster_stats", 20, distances, call_with(rc.cluster_stats, lambda d: groups(d.Size))),
    Case("clusGap", 15, frame, call(rc.clusGap, rc.kmeans, 4, 5)),
    Case("nbclust", 15, frame, timed("fviz_nbclust(x, pam)", lambda x: rc.nbclust(x, rc.pam))),
    Case("maxSE", 3, lambda n: np.sqrt(np.arange(n)), call_with(rc.maxSE, np.ones_like)),
    Case("get_clust_tendency", 20, frame, _TENDENCY),
    Case("hclust", 20, distances, call(rc.hclust)),
    Case("hclust, tied", 20, lambda n: rc.dist(tied(n).iloc[:, :2]), call(rc.hclust)),
    Case("agnes", 8, frame, call(rc.agnes)),
    Case("diana", 8, frame, call(rc.diana)),
    Case("hcut", 20, frame, call(rc.hcut, 5)),
    Case("as_hclust", 20, of_frame(rc.diana), call(rc.as_hclust)),
    Case("cutree", 40, tree, call(rc.cutree, 5)),
    Case("cophenetic", 20, tree, call(rc.cophenetic)),
    Case("read_csv", 2000, frame, _READ_CSV),
    Case("saveRDS", 2000, of_frame(rc.clara, 5), _SAVE),
    Case("readRDS", 2000, of_frame(rc.clara, 5), _READ),
    Case("rnorm", 5000, int, call(rc.rnorm)),
    Case("runif", 5000, int, call(rc.runif)),
    Case("sample_int", 5000, int, call(rc.sample_int)),
    Case("sample, with replacement", 5000, np.arange, call(rc.sample, replace=True)),
    Case("sample_int, weighted", 100, int, lambda n: call(rc.sample_int, prob=groups(n))(n)),
    Case("large_kmeans", 3000, frame, peer("scikit-learn", _large_kmeans)),
    Case("KMeans.fit", 3000, frame, peer("scikit-learn", _kmeans_fit)),
    Case("KMedoids.fit", 30, frame, peer("kmedoids", _kmedoids_fit)),
    Case("CLARA.fit", 500, frame, _CLARA),
    Case("KMeans.predict", 3000, frame, peer("scikit-learn", _kmeans_predict)),
    *(
        Case(f"KMeans.{name}", 3000, frame, _same_method(name, "KMeans"))
        for name in ("score", "transform")
    ),
    *(
        Case(f"MiniBatchKMeans.{name}", 3000, frame, _same_method(name, "MiniBatchKMeans"))
        for name in ("fit", "partial_fit")
    ),
    Case("nearest of kmeans", 3000, frame, _ranking(lambda x: rc.kmeans(x, 5), "centers")),
    Case("nearest of pam", 3000, frame, _ranking(lambda x: rc.pam(x, 5), "medoids")),
    Case("nearest_rows", 3000, frame, peer("scikit-learn", _exemplars)),
    Case("KMedoids.predict", 3000, frame, _predicting(KMedoids(5).fit, "cluster_centers_")),
    Case("CLARA.predict", 3000, frame, _predicting(CLARA(5).fit, "cluster_centers_")),
    Case("predict of kmeans", 3000, frame, _predicting(lambda x: rc.kmeans(x, 5), "centers")),
    Case("predict of pam", 3000, frame, _predicting(lambda x: rc.pam(x, 5), "medoids")),
    Case("predict of clara", 3000, frame, _predicting(lambda x: rc.clara(x, 5), "medoids")),
    Case("predict of prcomp", 3000, frame, _scores),
    Case("printing kmeans", 100, of_frame(rc.kmeans, 5), _PRINTED),
    Case("printing pam", 15, of_frame(rc.pam, 5), _PRINTED),
    Case("printing clara", 100, of_frame(rc.clara, 5), _PRINTED),
    Case("printing agnes", 15, of_frame(rc.agnes), _PRINTED),
    Case("printing diana", 15, of_frame(rc.diana), _PRINTED),
    Case("printing hclust", 15, tree, _PRINTED),
    Case("printing dist", 3, distances, _PRINTED),
    Case("printing silhouette", 15, widths, _PRINTED),
    Case("printing clusGap (clusters)", 2, gap, _PRINTED),
    Case("printing prcomp (columns)", 2, lambda p: rc.prcomp(frame(300, p)), _PRINTED),
    Case("summary of pam", 15, of_frame(rc.pam, 5), _SUMMARISED),
    Case("summary of clara", 100, of_frame(rc.clara, 5), _SUMMARISED),
    Case("summary of agnes", 15, of_frame(rc.agnes), _SUMMARISED),
    Case("summary of dist", 15, distances, _SUMMARISED),
    Case("summary of silhouette", 100, widths, _SUMMARISED),
    Case("fviz_cluster", 15, of_frame(rc.pam, 5), drawn("fviz_cluster(x)", rc.fviz_cluster)),
    Case("fviz_silhouette", 15, widths, _BARS),
    Case("fviz_dist", 5, distances, drawn("fviz_dist(x)", rc.fviz_dist)),
    Case("fviz_dend", 5, tree, drawn("fviz_dend(x)", rc.fviz_dend)),
    Case("fviz_eig", 15, of_frame(rc.prcomp), drawn("fviz_eig(x)", rc.fviz_eig)),
    Case("fviz_nbclust", 15, frame, _CURVE),
    Case("fviz_gap_stat (clusters)", 2, gap, drawn("fviz_gap_stat(x)", rc.fviz_gap_stat)),
    Case("NbClust", 8, lambda n: frame(n + 20), call(rc.NbClust, method="ward.D2", max_nc=6)),
    Case("pamk", 15, frame, call(rc.pamk)),
    Case("calinhara", 500, frame, call_with(rc.calinhara, lambda x: groups(len(x)))),
    Case("fanny", 12, frame, call(rc.fanny, 3, memb_exp=1.5)),
    Case("hkmeans", 20, frame, call(rc.hkmeans, 5)),
    Case("dbscan", 200, frame, call(rc.dbscan, 1.5)),
    Case("kNNdist", 200, frame, call(rc.kNNdist, 4)),
    Case("Mclust", 15, lambda n: frame(n + 100, 3), call(rc.Mclust, [1, 2, 3])),
    Case("adjustedRandIndex", 2000, groups, call_with(rc.adjustedRandIndex, np.sort)),
    Case("cmdscale", 10, distances, call(rc.cmdscale)),
    Case("PCA", 200, frame, call(rc.PCA, graph=False)),
    Case("princomp", 500, frame, call(rc.princomp)),
    *(
        Case(f.__name__, 100, _COMPONENTS, call(f))
        for f in (rc.get_eig, rc.get_eigenvalue, rc.get_pca_var, rc.get_pca_ind)
    ),
    Case("sample_n", 2000, frame, lambda x: call(rc.sample_n, 100)(_named(x))),
    Case("as_dendrogram", 20, tree, call(rc.as_dendrogram)),
    Case("reorder", 20, dendrogram, call_with(rc.reorder, lambda x: x.order[::-1] * 1.0)),
    Case("cut", 20, dendrogram, call(rc.cut, 5)),
    *(
        Case(f.__name__, 5, pair, call(f))
        for f in (rc.entanglement, rc.cor_cophenetic, rc.cor_bakers_gamma, rc.cor_dendlist)
    ),
    Case("untangle", 3, lambda n: pair(n // 4 + 4), call(rc.untangle, method="step1side")),
    Case("pltree and rect_hclust", 5, tree, _BOXED),
    Case("screeplot", 10, _COMPONENTS, painted("screeplot(x)", rc.screeplot)),
    Case("pltree", 5, of_frame(rc.agnes), painted("pltree(x)", rc.pltree)),
    Case("hkmeans_tree", 5, of_frame(rc.hkmeans, 3), painted("hkmeans_tree(x)", rc.hkmeans_tree)),
    Case("tanglegram", 5, pair, painted("dendextend::tanglegram(x)", rc.tanglegram)),
    Case("heatmap", 5, frame, painted("heatmap(as.matrix(x))", rc.heatmap)),
    Case("clusplot", 15, of_frame(rc.clara, 3), painted("clusplot(x)", rc.clusplot)),
    Case(
        "kNNdistplot",
        100,
        frame,
        painted("dbscan::kNNdistplot(x, 4)", partial(rc.kNNdistplot, k=4)),
    ),
    *(
        Case(f.__name__, 10, _COMPONENTS, drawn(f"{f.__name__}(x)", f))
        for f in (
            rc.fviz_pca_ind,
            rc.fviz_pca_var,
            rc.fviz_pca_biplot,
            rc.fviz_screeplot,
        )
    ),
    *(
        Case(
            f.__name__, 10, _COMPONENTS, drawn(f"{f.__name__}(x, 'var')", partial(f, choice="var"))
        )
        for f in (rc.fviz_contrib, rc.fviz_cos2)
    ),
    *(
        Case(f.__name__, 20, _MIXTURE, drawn(f"{f.__name__}(x)", f))
        for f in (rc.fviz_mclust, rc.fviz_mclust_bic)
    ),
]
