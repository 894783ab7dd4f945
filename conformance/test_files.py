"""R's own files: those that R saves or reads, and tables that both read."""

import io

import numpy as np
import pandas as pd
import pytest

import rcluster as rc
from rcluster._r_objects.conversion import as_r
from rcluster._r_objects.plain import plain_value
from rcluster.validate import compare
from tests.stored import RESULTS, ROWS

ARRESTS, IRIS = rc.data("USArrests"), rc.data("iris").iloc[:, :4]
SAVED_BY_R = [
    "pam(USArrests, 3)",
    "cluster::pam(iris[, -5], 3L, metric = 'manhattan', stand = TRUE)",
    "pam(scale(USArrests)[-(1:3), c('Murder', 'Rape')] * 2/3, k = 2 + 1)",
    "pam(na.omit(airquality), 2)",
    "pam(votes.repub, 2)",
    "pam(dist(iris[1:4]), 3)",
    "pam(daisy(flower), 1)",
    "pam(dist(USArrests), 4)",
    "summary(pam(ruspini, 4))",
    "pam(`rownames<-`(as.matrix(ruspini), rep(c('a', 'b', 'c'), 25)), 4)",
    "clara(xclara, 3, samples = 10)",
    "clara(USArrests, 2, stand = TRUE, medoids.x = FALSE)",
    "clara(unname(as.matrix(iris[-5])), 3)",
    "kmeans(scale(USArrests), 4)",
    "kmeans(c(1, 2, 8, 9), 2, algorithm = 'MacQueen')",
    "hclust(dist(USArrests), 'ward.D2')",
    "hclust(as.dist(matrix(c(0, 1, 2, 1, 0, 4, 2, 4, 0), 3)))",
    "as.hclust(diana(ruspini))",
    "agnes(USArrests, stand = TRUE)",
    "diana(dist(mtcars))",
    "dist(mtcars[1:6, ], 'minkowski', p = 3, upper = TRUE)",
    "daisy(flower)",
    "silhouette(pam(USArrests, 3))",
    "silhouette(rep(c(2, 5), 25), dist(USArrests))",
    "sortSilhouette(silhouette(rep(1:2, 25), dist(USArrests)))",
    "prcomp(USArrests, scale. = TRUE)",
    "{ gap <- clusGap(ruspini, pam, 3, B = 3); gap$FUNcluster <- NULL; gap }",
]


def saved_by_r(r, code, folder):
    """Return the object as rcluster reads it, and the lines of R's printout."""
    path = folder / "fit.rds"
    printed = r.evaluate(
        f"set.seed(1); v <- {code}; saveRDS(v, path); capture.output(v)", path=str(path)
    )
    return rc.readRDS(path), printed.data


@pytest.mark.parametrize("code", SAVED_BY_R)
def test_what_r_saved_prints_as_in_r_and_plots_and_goes_back(r, code, tmp_path):
    fit, printed = saved_by_r(r, code, tmp_path)
    assert str(fit).split("\n") == printed
    if "FUNcluster" not in code:
        assert compare(fit, tmp_path / "fit.rds").differences == []
    if (
        not isinstance(fit, rc.Kmeans)
        and "1)" not in code
        and "votes" not in code
        and "FALSE" not in code
    ):
        assert len(fit.plot().data)
    rc.saveRDS(fit, tmp_path / "again.rds")
    assert str(rc.readRDS(tmp_path / "again.rds")) == str(fit)


@pytest.mark.parametrize(
    ("code", "ours"),
    [
        (
            "pam(iris[-5], 4, metric = 'man', stand = TRUE)",
            lambda: rc.pam(IRIS, 4, metric="manhattan", stand=True),
        ),
        (
            "{ m <- 'manhattan'; pam(iris[-5], 5, metric = m) }",
            lambda: rc.pam(IRIS, 5, metric="manhattan"),
        ),
        ("{ m <- 'euclidean'; pam(iris[-5], 5, metric = m) }", lambda: rc.pam(IRIS, 5)),
        ("pam(scale(iris[-5]), 4)", lambda: rc.pam(rc.scale(IRIS), 4)),
        ("clara(iris[-5], 4, 'manhattan', TRUE)", lambda: rc.clara(IRIS, 4, "manhattan", True)),
        ("kmeans(iris[-5], iris[c(1, 51, 101), -5])", lambda: rc.kmeans(IRIS, IRIS.iloc[::50])),
    ],
)
def test_a_fit_that_r_saved_predicts_with_its_metric_and_scaling(r, code, ours, tmp_path):
    fit, _ = saved_by_r(r, code, tmp_path)
    new = pd.DataFrame(np.random.default_rng(0).uniform(-1, 7, (500, 4)), columns=IRIS.columns)
    assert fit.predict(new.iloc[:, ::-1]).equals(ours().predict(new))
    assert IRIS.assign(cluster=fit.cluster)["cluster"].tolist() == ours().cluster.tolist()


def test_a_fit_whose_scaling_r_dropped_does_not_guess_it(r, tmp_path):
    fit, _ = saved_by_r(r, "pam(USArrests, 2, stand = TRUE, keep.data = FALSE)", tmp_path)
    with pytest.raises(ValueError, match=r"keep\.data = TRUE"):
        fit.predict(ARRESTS)


def test_the_labels_of_rows_that_r_filtered_land_on_those_of_read_csv(r, tmp_path):
    r.evaluate("write.csv(airquality, path, row.names = FALSE)", path=str(tmp_path / "air.csv"))
    fit, _ = saved_by_r(r, "pam(na.omit(airquality), 3)", tmp_path)
    air = rc.read_csv(tmp_path / "air.csv")
    assert (
        air.assign(cluster=fit.cluster)["cluster"]
        .dropna()
        .astype(int)
        .equals(rc.pam(air.dropna(), 3).cluster)
    )


