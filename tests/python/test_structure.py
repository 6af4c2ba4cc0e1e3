"""The package's layout: no circle of imports, and one meaning for the name of each class."""

import ast
import collections
import graphlib
import importlib.util
from pathlib import Path

import pytest

SOURCES = Path(__file__).parents[2] / "lib/python"
PEERS = "cv", "dask", "io", "ndimage", "sitk", "torch", "zarr"


def modules():
    """The name and the package of each, and its syntax tree."""
    for path in SOURCES.glob("texwarp/**/*.py"):
        parts = path.relative_to(SOURCES).with_suffix("").parts
        name = ".".join(parts).removesuffix(".__init__")
        yield name, ".".join(parts[:-1]), ast.parse(path.read_text())


def imports_in(tree, package, known):
    """Wherever they stand: in functions too, for type checkers only, or by `import_module`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            members = (f"{base}.{each.name}" for each in node.names)
            yield from (member if member in known else base for member in members)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module"):
            yield getattr(node.args[0], "value", None)


def import_graph(found):
    known = {name for name, _, _ in found} | {"texwarp._core"}
    return {name: set(imports_in(tree, package, known)) & known for name, package, tree in found}


def test_no_import_circle():
    graph = import_graph(list(modules()))
    assert "texwarp._arrays.view" in graph["texwarp.cv._calls"]
    graphlib.TopologicalSorter(graph).prepare()


@pytest.mark.parametrize(
    "line", ["from . import a", "import p.a", "importlib.import_module('p.a')", "from .a import f"]
)
def test_a_circle_inside_a_function_is_seen(line):
    found = [("p.a", "p", "from .b import f"), ("p.b", "p", f"def f(): {line}")]
    graph = import_graph([(name, package, ast.parse(code)) for name, package, code in found])
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(graph).prepare()


def test_subpackages_stand_in_layers():
    """Arrays are below all else, and few peers' functions are built on another's."""
    built_on = {"dask": {"ndimage"}, "io": {"sitk"}}
    for name, imported in import_graph(list(modules())).items():
        own = name.partition(".")[2].partition(".")[0]
        used = {each.split(".")[1] for each in imported} - {own}
        if own == "_arrays":
            assert used <= {"_core", "_errors"}, name
        elif own:
            assert used.intersection(PEERS) <= built_on.get(own, set()), name


def test_no_two_classes_share_a_name():
    names = collections.Counter(
        node.name
        for _, _, tree in modules()
        for node in tree.body
        if isinstance(node, ast.ClassDef)
    )
    assert names["Affine"] == 1 == max(names.values()), names.most_common(3)
