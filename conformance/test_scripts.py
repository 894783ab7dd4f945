"""The command that validates whole scripts.

In ``scripts/``, the first line of each port says what must be reported, and the lines that must be
named are marked "diverges".
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rcluster as rc
from rcluster._inputs.public import record_of
from rcluster.validate._command import main
from rcluster.validate._comparison import RECORDER
from rcluster.validate._scripts.recorded import METHODS

pytestmark = pytest.mark.once
SCRIPTS = Path(__file__).with_name("scripts")


@pytest.fixture
def validate(capsys):
    def run(*arguments):
        status = main([*map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return run


def written(folder, **scripts):
    for suffix, text in scripts.items():
        (folder / f"a.{suffix}").write_text(text, encoding="utf-8")
    return [folder / f"a.{suffix}" for suffix in scripts]


@pytest.mark.parametrize("port", sorted(SCRIPTS.glob("*.py")), ids=lambda path: path.stem)
def test_each_planted_mistake_is_traced_to_its_lines(validate, port):
    scripts = {"R": port.with_suffix(".R"), "Python": port}
    places = [
        f"{side} line {number}"
        for side, script in scripts.items()
        for number, line in enumerate(script.read_text().splitlines(), 1)
        if line.endswith("# diverges")
    ]
    status, text = validate(*scripts.values())
    conclusion = re.search(r"^(First divergence|Identical).*", text, re.MULTILINE)[0]
    assert port.read_text().splitlines()[0].removeprefix("# ") in conclusion
    assert status == bool(places)
    assert not places or f"at {', '.join(places)} (" in conclusion


def test_a_document_replays_and_its_draft_passes_with_figures_in_the_report(validate, tmp_path):
    for name in ("course.Rmd", "customers.csv"):
        shutil.copy(SCRIPTS / name, tmp_path)
    document, draft, page = (tmp_path / name for name in ("course.Rmd", "port.py", "report.html"))
    status, text = validate(document, "--draft", draft)
    assert status == 0, text
    assert re.search(r"R line 26 +same +km_res = rc.kmeans\(lambda_, 3, iter_max=20\)", text)
    code = draft.read_text()
    for line in (
        "#   raw <- na.omit(raw)",
        "rc.set_seed(123)",
        "[rc.kmeans(lambda_, k, nstart=4) for k in range(1, 6)]",
        "print(km_res.centers)",
        "ggtheme=p9.theme_bw()",
        "rc.silhouette(km_res.cluster, ",
        '{"data": USArrests, "cluster": groups}',
    ):
        assert line in code

    status, text = validate(document, draft, "--report", page)
    assert status == 0, text
    html = page.read_text()
    assert html.count("<img ") == 10
    assert all(
        name in html for name in ("Identical to R", "customers.csv", "sha256:", "factoextra 2")
    )
    assert validate(document, "--draft", draft)[0] == 2
    assert draft.read_text() == code
    assert not (tmp_path / "Rplots.pdf").exists()


def test_the_recorder_changes_no_output_and_its_record_needs_no_r(tmp_path):
    (script,) = written(
        tmp_path,
        R="""library(cluster); set.seed(3)
