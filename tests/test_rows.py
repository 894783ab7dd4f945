"""The natural pandas line never puts a label on the wrong row, for any public function.

Each table here must have an entry for every function in `__all__`; None says that the property
has nothing to hold on to there.
"""

import inspect
import tempfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rcluster as rc
from rcluster import estimators

pytestmark = pytest.mark.filterwarnings("ignore:.*matched by name", "ignore:The Hopkins statistic")
N, FUNCTIONS = 24, {name for name in rc.__all__ if inspect.isfunction(getattr(rc, name))}
INDEXES = {
    "default": lambda rng: pd.RangeIndex(N),
    "from 1": lambda rng: pd.RangeIndex(1, N + 1),
    "filtered": lambda rng: pd.Index(np.sort(rng.choice(2 * N, N, replace=False))),
    "shuffled": lambda rng: pd.Index(rng.permutation(N)),
    "text": lambda rng: pd.Index([f"r{i}" for i in rng.permutation(N)], name="cluster"),
    "dates": lambda rng: pd.date_range("2020", periods=N, tz="UTC")[::-1],
    "two levels": lambda rng: pd.MultiIndex.from_product([[3, 1, 2], [*"abcdefgh"]]),
}
HOLDERS = {
    "frame": lambda df: df,
    "array": lambda df: df.to_numpy(),
    "lists": lambda df: df.to_numpy().tolist(),
    "polars": lambda df: pl.from_pandas(df.rename(columns=str).reset_index(drop=True)),
    "arrow": lambda df: pa.table(df.rename(columns=str).rename_axis([None] * df.index.nlevels)),
}


def table(index, seed=0, columns=(*"abc",)):
    """Return a frame of three distant groups, and the group of each row."""
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.arange(N) % 3)
    rows = rng.normal(size=(N, 3)) + 30 * np.array([[0, 1, 2], [4, 2, 3], [7, 9, 4]])[groups]
    return pd.DataFrame(rows, INDEXES[index](rng), columns), groups


def tree(x):
    return rc.hclust(rc.dist(x))


def with_prediction(fit, x):
    return [fit.cluster, fit.predict(x)]


def of_kmeans(fit, x):
    return [*with_prediction(fit, x), fit.fitted("classes"), first_column(fit.fitted())]


def first_column(result):
    return result.iloc[:, 0] if isinstance(result, pd.DataFrame) else result[:, 0]


def bands(values):
    """Turn a number that tells the groups apart into labels."""
    low, high = np.quantile(values, [1 / 3, 2 / 3])
    return (values > low) * 1 + (values > high)


def of_pca(pca, x):
    return [bands(first_column(scores)) for scores in (pca.x, pca.predict(x))]


def of_plot(x):
    column = rc.fviz_cluster(rc.pam(x, 3)).data["cluster"]
    return [column if isinstance(x, pd.DataFrame) else column.to_numpy()]


def of_scaled(x):
    """Any frame comes back as one of pandas, which for polars and Arrow has no index to keep."""
    column = bands(first_column(rc.scale(x)))
    return [column if isinstance(x, pd.DataFrame) else np.asarray(column)]


def of_sorted(x):
    sil = rc.sortSilhouette(rc.silhouette(rc.pam(x, 3).cluster, data=x))
    return [sil["cluster"]] if isinstance(x, pd.DataFrame) else [sil["cluster"].sort_index().values]


def of_saved(x):
    with tempfile.TemporaryDirectory() as folder:
        rc.saveRDS(rc.pam(x, 3), f"{folder}/fit.rds")
        return with_prediction(rc.readRDS(f"{folder}/fit.rds"), x)


def like(x, column):
    return column if isinstance(x, pd.DataFrame) else np.asarray(column)


def winners(shares):
    return shares.idxmax(axis=1) if isinstance(shares, pd.DataFrame) else shares.argmax(axis=1)


