"""What a release has promised: the public surface, and the pickles that users keep.

`python tests/python/test_promises.py` adds what is new to surface.txt. No line is ever removed.
"""

import copy
import dataclasses
import importlib
import inspect
import pickle
import typing
from pathlib import Path

import numpy as np
import pytest

import texwarp
from texwarp._pickles import Pickled

RECORD = Path(__file__).with_name("surface.txt")
MODULES = ["", ".cv", ".dask", ".io", ".names", ".ndimage", ".sitk", ".zarr"]
# Users are given these, and never make them.
NO_CONSTRUCTOR = ["DeviceValue", "Error", "Metadata", "Warper"]


def call_of(function):
    """As `(a, b=1; c=2)`, with the keywords that have no place after the semicolon."""
    placed, named = [], []
    function = function.__init__ if inspect.isclass(function) else function
    for each in inspect.signature(function).parameters.values():
        default = "" if each.default is each.empty else f"={each.default!r}"
        if each.kind is each.VAR_KEYWORD:
            unpacked = typing.get_args(typing.get_type_hints(function)[each.name])
            named += [f"{key}=..." for key in unpacked[0].__annotations__] if unpacked else ["**"]
        elif each.name != "self":
            mark = {each.VAR_POSITIONAL: "*", each.POSITIONAL_ONLY: "/"}.get(each.kind, "")
            (named if each.kind is each.KEYWORD_ONLY else placed).append(mark + each.name + default)
    return f"({', '.join(placed)}; {', '.join(named)})".replace("; )", ")")


