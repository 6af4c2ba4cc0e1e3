"""Every Python example in the README and the manual, read from the pages themselves.

release-1.0/ has those of that release, word for word. They must keep running, so they never change.
"""

import doctest
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from backends import need_gpu
from comparing import assert_agree, noise

import texwarp
from texwarp._device_value import image_sampler

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
RELEASED = list(ROOT.glob("tests/python/release-1.0/*.txt"))
PAGES |= {f"1.0-{page.stem}": page.read_text() for page in RELEASED}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.M | re.S)
BLOCKS = [(name, *block) for name in sorted(PAGES) for block in FENCE.findall(PAGES[name])]
# The `python` blocks of each of these are one program. test_torch_manual.py runs PyTorch's.
TUTORIALS = "start-cuda.md", "start-itk.md", "start-opencv.md", "start-pytorch.md"
SCRIPTS = [
    pytest.param(code, id=name)
    for name, kind, code in BLOCKS
    if kind == "python" and name not in TUTORIALS
]
ON_GPU = [each for each in SCRIPTS if "cupy" in each.values[0]]
COMMANDS = re.findall(r"^ *(?:\$ )?python3? -m texwarp\.zarr (.*)", "\n".join(PAGES.values()), re.M)
# Devices and instruction sets may round a pixel that lies at a half either way.
PICTURE_TOLERANCE = 1
CUBIC_2D = "texwarp::PolynomialSampler<2, 4, float>"


pytestmark = pytest.mark.usefixtures("in_a_folder")


def blocks_of(page, language):
    return "".join(code for name, kind, code in BLOCKS if (name, kind) == (page, language))


def follow_tutorial(page, capsys):
    """Its program must print its `text` blocks, and write the picture that it shows."""
    pillow = pytest.importorskip("PIL.Image")
    exec(blocks_of(page, "python"), names := {})
    assert capsys.readouterr().out == blocks_of(page, "text") != ""
    (picture,) = re.findall(r"\]\(pictures/(.*?)\)", PAGES[page])
    with pillow.open(picture) as made, pillow.open(ROOT / "docs/pictures" / picture) as shown:
        np.testing.assert_allclose(np.int16(made), np.int16(shown), rtol=0, atol=PICTURE_TOLERANCE)
    return names


def test_no_python_is_outside_the_blocks_that_run():
    assert len(SCRIPTS) > len(ON_GPU) > 0 and COMMANDS and len(RELEASED) == 5
    assert {kind for _, kind, _ in BLOCKS if kind.startswith("py")} <= {"python", "pycon"}
    for name, text in PAGES.items():
        rest = FENCE.sub(lambda block: "" if block[1].startswith("py") else block[0], text)
        assert not re.search(
            r"^ *(>>> |import \w|from \S+ import )|import texwarp\b[^`]", rest, re.M
        ), name


@pytest.mark.parametrize("page", sorted({name for name, kind, _ in BLOCKS if kind == "pycon"}))
def test_a_session(page, monkeypatch):
    monkeypatch.setenv("TEXWARP_DEVICE", "cpu")
    for package in re.findall("import (dask|torch)", PAGES[page]):
        pytest.importorskip(package)
    session = "\n".join(code for name, kind, code in BLOCKS if (name, kind) == (page, "pycon"))
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(session, {}, page, page, 0)
    )
    assert result.failed == 0 < result.attempted


@pytest.mark.parametrize("code", [each for each in SCRIPTS if each not in ON_GPU])
def test_a_script(code):
    """It may take for granted the names that are made here."""
    sitk = pytest.importorskip("SimpleITK")
    sitk.WriteTransform(sitk.TranslationTransform(3, (0.5, 0, 0)), "registration.h5")
    volume = noise((5, 6, 7), "f4")
    scan = sitk.GetImageFromArray(volume)
    given = {"volume": volume, "moving": scan, "fixed": scan}
    names = given | {"np": np, "sitk": sitk, "texwarp": texwarp}
    exec(code, names)
    assert any(isinstance(names[new], np.ndarray | sitk.Image) for new in names.keys() - given)


@pytest.mark.parametrize("code", ON_GPU)
def test_a_script_on_a_gpu(code):
    need_gpu("cupy")
    exec(code, names := {})
    assert_agree(names["out"].get()[::2, ::2], names["image"].get())