TREE_TOOLS = {
    "cor_bakers_gamma",
    "cor_cophenetic",
    "cor_dendlist",
    "cut",
    "dendlist",
    "entanglement",
    "hkmeans_tree",
    "pltree",
    "rect_hclust",
    "tanglegram",
    "untangle",
}
OF_COMPONENTS = {
    "fviz_contrib",
    "fviz_cos2",
    "fviz_pca_biplot",
    "fviz_pca_ind",
    "fviz_pca_var",
    "fviz_screeplot",
    "get_eig",
    "get_eigenvalue",
    "get_pca_var",
    "screeplot",
    "fviz_mclust",
    "fviz_mclust_bic",
    "kNNdistplot",
}
PER_ROW = {
    "agnes": lambda x: [rc.cutree(rc.agnes(x), 3)],
    "as_dist": lambda x: [rc.pam(rc.as_dist(rc.dist(x)), 3).cluster],
    "as_hclust": lambda x: [rc.cutree(rc.as_hclust(rc.diana(x)), 3)],
    "clara": lambda x: [*with_prediction(rc.clara(x, 3), x), rc.clara(x, 3, cluster_only=True)],
    "cophenetic": lambda x: [rc.pam(rc.cophenetic(tree(x)), 3).cluster],
    "cutree": lambda x: [rc.cutree(tree(x), h=20), first_column(rc.cutree(tree(x), [3, 4]))],
    "daisy": lambda x: [rc.pam(rc.daisy(x, "gower"), 3).cluster],
    "diana": lambda x: [rc.cutree(rc.diana(x), 3)],
    "dist": lambda x: [rc.kmeans(rc.dist(x), 3, nstart=20).cluster],
    "eclust": lambda x: [
        *with_prediction(rc.eclust(x, "pam", 3, stand=True), x),
        rc.eclust(x, "agnes", 3).cluster,
    ],
    "fviz_cluster": of_plot,
    "get_dist": lambda x: [rc.pam(rc.get_dist(x, "pearson"), 3).cluster],
    "hclust": lambda x: [rc.cutree(tree(x), 3)],
    "hcut": lambda x: [rc.hcut(x, 3, stand=True).cluster],
    "kmeans": lambda x: of_kmeans(rc.kmeans(x, 3, nstart=20), x),
    "large_kmeans": lambda x: of_kmeans(rc.large_kmeans(x, 3, seed=0), x),
    "pam": lambda x: [*with_prediction(rc.pam(x, 3), x), rc.pam(x, 3, cluster_only=True)],
    "prcomp": lambda x: of_pca(rc.prcomp(x), x),
    "scale": of_scaled,
    **dict.fromkeys(("readRDS", "saveRDS"), of_saved),
    "silhouette": lambda x: [rc.silhouette(rc.pam(x, 3), data=x)["cluster"]],
    "sortSilhouette": of_sorted,
    "as_dendrogram": lambda x: [rc.cutree(rc.as_dendrogram(tree(x)), 3)],
    "cmdscale": lambda x: [like(x, bands(first_column(rc.cmdscale(rc.dist(x)))))],
    "dbscan": lambda x: with_prediction(rc.dbscan(x, 8, 3), x),
    "fanny": lambda x: [(fit := rc.fanny(x, 3)).cluster, winners(fit.membership)],
    "hkmeans": lambda x: of_kmeans(rc.hkmeans(x, 3), x),
    "Mclust": lambda x: [*with_prediction(fit := rc.Mclust(x, 3, "EII"), x), winners(fit.z)],
    "NbClust": lambda x: [rc.NbClust(x, method="average", max_nc=4, index="ch").Best_partition],
    "pamk": lambda x: [rc.pamk(x, [2, 3]).pamobject.cluster],
    "princomp": lambda x: [bands(first_column(rc.princomp(x).scores))],
    "reorder": lambda x: [rc.cutree(rc.reorder(rc.as_dendrogram(tree(x)), np.arange(N)), 3)],
    **dict.fromkeys(
        ("PCA", "get_pca_ind"),
        lambda x: [like(x, bands(first_column(rc.get_pca_ind(rc.PCA(x, graph=False)).coord)))],
    ),
} | dict.fromkeys(
    TREE_TOOLS
    | OF_COMPONENTS
    | {"adjustedRandIndex", "calinhara", "clusplot", "heatmap", "kNNdist", "sample_n"}
    | {"clusGap", "cluster_stats", "data", "get_clust_tendency", "maxSE", "medoids", "nbclust"}
    | {"fviz_dend", "fviz_dist", "fviz_eig", "fviz_gap_stat", "fviz_nbclust", "fviz_silhouette"}
    | {"rnorm", "runif", "sample", "sample_int", "set_seed", "read_csv"}
)


