"""Imports point one way, and `import rcluster` stays light."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

import rcluster as rc
from rcluster import estimators, validate

PACKAGE = Path(rc.__file__).parent
LAYERS = [
    *("_runtime", "_rbase", "_algorithms", "_gpu", "_printing", "_inputs", "_sources"),
    *("_results", "_api", "_datasets", "_plot", "estimators", "validate"),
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
