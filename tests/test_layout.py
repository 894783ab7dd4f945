"""Imports point one way, and `import rcluster` stays light."""

import ast
import collections
import graphlib
import inspect
import pydoc
import re
import subprocess
import sys
from pathlib import Path

import pytest

import rcluster as rc
from rcluster import estimators, validate
from rcluster._inputs.public import record_of
from rcluster._results.base import Result

PACKAGE = Path(rc.__file__).parent
LAYERS = [
    *("_runtime", "_rbase", "_algorithms", "_gpu", "_printing", "_inputs", "_r_objects"),
    *("_sources", "_results", "_api", "_datasets", "_plot", "estimators", "validate"),
]
ONLY_IMPORTER = {
    "plotnine": "_plot",
    "matplotlib": "_plot",
    "rpy2": "validate",
    "sklearn": "estimators",
    "dask": "_sources",
    "torch": "_gpu",
    "triton": "_gpu",
}


def imports(node):
    """Yield the modules that a file imports when it runs."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield node.module
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_those_before_it(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    for source in (PACKAGE / layer).rglob("*.py"):
        for module in imports(ast.parse(source.read_text(encoding="utf-8"))):
            top, *inner = module.split(".")
            assert top != "rcluster" or not inner or inner[0] in allowed, (source, module)
            assert ONLY_IMPORTER.get(top, layer) == layer, (source, module)
            assert top != "pandas" or LAYERS.index(layer) > LAYERS.index("_algorithms"), source


def test_no_two_modules_depend_on_each_other():
    graph = {
        ".".join(source.relative_to(PACKAGE.parent).with_suffix("").parts): set(
            imports(ast.parse(source.read_text(encoding="utf-8")))
        )
        for source in PACKAGE.rglob("*.py")
    }
    assert set(graphlib.TopologicalSorter(graph).static_order()) > set(graph)


def test_every_folder_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


def test_importing_compiles_nothing_and_loads_nothing_heavy():
    program = """
import sys
from numba.core import event
with event.install_recorder("numba:compile") as compiled:
    import rcluster
heavy = {"plotnine", "matplotlib", "sklearn", "rpy2", "dask", "torch", "tqdm"}
print(len(compiled.buffer), sorted(heavy & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "0 []\n"


def test_every_public_name_has_an_example():
    modules = rc, estimators, validate
    public = [getattr(module, name) for module in modules for name in module.__all__]
    assert [item.__name__ for item in public if ">>>" not in item.__doc__] == []
    with pytest.raises(AttributeError):
        _ = rc.fviz_clusters


FUNCTIONS = [getattr(rc, name) for name in rc.__all__ if inspect.isfunction(getattr(rc, name))]


def test_every_public_function_has_a_record_and_is_timed():
    assert [function for function in FUNCTIONS if record_of(function) is None] == []
    cases = (PACKAGE.parent / "benchmarks/survey_cases.py").read_text(encoding="utf-8")
    untimed = {f.__name__ for f in FUNCTIONS if not re.search(rf"\brc\.{f.__name__}\b", cases)}
    assert untimed == {"data", "set_seed"}


def test_every_ported_function_is_checked_against_r():
    folder = PACKAGE.parent / "conformance"
    checks = "".join(path.read_text(encoding="utf-8") for path in folder.glob("test_*.py"))
    ported = [function.__name__ for function in FUNCTIONS if record_of(function).package]
    assert [name for name in ported if not re.search(rf"\brc\.{name}\b", checks)] == []


def descendants(kind):
    return {kind}.union(*map(descendants, kind.__subclasses__()))


def test_every_class_that_a_user_can_receive_is_exported_without_its_constructor():
    for kind in (kind for kind in descendants(Result) if not kind.__subclasses__()):
        assert getattr(rc, kind.__name__) is kind
        assert str(inspect.signature(kind)) == "()"
        assert " _rows:" not in pydoc.plain(pydoc.render_doc(kind))


def test_only_the_parts_of_one_subject_share_a_file_name():
    names = collections.Counter(path.stem for path in PACKAGE.rglob("*.py"))
    subjects = {name.lower() for name in rc.__all__} | {"__init__", "components", "gap", "tendency"}
    subjects |= {
        "dissimilarities",
        "passes",
        "source",
        "statistics",
        "dendrograms",
        "mixtures",
        "votes",
    }
    assert {name for name, count in names.items() if count > 1} <= subjects