def by_row(df):
    return pd.Series(np.arange(N) % 5 + 1, df.index)


def by_column(df):
    return pd.Series([1.0, 2, 5], df.columns)


def columns(mix, frame):
    return mix(frame.T).T


def predicted(function, **options):
    return lambda df, mix: function(df, 3, **options).predict(columns(mix, df))


def square(df):
    return rc.dist(df).as_matrix()


# Each passes its second labelled argument through `mix`.
MATCHED = {
    "agnes": lambda df, mix: rc.agnes(columns(mix, square(df)), diss=True).merge,
    "as_dist": lambda df, mix: rc.as_dist(columns(mix, square(df))),
    "clara": predicted(rc.clara),
    "cluster_stats": lambda df, mix: str(
        rc.cluster_stats(rc.dist(df), mix(by_row(df)), mix(by_row(df) % 2))
    ),
    "daisy": lambda df, mix: rc.daisy(df, "gower", weights=mix(by_column(df))),
    "diana": lambda df, mix: rc.diana(columns(mix, square(df)), diss=True).merge,
    "eclust": lambda df, mix: rc.eclust(df, "pam", 3, stand=True).predict(columns(mix, df)),
    "fviz_cluster": lambda df, mix: rc.fviz_cluster(mix(by_row(df)), df).data["cluster"],
    "fviz_dend": lambda df, mix: (
        rc.fviz_dend(tree(df), label_cols=mix(by_row(df).map("#00000{}".format)))
        .layers[1]
        .geom.data["col"]
    ),
    "fviz_nbclust": lambda df, mix: (
        rc.fviz_nbclust(df, rc.pam, diss=rc.dist(mix(df))).data["y"].round(12)
    ),
    "fviz_silhouette": lambda df, mix: (
        rc.fviz_silhouette(rc.pam(df, 3), palette=mix(pd.Series(["red", "blue", "tan"], [1, 2, 3])))
        .scales.get_scales("fill")
        .palette(3)
    ),
    "hclust": lambda df, mix: rc.hclust(rc.dist(df), "average", mix(by_row(df))).height,
    "hcut": lambda df, mix: rc.hcut(columns(mix, square(df)), isdiss=True).height,
    "kmeans": lambda df, mix: rc.kmeans(df, columns(mix, df[:3])).predict(columns(mix, df)),
    "large_kmeans": lambda df, mix: (
        rc.large_kmeans(df, 3, weights=mix(by_row(df)), init=columns(mix, df[:3])).centers
    ),
    "maxSE": lambda df, mix: rc.maxSE(by_row(df).cumsum(), mix(by_row(df).cumsum() * 0.3)),
    "medoids": lambda df, mix: rc.medoids(df, mix(by_row(df))),
    "nbclust": lambda df, mix: rc.nbclust(df, rc.pam, diss=rc.dist(mix(df))).scores.round(12),
    "clusGap": lambda df, mix: (
        rc.clusGap(df, rc.large_kmeans, 3, 2, weights=mix(by_row(df)), seed=0).Tab
    ),
    "pam": predicted(rc.pam, stand=True),
    "prcomp": lambda df, mix: rc.prcomp(df, center=mix(by_column(df))).predict(columns(mix, df)),
    "rnorm": lambda df, mix: rc.rnorm(N, by_row(df), mix(by_row(df))),
    "runif": lambda df, mix: rc.runif(N, by_row(df), mix(by_row(df)) * 2),
    "sample": lambda df, mix: rc.sample(df.iloc[:, 0], prob=mix(by_row(df))),
    "scale": lambda df, mix: rc.scale(df, mix(by_column(df)), mix(by_column(df))),
    "silhouette": lambda df, mix: [
        rc.silhouette(mix(by_row(df)), data=df),
        rc.silhouette(mix(by_row(df)), rc.dist(df)),
    ],
    "adjustedRandIndex": lambda df, mix: rc.adjustedRandIndex(by_row(df), mix(by_row(df) % 2)),
    "calinhara": lambda df, mix: rc.calinhara(df, mix(by_row(df))),
    "clusplot": lambda df, mix: rc.clusplot(df, mix(by_row(df))).data["cluster"],
    "cor_cophenetic": lambda df, mix: round(
        rc.cor_cophenetic(rc.as_dendrogram(tree(df)), tree(mix(df))), 12
    ),
    "dbscan": lambda df, mix: rc.dbscan(df, 2, 7, mix(by_row(df))).predict(columns(mix, df)),
    "fanny": lambda df, mix: (
        rc.fanny(
            df, 2, iniMem_p=mix(pd.concat([by_row(df), 6 - by_row(df)], axis=1) / 6), maxit=600
        ).membership
    ),
    "fviz_pca_ind": lambda df, mix: rc.fviz_pca_ind(
        rc.prcomp(df), habillage=mix(by_row(df))
    ).data.astype(str),
    "fviz_pca_var": lambda df, mix: rc.fviz_pca_var(
        rc.prcomp(df), col_var=mix(by_column(df))
    ).data.astype(str),
    "hkmeans": predicted(rc.hkmeans),
    "Mclust": predicted(rc.Mclust, modelNames="EEE"),
    "NbClust": lambda df, mix: rc.NbClust(
        df, rc.dist(mix(df)), None, 2, 4, "average", "ch"
    ).All_index.round(3),
    "princomp": lambda df, mix: rc.princomp(df).predict(columns(mix, df)),
    "reorder": lambda df, mix: rc.reorder(rc.as_dendrogram(tree(df)), mix(by_row(df))).order,
    "sample_n": lambda df, mix: rc.sample_n(df, 5, weight=mix(by_row(df))),
} | dict.fromkeys(
    (TREE_TOOLS | OF_COMPONENTS) - {"cor_cophenetic", "fviz_pca_ind", "fviz_pca_var"}
    | {"PCA", "as_dendrogram", "cmdscale", "get_pca_ind", "heatmap", "kNNdist", "pamk"}
    | {"as_hclust", "cophenetic", "cutree", "data", "dist", "get_clust_tendency", "get_dist"}
    | {"fviz_dist", "fviz_eig", "fviz_gap_stat", "sample_int", "set_seed", "sortSilhouette"}
    | {"read_csv", "readRDS", "saveRDS"}
)