hclust(dist(USArrests[sample(50, 9), ]), method = "ave")
lapply(2:3, pam, x = ruspini)[[2]]$call
cluster::clusGap(ruspini, FUN = kmeans, 3, B = 2)
mona(animals)$call
(function(...) agnes(...)$call)(ruspini, stand = TRUE)
rexp(1); ls(all.names = TRUE); quit()
""",
    )
    plain = subprocess.check_output(["Rscript", script], cwd=tmp_path)
    assert subprocess.check_output(["Rscript", RECORDER, script, "a.record"], cwd=tmp_path) == plain
    command = [sys.executable, "-m", "rcluster.validate", tmp_path / "a.record"]
    done = subprocess.run(command, env=os.environ | {"PATH": ""}, capture_output=True, text=True)
    assert done.returncode == 1
    assert "Not in rcluster: cluster::mona\n\nNot identical to R. Of 8 calls: 7 same" in done.stdout


@pytest.mark.parametrize(
    ("r_end", "python_end", "message"),
    [
        ("stop('no file')", "", "a.R stopped: line 2: no file"),
        ("Sys.sleep(600)", "", "a.R stopped: it did not finish within 8 seconds"),
        ("quit(status = 3)", "", "a.R stopped: it ended with status 3"),
        ("dist(1:4)", "1 / 0", "a.py stopped: line 3: ZeroDivisionError"),
        ("", "import os; os.abort()", "a.py stopped: it ended with status"),
    ],
)
def test_a_script_that_stops_still_reports_the_calls_before(
    validate, tmp_path, r_end, python_end, message
):
    scripts = written(
        tmp_path,
        R=f"dist(1:3)\n{r_end}",
        py=f"import rcluster as rc\nrc.dist([1, 2, 3])\n{python_end}",
    )
    status, text = validate(*scripts, "--time-limit", 8 if "sleep" in r_end else 100)
    assert (status, message in text) == (2, True), text
    assert re.search(r"R line 1, Python line 2 +same", text)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x <- 1", "Nothing was checked"),
        ("RNGkind('Wichmann-Hill'); kmeans(1:9, 2)", "another generator"),
        (
            "cluster::clusGap(USArrests, function(x, k) kmeans(x, k), 2, B = 2)",
            "a function written in R",
        ),
        ("prcomp(~ Murder + Rape, USArrests)", "unchecked"),
        ("cluster::clara(cluster::votes.repub, 3, correct.d = TRUE)", "known fault of R"),
    ],
)
def test_what_was_not_shown_equal_is_never_a_success(validate, tmp_path, code, message):
    status, text = validate(*written(tmp_path, R=code))
    assert (status, message in text) == (1, True), text


def test_a_users_text_stays_text(validate, tmp_path):
    (script,) = written(
        tmp_path,
        R="""`<b>class` <- USArrests[1:8, ]  # <script>alert(1)</script> \x0c raise SystemExit(5)