def members_of(kind):
    names = (
        [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    )
    for base in kind.__mro__:
        if base.__module__.startswith("texwarp"):
            names += [*vars(base), *inspect.get_annotations(base)]
    return sorted({name for name in names if name[0] != "_" or name in ("__call__", "__len__")})


def flags():
    from texwarp.zarr._flags import parser

    for action in parser()._actions:
        for name in action.option_strings or [action.metavar]:
            takes = {0: "a switch", "?": "a value or none", None: "a value"}[action.nargs]
            yield f"python -m texwarp.zarr {name}", f": {takes}, by default {action.default}"
            yield from (
                (f"python -m texwarp.zarr {name} {each}", "") for each in action.choices or ()
            )


def surface():
    found = {"texwarp.__version__": ""} if texwarp.__version__ else {}
    for module in (importlib.import_module(f"texwarp{each}") for each in MODULES):
        for name in sorted(module.__all__):
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            found[path] = f": {value}" if isinstance(value, int) else ""
            if callable(value) and name not in NO_CONSTRUCTOR and module is not texwarp.names:
                found[path] = call_of(value)
            for member in members_of(value) if inspect.isclass(value) else ():
                held = getattr(value, member, None)
                is_method = inspect.isfunction(held) or inspect.ismethod(held)
                found[f"{path}.{member}"] = call_of(held) if is_method else ""
    return found | dict(flags())


def takes_old_calls(new, old):
    if not (old.startswith("(") and new.startswith("(")):
        return new == old

    def parts(call):
        return ([p for p in part.split(", ") if p] for part in call[1:-1].partition("; ")[::2])

    (old_placed, old_named), (placed, named) = parts(old), parts(new)
    kept, free = placed[: len(old_placed)], placed[len(old_placed) :] + named
    return (
        len(kept) == len(old_placed)
        and all(
            was in (now, now.partition("=")[0]) for now, was in zip(kept, old_placed, strict=True)
        )
        and all(was in free or was in [now.partition("=")[0] for now in free] for was in old_named)
        and all("=" in now or now[0] == "*" or now in old_named for now in free)
    )


def recorded():
    lines = RECORD.read_text().splitlines()
    ends = [min(line.find(mark) % (len(line) + 1) for mark in "(:") for line in lines]
    return [(line[:end], line[end:]) for line, end in zip(lines, ends, strict=True)]


def test_the_surface_only_grows_and_is_all_recorded():
    for package in ("SimpleITK", "dask", "texwarp.io", "tqdm", "zarr"):
        pytest.importorskip(package, exc_type=ImportError)
    now = surface()
    assert [
        name + old
        for name, old in recorded()
        if name not in now or not takes_old_calls(now[name], old)
    ] == []
    assert now.items() - set(recorded()) == set(), "run this file to record what is new"


def test_which_changes_break_a_call():
    old = "(a, b=1; c=2)"
    assert all(takes_old_calls(new, old) for new in ("(a=0, b=1, c=2)", "(a, b=1, d=0; c=2, e=3)"))
    broken = "(a; b=1, c=2)", "(x, b=1; c=2)", "(a, b=2; c=2)", "(a, b=1)", "(a, b=1; c=2, d)", ""
    assert not any(takes_old_calls(new, old) for new in broken)


def test_the_library_takes_every_name_that_the_types_allow():
    names, ones = texwarp.names, np.ones(9)
    kernels = typing.get_args(typing.get_args(names.Kernel)[1])
    for option, choices in {
        "kernel": kernels,
        "boundary": typing.get_args(names.Boundary),
        "outside": typing.get_args(names.Outside),
        "rounding": typing.get_args(names.Rounding),
    }.items():
        for name in choices:
            found = texwarp.resample(ones, None, out=np.zeros(9), **{option: name})
            assert found == pytest.approx(1), name
    assert len(kernels) > 40


def test_the_package_shows_nothing_else():
    shown = {name for name in dir(texwarp) if name[0] != "_"}
    # A submodule shows once any test has imported it.
    submodules = {name[1:] for name in MODULES} | {"torch"}
    assert shown - submodules == set(texwarp.__all__) - {"ndimage"}


@pytest.fixture(params=["as written", "written again", "copied"])
def stored(request):
    """What release 1.0.0 pickled, by release-1.0/write_pickle.py."""
    objects = pickle.loads((RECORD.parent / "release-1.0/format-1.pickle").read_bytes())
    if request.param == "written again":
        return pickle.loads(pickle.dumps(objects))
    return copy.deepcopy(objects) if request.param == "copied" else objects


def test_the_pickle_holds_every_class_that_can_be_pickled(stored):
    classes = [each for each in vars(texwarp).values() if inspect.isclass(each)]
    picklable = {each for each in classes if issubclass(each, Pickled)}
    assert picklable | {Labelled, list} == set(map(type, [*stored.values(), *stored["chain"]]))


def test_pickled_transforms_and_grids(stored):
    assert texwarp.transform_points(stored["chain"], [[1.0]]) == pytest.approx(np.array([[7.0]]))
    assert stored["turn"]([0, 2, 1]) == pytest.approx([0, 1, 2])
    assert (stored["subclass"].label, stored["subclass"]([1]).tolist()) == ("ct", [3])
    assert texwarp.transform_points(stored["slices"], [3.0, 1, 1]).tolist() == [1.5, 1, 1]
    assert stored["grid"].point_at([1, 1]).tolist() == [4, 5]
    assert stored["plane"].point_at([5, 1]) == pytest.approx([4, 6, 4])
    assert stored["device"] == texwarp.DeviceInfo("cpu", "a processor", 1000)


def test_pickled_coefficients_and_splines(stored):
    # Their boundary was always named, so they extend.
    assert texwarp.Interpolant(stored["coefficients"])([[1.0], [-1.0]]) == pytest.approx([6, 6])
    values = texwarp.Interpolant(stored["padded"])([[10.0, 0], [900, 0]])
    assert values == pytest.approx(np.array([[3, 7], [-1, -2]]), abs=1e-4)
    assert stored["spline"]([2, 9]) == pytest.approx([8, 64])
    assert stored["complex spline"]([2, 9])[0] == pytest.approx([8j, 2j])
    assert stored["splines"](0.5) == pytest.approx([2, 0, 5]) and stored["splines"].dtype == "f4"


class Labelled(texwarp.Affine):
    def __init__(self, label):
        super().__init__([[2, 1]])
        self.label = label


def test_a_subclass_and_a_later_format():
    twin = pickle.loads(pickle.dumps(Labelled("ct")))
    assert (type(twin), twin.label, twin([1]).tolist()) == (Labelled, "ct", [3])
    later = pickle.dumps(texwarp.Affine([[2, 1]]), 0).replace(b"I1\n", b"I2\n", 1)
    with pytest.raises(texwarp.Error, match="format 2"):
        pickle.loads(later)


if __name__ == "__main__":
    lines = set(recorded()) | surface().items()
    RECORD.write_text("".join(f"{name}{rest}\n" for name, rest in sorted(lines)))