def cases(table):
    return sorted(name for name, case in table.items() if case is not None)


def test_no_public_function_is_left_out():
    assert PER_ROW.keys() == MATCHED.keys() == FUNCTIONS


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("name", cases(PER_ROW))
def test_assign_puts_each_rows_own_label_on_it(name, holder):
    for seed, index in enumerate(INDEXES):
        df, groups = table(index, seed)
        rc.set_seed(seed)
        for labels in PER_ROW[name](HOLDERS[holder](df)):
            assert isinstance(labels, pd.Series if holder == "frame" else np.ndarray)
            assigned = df.assign(c=labels)["c"].to_numpy()
            assert len({*zip(assigned, groups, strict=True)}) == len({*assigned}) == 3, index


@pytest.mark.parametrize("index", INDEXES)
@pytest.mark.parametrize("name", cases(MATCHED))
def test_reordering_a_labelled_argument_changes_nothing(name, index):
    for seed, names in enumerate([[*"abc"], range(3), [2, 0, 1]]):
        df, found = table(index, seed, names)[0], []
        for mix in (lambda given: given, lambda given: given.take(np.roll(range(len(given)), 2))):
            rc.set_seed(seed)
            found.append(np.asarray(MATCHED[name](df, mix)))
        np.testing.assert_array_equal(*found)