def test_the_opencv_tutorial(capsys):
    pytest.importorskip("cv2", minversion="5")
    names = follow_tutorial("start-opencv.md", capsys)
    assert_agree(names["ours"], names["theirs"])


def test_the_itk_tutorial(capsys):
    pytest.importorskip("SimpleITK")
    names = follow_tutorial("start-itk.md", capsys)
    assert names["ours"].IsSameImageGeometryAs(names["fixed"])


def test_the_cuda_tutorial(capsys):
    need_gpu("cupy")
    follow_tutorial("start-cuda.md", capsys)


def test_the_cuda_tutorial_without_a_gpu(capsys, monkeypatch):
    """NumPy stands in for CuPy, and the kernel's line of arithmetic is evaluated on the CPU."""

    def raw_kernel(source, name, options):
        position = re.search(r"= s(\(.*\));", source)[1].replace("f", "")

        def launch(blocks, threads, arguments):
            sampler, out = arguments
            y, x = np.indices(blocks + threads)
            out[:] = sampler.interpolant(np.stack(eval(position, {"x": x, "y": y})[::-1], -1))

        return launch

    cupy = SimpleNamespace(
        RawKernel=raw_kernel, asarray=np.asarray, asnumpy=np.asarray, empty=np.empty, float32="f4"
    )
    monkeypatch.setenv("TEXWARP_DEVICE", "cpu")
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setattr(
        texwarp.Interpolant, "sampler", lambda f: SimpleNamespace(ctype=CUBIC_2D, interpolant=f)
    )
    follow_tutorial("start-cuda.md", capsys)


@pytest.mark.slow
@pytest.mark.parametrize(
    "script",
    [
        *ON_GPU,
        pytest.param(blocks_of("start-cuda.md", "python"), id="start-cuda.md"),
        *(pytest.param(p, id=p.name) for p in sorted(ROOT.glob("samples/kernels/*.py"))),
    ],
)
def test_a_scripts_kernel_compiles(script, monkeypatch):
    """It runs with stand-ins for the GPU's packages, until it hands its CUDA source to one."""
    if shutil.which("nvcc") is None:
        pytest.skip("needs nvcc")

    def compile_source(source, *arguments, **options):
        Path("kernel.cu").write_text(source)
        flags = "-std=c++17", "-ptx", "-rdc=true", f"-I{texwarp.get_include()}"
        subprocess.run(["nvcc", *flags, "kernel.cu"], check=True)
        raise SystemExit

    toolkit = mock.MagicMock(RawKernel=compile_source, SourceModule=compile_source)
    toolkit.cuda.CUSource = compile_source
    for name in ("cupy", "numba", "pycuda", "pycuda.autoinit", "pycuda.compiler", "pycuda.driver"):
        monkeypatch.setitem(sys.modules, name, toolkit)
    toolkit.sampler.return_value = image_sampler(bytes(size_of(CUBIC_2D)), CUBIC_2D, None, 2, False)
    monkeypatch.setattr(texwarp, "resize", mock.Mock())
    monkeypatch.setattr(texwarp, "Interpolant", lambda *arguments, **options: toolkit)
    with pytest.raises(SystemExit):
        runpy.run_path(script) if isinstance(script, Path) else exec(script, {})
    assert "tex" in Path("kernel.ptx").read_text()


def size_of(ctype):
    source = f"#include <texwarp/device.cuh>\nextern const int size = sizeof({ctype});"
    command = "c++", "-std=c++17", "-S", "-o-", f"-I{texwarp.get_include()}", "-xc++", "-"
    listing = subprocess.run(command, input=source, capture_output=True, text=True, check=True)
    return int(re.search(r"^size:\s+\.\w+\s+(\d+)", listing.stdout, re.M)[1])


@pytest.mark.parametrize(
    "line",
    [pytest.param(c, marks=[pytest.mark.slow] * ("--scheduler" in c)) for c in COMMANDS],
)
def test_a_command(line, request):
    zarr = pytest.importorskip("zarr")
    from texwarp.zarr import main

    source, output, *flags = shlex.split(line, comments=True)
    if "--scheduler" in flags:
        flags[flags.index("--scheduler") + 1] = request.getfixturevalue("client").scheduler.address
    zarr.create_array(source, data=noise((8, 16, 16), "u2"))
    assert main([source, output, *flags]) == 0
    written = zarr.open(output, mode="r")
    assert np.ptp((written if isinstance(written, zarr.Array) else written["0"])[:]) > 0
