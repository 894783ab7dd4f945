"""rcluster.validate as users call it."""

import multiprocessing
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from plotnine import theme_classic

import rcluster as rc
from rcluster.validate import against_r, compare
from rcluster.validate._explanation import platform_note

US = rc.scale(rc.data("USArrests"))
D, FIT = rc.dist(US), rc.pam(US, 3)


@pytest.mark.parametrize(
    ("function", "arguments", "options"),
    [
        (rc.clara, (US, 2), {"samples": 50, "pamLike": True, "rngR": True}),
        (rc.kmeans, (), {"centers": 3, "x": US, "nstart": 5}),
        (rc.scale, (US.to_numpy(),), {}),
        (rc.daisy, (rc.data("flower"),), {"type": {"asymm": "V3"}}),
        (rc.clusGap, (US, rc.kmeans, 4), {"B": 3, "nstart": 2}),
        (rc.silhouette, (FIT,), {}),
        (rc.kmeans, (US["Rape"], 2), {}),
        (rc.fviz_cluster, (FIT,), {"ggtheme": theme_classic()}),
        (rc.rnorm, (5,), {}),
        (rc.eclust, (US, "pam", 3), {}),
        (rc.fviz_cluster, (FIT,), {}),
        (rc.fviz_nbclust, (US, rc.kmeans, "wss"), {}),
        (rc.fviz_silhouette, (FIT,), {}),
        (rc.fviz_dist, (D,), {}),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_ported_call_is_identical(function, arguments, options):
    report = against_r(function, *arguments, **options)
    assert report.identical, report
    assert report.table["identical"].all()
    assert report.printout == report.r_printout or report.r_printout is None
    assert repr(report).startswith(f"Identical to R: {function.__name__}(")
    assert min(report.seconds, report.r_seconds) > 0
    assert report.versions["cluster"].startswith("2.1.")


def test_the_stream_moves_on_as_for_the_call_alone():
    rc.set_seed(1)
    drawn = [*against_r(rc.runif, 2).result, *rc.runif(1)]
    rc.set_seed(1)
    assert drawn == rc.runif(3).tolist()


def test_a_known_fault_is_explained():
    report = against_r(rc.clara, rc.data("votes.repub"), 3)
    assert not report.identical
    assert report.explanation.startswith("A known fault of R. R labels 13 of 50 rows")
    assert report.explanation.endswith("With r_faults=True the two are identical.")
    assert report.table.loc[["i.med", "clustering"], "identical"].tolist() == [True, False]
    report = against_r(rc.clara, np.array([[8, 7], [np.nan, 7], [6, 7], [0, 7]]), 2)
    assert report.explanation.endswith("r_faults=True does not remove it.")


def test_a_hang_or_a_refusal_is_reported_and_the_next_call_works():
    report = against_r(rc.pam, np.array([0, 0.3, 0.3, 0.3]), 2, pamonce=2, time_limit=1)
    assert (report.identical, report.result.id_med.size) == (False, 2)
    assert "R did not finish within 1 seconds" in repr(report)
    report = against_r(rc.pam, US, 50)
    assert not report.identical
    assert "rcluster refused" in report.explanation
    assert against_r(rc.pam, US, 2).identical


def test_only_ported_functions_reach_r():
    def system(x, k):
        return [1]

    for arguments in ((rc.large_kmeans, US, 2), (system, US, 2), (rc.clusGap, US, system, 3)):
        with pytest.raises(TypeError, match="not one of rcluster's functions"):
            against_r(*arguments)


def test_the_page_escapes_the_text_of_the_user(tmp_path):
    x = rc.data("votes.repub").rename(index={"Alabama": "<script>é"}, columns={"X1856": "<b>"})
    against_r(rc.clara, x, 3).save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;é" in page
    assert "<script" not in page
    assert "<b>" not in page


@pytest.fixture
def saved(r, tmp_path):
    def save(code):
        path = str(tmp_path / "fit.rds")
        r.evaluate(
            "us <- scale(USArrests); set.seed(1, sample.kind = 'Rejection')\n"
            f"saveRDS({code}, path)",
            path=path,
        )
        return path

    return save


@pytest.mark.parametrize(
    ("code", "make"),
    [
        ("pam(us, 3)", lambda: FIT),
        (
            "clara(votes.repub, 1, stand = TRUE)",
            lambda: rc.clara(rc.data("votes.repub"), 1, stand=True, correct_d=True),
        ),
        ("kmeans(us, 4, nstart = 3)", lambda: rc.kmeans(US, 4, nstart=3)),
        ("daisy(flower)", lambda: rc.daisy(rc.data("flower"))),
        ("dist(us)", lambda: D),
        ("silhouette(pam(us, 3))", lambda: rc.silhouette(FIT)),
        ("clusGap(us, clara, 3, B = 2)", lambda: rc.clusGap(US, rc.clara, 3, B=2)),
        (
            "replace(clusGap(us, pam, 3, B = 2), 'FUNcluster', list(NULL))",
            lambda: rc.clusGap(US, rc.pam, 3, B=2),
        ),
        ("hclust(dist(us))", lambda: rc.hclust(D)),
        ("agnes(us)", lambda: rc.agnes(US)),
        ("prcomp(USArrests)", lambda: rc.prcomp(rc.data("USArrests"))),
    ],
)
def test_a_saved_result_is_identical(saved, code, make):
    path = saved(code)
    rc.set_seed(1)
    report = compare(make(), path)
    assert report.identical, report


def one_label_changed(fit):
    return fit._with(_labels=np.where(US.index == "Ohio", 1, fit._labels))


@pytest.mark.parametrize(
    ("change", "component", "explanation"),
    [
        (
            one_label_changed,
            "clustering",
            "A real difference: 1 of 50 rows are grouped otherwise: row 'Ohio'",
        ),
        (
            lambda fit: fit._with(_labels=4 - fit._labels),
            "clustering",
            "The same partition under other labels: 1 is 3, 3 is 1",
        ),
        (
            lambda fit: fit._with(medoid_indices=fit.medoid_indices + 1),
            "id.med",
            "A real difference, in",
        ),
        (
            lambda fit: fit._with(_objective=np.nextafter(fit._objective, 0)),
            "objective",
            "The numbers differ only in their last digits",
        ),
    ],
)
def test_a_small_change_is_caught_and_explained(saved, change, component, explanation):
    report = compare(change(FIT), saved("pam(us, 3)"))
    assert not report.identical
    assert report.explanation.startswith(explanation)
    assert report.table.loc[component, "largest difference"] > 0
    assert report.table.loc["clusinfo", "identical"]


def test_an_unreadable_function_gets_advice(saved):
    with pytest.raises(ValueError, match="FUNcluster"):
        compare(rc.clusGap(US, rc.pam, 3, B=2), saved("clusGap(us, pam, 3, B = 2)"))


def test_a_file_that_r_did_not_save_is_refused(tmp_path):
    (tmp_path / "fit.rds").write_text("cluster,x\n")
    with pytest.raises(ValueError, match=r"fit\.rds is not a whole file"):
        compare(FIT, tmp_path / "fit.rds")


def test_r_accepts_what_to_r_gives(tmp_path):
    program = """
import rcluster as rc
from rcluster.validate import to_r
from rpy2.robjects import r
us = rc.scale(rc.data("USArrests"))
for fit in (rc.pam(us, 3), rc.clara(us, 3)):
    printed = r("function(f) capture.output(summary(f))")(to_r(fit))
    assert list(printed) == str(fit.summary()).splitlines()
    assert r("function(f) nrow(factoextra::fviz_cluster(f)$data)")(to_r(fit))[0] == 50
count = r("function(f, x) nrow(factoextra::fviz_cluster(f, x)$data)")
assert count(to_r(rc.kmeans(us, 3)), to_r(us))[0] == 50
print("accepted")
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).endswith(
        b"accepted\n"
    )


@pytest.mark.once
def test_the_examples_in_the_docstrings():
    files = Path(rc.__file__).parent.glob("validate/_[a-z]*.py")
    assert b"5 passed" in subprocess.check_output([sys.executable, "-m", "pytest", "-q", *files])


@pytest.mark.once
def test_the_vignette(tmp_path, capsys):
    script = Path(__file__).parents[1] / "vignettes/validate_a_migration.py"
    shutil.copy(script.with_name("usarrests.R"), tmp_path)
    names = runpy.run_path(shutil.copy(script, tmp_path))
    printed = capsys.readouterr().out
    assert printed.count("Identical to R. Of 4 calls") == 2
    assert "'nstart' is 25 in R, but 5 in Python" in printed
    assert [report.identical for report in names["reports"].values()] == [True, True, True, False]
    assert len(list(names["OUTPUT"].glob("*.html"))) == 5


def distances_agree(n):
    return all(against_r(rc.dist, np.arange(n + more) ** 2).identical for more in range(10))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_children_each_get_an_r_of_their_own():
    assert distances_agree(2)
    with multiprocessing.get_context("fork").Pool(2) as children:
        assert children.map_async(distances_agree, [100, 200], 1).get(timeout=120) == [True] * 2
    assert distances_agree(2)


@pytest.mark.parametrize(
    "index", [None, US.index, [None, *US.index[1:]]], ids=["none", "all", "gap"]
)
@pytest.mark.parametrize("values", [US.to_numpy(), (US * 10).to_numpy(int)], ids=["real", "whole"])
@pytest.mark.parametrize(
    "call", [(rc.pam, 3), (rc.clara, 3), (rc.kmeans, 3), (rc.scale,), (rc.prcomp,), (rc.daisy,)]
)
def test_a_frame_without_column_names_raises_no_false_alarm(call, values, index):
    report = against_r(call[0], pd.DataFrame(values, index), *call[1:])
    assert report.identical, report


def test_the_hopkins_statistic_is_explained():
    report = against_r(rc.get_clust_tendency, US, 10, graph=False)
    assert not report.identical
    assert report.explanation.startswith("A known fault of R")
    assert report.explanation.endswith("With r_faults=True the two are identical.")


def test_nothing_uncompared_is_marked_identical(saved):
    path = saved("us")
    report = compare(rc.data("USArrests") * 1000, path)
    assert not report.identical
    assert not report.table["identical"].any()
    assert not compare(rc.data("iris"), path).table["identical"].any()
    assert not compare(rc.kmeans(US, 3), saved("pam(us, 3)")).table["identical"].any()
    assert "call" not in compare(FIT, saved("pam(us, 3)")).table.index
    assert "FUNcluster" not in against_r(rc.clusGap, US, rc.pam, 3, B=2).table.index


def test_a_difference_is_charged_to_its_column_whatever_that_is_called(saved):
    path = saved("data.frame(`a$b[1]` = 1:2, call = 1:2, c = 1:2, check.names = FALSE)")
    report = compare(pd.DataFrame({"a$b[1]": [1, 3], "call": [1, 4], "c": [1, 2]}), path)
    assert report.table["identical"].to_dict() == {"a$b[1]": False, "call": False, "c": True}


@pytest.mark.parametrize(
    ("code", "ours"),
    [("us", US), ("as.matrix(iris[1:4])", rc.data("iris").iloc[:, :4]), ("as.data.frame(us)", US)],
)
def test_a_frame_equals_a_matrix_of_the_same_numbers(saved, code, ours):
    assert compare(ours, saved(code)).identical


@pytest.mark.parametrize(
    ("code", "make"),
    [
        ("pam(x, 3)", lambda x: rc.pam(x, 3)),
        ("pam(dist(x), 3)", lambda x: rc.pam(rc.dist(x), 3)),
        ("clara(x, 3)", lambda x: rc.clara(x, 3)),
        ("kmeans(x, x[1:3, ])", lambda x: rc.kmeans(x, x[:3])),
        ("agnes(x)", rc.agnes),
        ("cutree(hclust(dist(x)), 3)", lambda x: rc.cutree(rc.hclust(rc.dist(x)), 3)),
        ("x", lambda x: x),
    ],
)
def test_rows_numbered_from_0_are_no_difference(saved, code, make):
    path = saved(f"{{x <- iris[iris$Sepal.Width != 3.2, 1:4]; {code}}}")
    x = rc.data("iris").query("`Sepal.Width` != 3.2").iloc[:, :4]
    report = compare(make(x), path)
    assert report.identical, report
    assert "pandas counts from 0" in report.explanation
    assert not compare(make(x.set_axis(x.index * 2)), path).identical


@pytest.mark.parametrize("unit", [1e-10, 1, 1e3, 1e12])
def test_tolerances_are_relative_to_each_component(saved, unit):
    d = rc.as_dist(D.values * unit)
    assert against_r(rc.cluster_stats, d, FIT.cluster.to_numpy(), FIT.cluster.to_numpy()).identical
    path = saved(f"prcomp(us[, ] * {unit!r})")
    assert compare(rc.prcomp(US * unit), path).identical
    assert not compare(rc.prcomp(US * unit * 1.001), path).table.loc["sdev", "identical"]


def test_the_users_profile_and_folder_do_not_matter(tmp_path):
    (tmp_path / ".Rprofile").write_text(
        "options(digits = 3, width = 40, OutDec = ','); kmeans <- function(...) stop(); print(1)\n"
        f".libPaths({str(tmp_path)!r})\n"
    )
    (tmp_path / "random.py").write_text("raise SystemExit")
    program = """
import rcluster as rc
from rcluster.validate import against_r
from rcluster.validate._session import RSession
print(against_r(rc.kmeans, rc.data("USArrests"), 3).identical)
with RSession() as r:
    print(r.evaluate(".libPaths()").data[0])
"""
    output = subprocess.check_output([sys.executable, "-P", "-c", program], cwd=tmp_path, text=True)
    assert output.split() == ["True", str(tmp_path)]


def test_a_report_is_saved_only_as_a_page(tmp_path):
    with pytest.raises(ValueError, match=r"must end in \.html"):
        against_r(rc.dist, [1, 2]).save(tmp_path / "x.pdf")
    assert list(tmp_path.iterdir()) == []


def test_differences_from_an_r_on_arm_are_put_down_to_its_processor():
    assert "likely cause" in platform_note("4.5.1 on aarch64-apple-darwin20", ["value"])
    assert platform_note("4.5.1 on aarch64-apple-darwin20", []) == ""
    assert platform_note(against_r(rc.dist, [1, 2]).versions["R"], ["value"]) == ""