@pytest.mark.parametrize(
    "call",
    [
        "hcut(USArrests, 3)",
        "eclust(USArrests, 'pam', 3, graph = FALSE)",
        "eclust(USArrests, 'kmeans', 3, graph = FALSE)",
        "eclust(USArrests, 'agnes', 3, graph = FALSE)",
    ],
)
def test_factoextras_fits_keep_their_labels_and_silhouettes(r, call, tmp_path):
    fit, _ = saved_by_r(r, f"factoextra::{call}", tmp_path)
    expected = rc.silhouette(fit.cluster, data=ARRESTS)["sil_width"]
    assert fit.silinfo.widths["sil_width"].sub(expected).abs().max() < 1e-14
    assert fit.data.equals(ARRESTS.astype(float))


@pytest.mark.parametrize(
    "name",
    [
        "pam",
        "pam of distances",
        "pam summary",
        "clara",
        "kmeans",
        "large_kmeans",
        "hclust",
        "agnes",
        "diana",
        "dist",
        "daisy",
        "prcomp",
        "clusGap",
    ],
)
def test_r_opens_ours_as_its_own(r, name, tmp_path):
    fit, path = RESULTS[name](ROWS), tmp_path / "fit.rds"
    rc.saveRDS(fit, path)
    opened = r.evaluate("v <- readRDS(path); saveRDS(v, path); capture.output(v)", path=str(path))
    assert opened.data == str(fit).split("\n") == str(rc.readRDS(path)).split("\n")


def test_rs_own_functions_work_on_ours(r, tmp_path):
    d = rc.dist(ARRESTS)
    for name, result in {"d": d, "tree": rc.hclust(d), "fit": rc.pam(d, 3)}.items():
        rc.saveRDS(result, tmp_path / name)
    code = """
    for (name in dir(folder)) assign(name, readRDS(file.path(folder, name)))
    c(identical(cutree(tree, 4), cutree(hclust(d), 4)), identical(fit$silinfo, pam(d, 3)$silinfo),
      identical(labels(as.dendrogram(tree)), rownames(USArrests)[tree$order]))
    """
    assert r.evaluate(code, folder=str(tmp_path)).data.all()


def test_plain_data_is_read_too(r, tmp_path):
    code = """
    list(flower = flower, m = scale(USArrests), day = data.frame(d = as.Date("2020-02-29")),
    bare = diag(2), named = c(a = 1L), other = list(NULL, "é", c(TRUE, NA)))"""
    found, _ = saved_by_r(r, code, tmp_path)
    assert found["flower"].equals(
        rc.data("flower").set_axis(range(1, 19)).astype({"V7": float, "V8": float})
    )
    assert found["m"].equals(rc.scale(ARRESTS))
    assert found["day"].loc[1, "d"] == pd.Timestamp("2020-02-29")
    assert (found["bare"].tolist(), found["named"].to_dict()) == ([[1, 0], [0, 1]], {"a": 1})
    assert (*found["other"][:2], found["other"][2].tolist()) == (None, "é", [True, pd.NA])
    with pytest.raises(ValueError, match="R's htest has no form"):
        saved_by_r(r, "t.test(1:5)", tmp_path)


TABLES = [
    ("id,group,x\n1,,1.5\n2,None,\n3,NA,NA\n4,n/a, 7 \n5, ,-.5e1\n", {}),
    ("a,b,c,d,e,f\nT,1,1,,Inf,true\nFALSE,+2,3000000000,,-inf, NA\nNA,007,1.,,NaN,T\n", {}),
    ('"","x","y"\n"a",1,"b,""c"""\n"b",2,"two\nlines"\n', {"row_names": 1}),
    ("x,y\na,1,2\nb,3,4\n", {}),
    ("\ufeffx;y;id\r\n1,5;2;7\r\n\r\n-0,25;1.5;9\r\n", {"sep": ";", "dec": ",", "row_names": "id"}),
    ("x,y,z\n1,?,b\n-99,3,a\n4,5,\n", {"na_strings": ["?", "-99"], "stringsAsFactors": True}),
    ("a title\n1 2  x\n 3 4 y\n5 6 z\n", {"header": False, "sep": "", "skip": 1, "nrows": 2}),
    ('x\ty\n1\t5"\n2\n', {"sep": "\t", "quote": ""}),
    ("x, y \n1,2\n,\n", {}),
]


@pytest.mark.parametrize(("text", "options"), TABLES)
def test_read_csv_follows_rs_rules(r, text, options, tmp_path):
    (path := tmp_path / "table.csv").write_bytes(text.encode())
    code = "do.call(read.csv, c(path, options, check.names = FALSE, fileEncoding = 'UTF-8-BOM'))"
    theirs = plain_value(r.evaluate(code, path=str(path), options=as_r(options)))
    theirs = theirs.astype(
        {
            name: float
            for name in theirs
            if theirs[name].dtype == "Int64" or theirs[name].isna().all()
        }
    )
    pd.testing.assert_frame_equal(rc.read_csv(path, **options), theirs, check_exact=True)


def test_read_csv_has_rs_bits_where_the_nearest_double_is_another(r):
    rng = np.random.default_rng(0)
    values = rng.normal(size=30_000) * 10.0 ** rng.choice([0, 0, 3, -40, 200, -310], 30_000)
    texts = [
        f"{value:.{digits}g}"
        for value, digits in zip(values, rng.integers(4, 22, 30_000), strict=True)
    ]
    theirs = r.evaluate("read.csv(text = c('x', texts))$x", texts=texts).data
    assert rc.read_csv(io.StringIO("\n".join(["x", *texts])))["x"].tolist() == theirs.tolist()
    assert theirs.tolist() != [*map(float, texts)]