@pytest.mark.parametrize("index", INDEXES)
def test_whatever_names_a_row_holds_its_index_value(index):
    df, _ = table(index)
    fit, sampled = rc.pam(rc.daisy(df), 3), rc.clara(df, 3, sampsize=10)
    pd.testing.assert_frame_equal(df.loc[fit.medoids], df.iloc[fit.medoid_indices])
    pd.testing.assert_frame_equal(df.loc[sampled.medoids.index], sampled.medoids)
    np.testing.assert_array_equal(rc.dist(df.loc[sampled.sample]), sampled.diss)
    assert sampled.diss.index.equals(sampled.sample)
    for widths, labels in ((f.silinfo.widths, f.cluster) for f in (fit, sampled)):
        np.testing.assert_array_equal(labels.loc[widths.index], widths["cluster"])


@pytest.mark.parametrize("holder", ["array", "arrow"])
def test_without_an_index_rows_are_named_by_their_positions_from_0(holder):
    df, _ = table("shuffled")
    x, given = df.to_numpy(), HOLDERS[holder](df)
    fit, sampled = rc.pam(rc.dist(given), 3), rc.clara(given, 3, sampsize=10)
    np.testing.assert_array_equal(x[fit.medoids], x[fit.id_med - 1])
    np.testing.assert_array_equal(x[sampled.medoids.index], sampled.medoids)
    np.testing.assert_array_equal(rc.dist(x[sampled.sample]), sampled.diss)
    assert not any(labels.flags.writeable for labels in with_prediction(sampled, given))


def test_the_published_cases():
    df = pd.DataFrame({"v": [0, 1, 2, 10, 11, 12]})
    assert df.loc[rc.pam(rc.daisy(df), 2).medoids, "v"].tolist() == [1, 11]
    gappy = pd.DataFrame({"a": [0, None, 1, 10, 11]}).dropna()
    assert gappy.assign(c=rc.kmeans(gappy.values, [[0], [10]]).cluster)["c"].tolist() == [
        1,
        1,
        2,
        2,
    ]
    x = rc.data("iris").iloc[:, :4]
    sil = rc.silhouette(rc.pam(x, 3).cluster, data=x.sort_values("Sepal.Width"))
    assert sil.summary().avg_width == pytest.approx(0.553, abs=5e-4)


def test_a_numbering_from_0_or_1_prints_as_no_row_names():
    df, _ = table("default")
    texts = {str(rc.pam(x, 3).summary()) for x in (df, df.set_axis(range(1, N + 1)))}
    assert len(texts) == 1
    assert texts != {str(rc.pam(df.rename_axis("id"), 3).summary())}


@pytest.mark.parametrize(
    ("ours", "theirs"), [("aabb", "abab"), ("abcd", "bcde")], ids=["repeated", "other rows"]
)
def test_names_that_cannot_be_matched_are_refused(ours, theirs):
    labels, x = pd.Series([1, 1, 2, 2], [*ours]), pd.Series([0, 1, 8, 9], [*theirs])
    with pytest.raises(ValueError, match="cannot be matched"):
        rc.silhouette(labels, data=x)
    assert rc.silhouette(labels.to_numpy(), data=x)["sil_width"].min() > 0.8


def test_a_clusterers_series_is_matched_to_the_rows():
    def sorting(x, k):
        return pd.Series(rc.pam(x, k).cluster).sort_values()

    df, _ = table("text")
    assert rc.nbclust(df, sorting).scores.equals(rc.nbclust(df, rc.pam).scores)


@pytest.mark.parametrize("names", [[*"abc"], range(3)])
def test_the_estimators_match_by_name(names):
    df, _ = table("text", columns=names)
    fits = [estimators.KMeans(3, init=start).fit(df) for start in (df[:3], df.iloc[:3, ::-1])]
    np.testing.assert_array_equal(*(fit.cluster_centers_ for fit in fits))
    medoids = estimators.KMedoids(3, metric="precomputed")
    np.testing.assert_array_equal(
        medoids.fit_predict(square(df).iloc[:, ::-1]), medoids.fit_predict(square(df))
    )
    if names == range(3):
        np.testing.assert_array_equal(fits[0].predict(df.iloc[:, ::-1]), fits[0].labels_)