rownames(`<b>class`)[1] <- "</td><script>"
`for` <- kmeans(`<b>class`, 2)
factoextra::fviz_cluster(`for`, `<b>class`, main = "\\"); 1/0 #\\n<script>$x$ \\\\")
""",
    )
    assert validate(script, "--draft", tmp_path / "a.py")[0] == 0
    assert validate(script, tmp_path / "a.py", "--report", tmp_path / "a.html")[0] == 0
    assert not re.search("<script>|<b>", (tmp_path / "a.html").read_text())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.R"], "no file"),
        (["a.py", "a.R"], "R script first"),
        (["a.R", "--report", "a.R"], "must end in .html"),
        (["a.R", "--draft", "a.py"], "never overwrites"),
        (["a.record"], "not a record"),
    ],
)
def test_a_mistaken_command_is_refused_before_anything_runs(
    validate, tmp_path, monkeypatch, arguments, message
):
    monkeypatch.chdir(tmp_path)
    written(tmp_path, R="file.create('ran')", py="", record="x,y\n1,2\n")
    status, text = validate(*arguments)
    assert (status, message in text, (tmp_path / "ran").exists()) == (2, True, False), text


def test_the_recorder_lists_just_the_functions_that_rcluster_has(r):
    listed = r.evaluate(
        "with(source(path)$value, list(unlist(PORTED), unlist(METHODS)))", path=str(RECORDER)
    )
    records = {name: record_of(getattr(rc, name)) for name in rc.__all__}
    ported = {record.name or name for name, record in records.items() if record and record.package}
    assert (set(listed.data[0].data), set(listed.data[1].data)) == (
        ported | {"set.seed"},
        set(METHODS),
    )


def test_the_other_methods_replay_and_their_draft_passes(validate, tmp_path):
    document, draft = shutil.copy(SCRIPTS / "other_methods.Rmd", tmp_path), tmp_path / "port.py"
    for arguments in (("--draft", draft), (draft,)):
        status, text = validate(document, *arguments)
        assert status == 0, text
    for name in ("NbClust", "PCA", "rect_hclust", "entanglement", "fanny", "dbscan", "Mclust"):
        assert f"rc.{name}(" in draft.read_text()


VIGNETTES = Path(__file__).parents[1] / "vignettes"
PAIRED = sorted(path.stem for path in VIGNETTES.glob("*.R") if path.with_suffix(".py").exists())


@pytest.mark.parametrize("name", PAIRED)
def test_each_vignette_is_the_port_of_its_r_script(validate, tmp_path, name):
    status, text = validate(
        *(shutil.copy(VIGNETTES / f"{name}.{s}", tmp_path) for s in ("R", "py"))
    )
    assert status == 0, text


def test_a_figure_with_other_options_is_not_the_same_figure(validate, tmp_path):
    scripts = written(
        tmp_path,
        R="tree <- hclust(dist(USArrests))\nplot(tree)\nplot(tree, hang = -1)\n",
        py="import rcluster as rc\nrc.hclust(rc.dist(rc.data('USArrests'))).plot()\n",
    )
    status, text = validate(*scripts)
    assert (status, "R line 3 (missing)" in text) == (1, True), text


def test_what_a_lacking_function_calls_is_not_the_scripts(validate, tmp_path):
    code = "library(FactoMineR)\nfit <- HCPC(PCA(USArrests, graph = FALSE), graph = FALSE)\n"
    assert "Of 2 calls: 1 not in rcluster, 1 same" in validate(*written(tmp_path, R=code))[1]


def test_calls_as_public_scripts_make_them(validate, tmp_path):
    (script,) = written(
        tmp_path,
        R="""library(factoextra)
        us <- scale(USArrests)
        fviz_eig(prcomp(us))
        prcomp(us, center = FALSE)
        fviz_dend(hkmeans(us, 4), k = 2)
        dbscan::kNNdist(us, k = 4, search = "kd")
        """,
    )
    for arguments in (("--draft", tmp_path / "port.py"), (tmp_path / "port.py",)):
        status, text = validate(script, *arguments)
        assert status == 0, text


def test_votes_with_a_known_fault_still_reach_their_figure(validate, tmp_path):
    code = 'votes <- NbClust::NbClust(scale(USArrests), method = "ward.D2")\n'
    (script,) = written(tmp_path, R=f"{code}factoextra::fviz_nbclust(votes)\n")
    for arguments in (("--draft", tmp_path / "port.py"), (tmp_path / "port.py",)):
        text = validate(script, *arguments)[1]
        assert "No vote changes" in text
        assert "Of 3 calls: 2 same, 1 known fault of R" in text


def test_clusters_of_components_are_judged_as_closely_as_the_components(validate, tmp_path):
    script, port = written(
        tmp_path,
        R="""pca <- princomp(USArrests, cor = TRUE)
        cutree(hclust(dist(pca$scores)), 3)
        kmeans(pca$scores[, 1:2], 3)
        kmeans(pca$scores[, 1:3], 3)
        """,
        py="""import rcluster as rc
pca = rc.princomp(rc.data("USArrests"), cor=True)
rc.cutree(rc.hclust(rc.dist(pca.scores)), 3)
rc.kmeans(pca.scores.iloc[:, :2], 3)
rc.kmeans(pca.scores.iloc[:, :3].round(6), 3)
""",
    )
    assert validate(script)[0] == 0
    text = validate(script, port)[1]
    assert "at R line 4, Python line 5 (differs)" in text
    assert "Of 6 calls: 5 same, 1 differs" in text


def test_the_parts_of_a_cut_tree_can_be_drawn(validate, tmp_path):
    (script,) = written(
        tmp_path,
        R="""parts <- cut(as.dendrogram(hclust(dist(USArrests[1:12, ]))), h = 100)
        factoextra::fviz_dend(parts$lower[[2]])
        factoextra::fviz_dend(parts$upper)
        """,
    )
    for arguments in (("--draft", tmp_path / "port.py"), (tmp_path / "port.py",)):
        assert "Of 6 calls: 5 same, 1 known fault of R" in validate(script, *arguments)[1]
