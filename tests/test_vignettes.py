"""The vignettes and the examples in the docs run, and show what they say they show."""

import doctest
import re
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rcluster as rc
from rcluster._inputs.public import record_of

ROOT = Path(__file__).parents[1]


@pytest.fixture
def run(tmp_path):
    return lambda name: runpy.run_path(shutil.copy(ROOT / "vignettes" / f"{name}.py", tmp_path))


def test_the_tutorial(run, capsys):
    names = run("clara_tutorial")
    res, printed = names["res"], capsys.readouterr().out
    assert names["df"].loc["S1"].tolist() == pytest.approx([-9.656526, 3.881815], abs=5e-7)
    assert names["how_many"].data["y"].max() == pytest.approx(0.7988649, abs=5e-8)
    assert (len(res.sample), res.sample[0], res.sample[-1]) == (44, "S37", "S497")
    assert (
        "Call:\t clara(x = df, k = 2, samples = 50, pamLike = TRUE) \n"
        "Medoids:\n"
        "             x         y\n"
        "S121 -1.531137  1.145057\n"
        "S455 48.357304 50.233499\n"
        "Objective function:\t 9.87862\n"
    ) in printed
    assert "Cluster sizes:\t    \t 200 300 \n" in printed
    assert len(list(names["OUTPUT"].glob("*.png"))) == 2


def test_the_exercise(run):
    names = run("clara_exercise")
    np.testing.assert_allclose(names["res"].medoids, [[0, 0], [30, 30], [0, 40]], atol=2.5)
    objectives = names["table"].pivot(index="n", columns="method", values="objective")
    assert (objectives["CLARA"] / objectives["PAM"]).between(1, 1.02).all()
    for name in ("by_samples", "by_size", "by_rule"):
        first, *_, last = names[name].values()
        assert last < 0.995 * first
    assert names["by_stand"][False] < 0.85 < 0.95 < names["by_stand"][True]
    assert names["rescued"]["euclidean"] < 20 < names["rescued"]["manhattan"]
    assert names["best_k"] == 3


def test_kmeans_on_usarrests(run):
    names = run("kmeans_usarrests")
    assert sorted(names["km"].size) == [8, 13, 13, 16]
    assert names["widths"].data["y"].idxmax() + 1 == 2
    assert names["gap"].Tab["gap"].idxmax() == 4


def test_kmeans_at_scale(run, monkeypatch):
    monkeypatch.setenv("ROWS", "60000")
    names = run("kmeans_at_scale")
    excess, methods = names["excess"], names["methods"]
    assert excess["k-means|| x 1"] < excess["random x 1"] > excess["random x 10"]
    assert methods["objective"][:3].nunique() == 1
    assert methods["skipped"]["Elkan"] > methods["skipped"]["Hamerly"] > 0.5
    assert methods["megabytes"]["Elkan"] > 2 * methods["megabytes"]["Hamerly"]
    for worse, better in [*names["repairs"].values(), *names["contests"].values()]:
        assert better > worse + 0.3


def test_the_whole_analysis(run):
    names = run("whole_analysis")
    assert names["tendency"].hopkins_stat > 0.75
    assert names["k"] == 2
    table = names["table"]
    assert table["corrected_rand"].between(0.5, 0.7).all()
    assert table["within_cluster_ss"].idxmin() == "k-means"
    assert len(list(names["OUTPUT"].glob("*.png"))) == 3


def test_distances_and_trees(run):
    names = run("distances_and_trees")
    assert names["faithfulness"].idxmax() == "average"
    assert names["likeness"]["pearson"] < 0.9 < names["likeness"]["manhattan"]
    assert names["after"] < names["before"]


def test_choosing_and_judging(run):
    names = run("choosing_and_judging")
    assert names["k"] == 4
    assert (names["table"]["chosen"] > names["table"]["one more"]).all()


def test_components(run):
    names = run("components")
    assert names["eigenvalues"].iloc[1, 2] == pytest.approx(500 / 6, abs=1)
    assert names["gap"] < 1e-10


def test_segments_in_production(run, monkeypatch):
    monkeypatch.setenv("ROWS", "40000")
    names = run("segments_in_production")
    found = names["fit"].centers_unscaled.sort_values("basket")
    np.testing.assert_allclose(found, names["HABITS"].sort_values("basket"), rtol=0.05)
    assert names["model"].stat().st_size < 2048
    assert names["labelled"]["distance"].idxmax() == 7
    assert names["labelled"]["segment"].equals(
        names["fit"].predict(names["week"]).rename("segment")
    )


def test_pam_on_mixed_data(run):
    names = run("mixed_data")
    assert (names["k"], names["d"].Types) == (3, ("I", "I", "N", "O", "A"))
    assert names["counts"].max(axis=1).min() >= 70


@pytest.mark.filterwarnings("ignore::rcluster.DiffersFromR", "ignore::rcluster.RWarning")
@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/*.md")), ids=lambda page: page.name)
def test_the_examples_in_the_docs(page):
    text = page.read_text(encoding="utf-8").replace("```\n", "\n")
    examples = doctest.DocTestParser().get_doctest(text, {"rc": rc, "np": np}, page.name, None, 0)
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    assert doctest.DocTestRunner(optionflags=flags).run(examples).failed == 0


@pytest.mark.filterwarnings("ignore:non-uniform", "ignore:The Hopkins statistic")
def test_the_translations_from_r_run_and_cover_every_function(tmp_path, monkeypatch):
    page = (ROOT / "docs/from-r.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(
        "\n".join(re.findall(r"`([^`]+)` \|$", page, re.MULTILINE)), {"rc": rc, "np": np, "pd": pd}
    )
    functions = {name for name in rc.__all__ if name[0].islower()}
    assert functions - set(re.findall(r"rc\.(\w+)", page)) == {"large_kmeans", "nbclust", "options"}


def test_the_table_of_functions_is_true():
    page = (ROOT / "docs/functions.md").read_text(encoding="utf-8").partition("## Not in R")[0]
    present, absent = set(), set()
    for packages, here, lacking in re.findall(r"^\| (.*?) \|(.*?)\|(.*?)\|$", page, re.MULTILINE):
        for name in (name.replace(".", "_") for name in re.findall(r"`(.*?)`", here)):
            record = record_of(getattr(rc, name))
            assert {record.package, (record.elsewhere or [0])[0]} & {None, *packages.split(", ")}
            present.add(name)
        absent |= {*re.findall(r"`(.*?)`", lacking.partition(":")[0].replace(".", "_"))}
    functions = {name for name in rc.__all__ if record_of(getattr(rc, name))}
    assert functions - present == {"large_kmeans", "nbclust"}
    assert absent.isdisjoint(rc.__all__)


def test_the_example_in_the_readme(capsys):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1], {})
    assert "S121 -1.531137  1.145057" in capsys.readouterr().out


def test_each_kind_of_group_has_its_method(run):
    agreement = run("beyond_kmeans")["agreement"]
    assert agreement.idxmax().to_dict() == {"shapes": "dbscan", "long": "Mclust"}
    assert agreement.max().min() > 0.9 > 0.5 > agreement.loc["kmeans"].max()
