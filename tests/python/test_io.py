"""texwarp.io, beside the command and the usual readers of each format."""

import copy
import dataclasses
import os
import pickle
import shlex
import subprocess
import sys
import tarfile
import warnings
from pathlib import Path

import numpy as np
import pytest

import texwarp

io = pytest.importorskip("texwarp.io", exc_type=ImportError)
nibabel = pytest.importorskip("nibabel")
sitk = pytest.importorskip("SimpleITK")

ROOT = Path(__file__).resolve().parents[2]
COMMAND = Path(os.environ.get("TEXWARP_COMMAND", ROOT / "build/bin/texwarp"))
SCANS = Path(os.environ.get("TEXWARP_TEST_DATA", ROOT.parent / "shared/data"))
TURN = sitk.Euler3DTransform((0, 0, 0), 0.1, -0.05, 0.2, (1, -2, 3))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEXWARP_DEVICE", "cpu")
    sitk.WriteTransform(TURN, "turn.tfm")


def scan(name):
    if not SCANS.is_dir():
        pytest.skip(f"the real scans are not in {SCANS}")
    if name.endswith((".nii", ".gz")):
        return SCANS / name
    with tarfile.open(SCANS / f"{name.split('/')[0]}.tar.xz") as archive:
        archive.extractall(filter="data")
    return Path(name)


def by_command(line):
    if not COMMAND.exists():
        pytest.skip("the command is not built")
    subprocess.run([COMMAND, "resample", *shlex.split(line), "-o", "command.nii"], check=True)
    return nibabel.load("command.nii", mmap=False)


def assert_same(array, affine, expected):
    np.testing.assert_allclose(affine, expected.affine, atol=1e-4)
    top = abs(expected.get_fdata()).max()
    # Where a file has a scaling, one side may have applied it in float32.
    np.testing.assert_allclose(array, expected.get_fdata(), rtol=0, atol=top * 1e-5)


def oblique(shape, dtype="f4"):
    affine = nibabel.affines.from_matvec(
        np.reshape(TURN.GetMatrix(), (3, 3)) * [-1.5, 2, 2.5], [20, -10, -12]
    )
    values = np.random.default_rng(0).random(shape) * 100
    return nibabel.Nifti1Image(values.astype(dtype), affine)


@pytest.mark.parametrize("name", ["anatomical.nii", "functional.nii", "example4d.nii.gz"])
def test_it_reads_and_writes_what_nibabel_does(name):
    ours, peer = io.read(scan(name)), nibabel.load(scan(name))
    assert_same(ours.array, ours.affine, peer)
    lps = ours.geometry.point_at([1, 2, 3])
    np.testing.assert_allclose(lps * [-1, -1, 1], (peer.affine @ [1, 2, 3, 1])[:3], atol=1e-4)
    io.write("copy.nii.gz", dataclasses.replace(ours, array=ours.array * 2.0))
    again = nibabel.load("copy.nii.gz")
    assert_same(again.get_fdata() / 2, again.affine, peer)
    assert again.header.get_zooms() == pytest.approx(peer.header.get_zooms())
    assert again.header["descrip"] == peer.header["descrip"].item().split(b"\0")[0]
    assert len(again.header.extensions) == len(peer.header.extensions)


def test_pictures_have_their_rows_first():
    pillow = pytest.importorskip("PIL.Image")
    pixels = np.random.default_rng(0).integers(0, 256, (5, 7, 3), "u1")
    pillow.fromarray(pixels).save("a.png")
    picture = io.read("a.png")
    np.testing.assert_array_equal(picture.array, pixels)
    assert picture.geometry.point_at([1, 2]).tolist() == [2, 1]
    io.write("b.tif", picture)
    np.testing.assert_array_equal(pillow.open("b.tif"), pixels)
    np.testing.assert_array_equal(io.resample(picture, rotate=180).array, pixels[::-1, ::-1])
    assert io.resample("a.png", size=(4, 3)).array.shape == (3, 4, 3)


@pytest.mark.parametrize("shape", [(6, 7, 8), (6, 7, 8, 3), (6, 7, 8, 2, 3)])
@pytest.mark.parametrize("dtype", ["i2", ">f4", "f2", "?"])
def test_a_new_scan(shape, dtype):
    peer = oblique(shape)
    array = peer.get_fdata().astype(dtype)
    io.write("a.nii", io.Scan.from_affine(array, peer.affine))
    np.testing.assert_array_equal(nibabel.load("a.nii").get_fdata(), array)
    np.testing.assert_allclose(nibabel.load("a.nii").affine, peer.affine, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "flags", "options"),
    [
        ("anatomical.nii", "--spacing 1,3,5", {"spacing": (1, 3, 5)}),
        ("anatomical.nii", "--spacing 5 --no-antialias", {"spacing": 5, "antialias": False}),
        ("functional.nii", "-t turn.tfm -f min", {"transforms": "turn.tfm", "fill": "min"}),
        ("example4d.nii.gz", "--orient LPS -u float32", {"orient": "LPS", "dtype": np.float32}),
        (
            "CT_pitch.nii.gz",
            "--size 30 -t [turn.tfm,1]",
            {"size": 30, "transforms": ["[turn.tfm,1]"]},
        ),
    ],
)
def test_each_kind_of_image_gets_the_commands_result(name, flags, options):
    path = scan(name)
    expected = by_command(f"-i {path} {flags}")
    for given in path, str(path), io.read(path):
        result = io.resample(given, **options)
        assert_same(result.array, result.affine, expected)
        assert result.array.dtype == expected.get_data_dtype()
    result = io.resample(nibabel.load(path), **options)
    assert type(result) is nibabel.Nifti1Image
    assert result.get_data_dtype() == expected.get_data_dtype()
    assert result.header.get_zooms() == pytest.approx(expected.header.get_zooms())
    assert_same(result.get_fdata(), result.affine, expected)
    assert io.resample(path, output="a.nii", **options) == Path("a.nii")
    assert Path("a.nii").read_bytes() == Path("command.nii").read_bytes()
    sitk.WriteImage(io.resample(sitk.ReadImage(path), **options), "s.nii")
    # ITK takes the qform, whose float32 angles move a value by more than rounding does.
    peer = nibabel.load("s.nii")
    np.testing.assert_allclose(peer.affine, expected.affine, atol=1e-3)
    np.testing.assert_allclose(peer.get_fdata(), expected.get_fdata(), atol=1, rtol=1e-4)


def test_any_kind_is_a_reference_and_a_transform():
    oblique((20, 21, 22)).to_filename("a.nii")
    io.resample("a.nii", spacing=3, orient="RAS", output="grid.nii")
    expected = by_command("-i a.nii -r grid.nii -t turn.tfm")
    references = io.read("grid.nii"), nibabel.load("grid.nii"), sitk.ReadImage("grid.nii")
    for reference, transform in zip(
        references, [TURN, io.read_transform("turn.tfm"), Path("turn.tfm")], strict=True
    ):
        result = io.resample("a.nii", reference, transform)
        assert_same(result.array, result.affine, expected)


def test_labels_vectors_and_other_formats_of_nibabel():
    labels = oblique((20, 21, 22), "i2")
    labels.dataobj[...] = np.indices(labels.shape).sum(0) // 15 * 40
    mgh = io.resample(nibabel.MGHImage(labels.dataobj, labels.affine), spacing=1.1)
    assert type(mgh) is nibabel.MGHImage and mgh.get_data_dtype() == ">i2"
    assert set(np.unique(mgh.dataobj)) == {0, 40, 80, 120, 160}
    for components, intent in (3, "displacement vector"), (6, "symmetric matrix"):
        image = oblique((8, 9, 10, 1, components))
        image.header.set_intent(intent, (3,) * (components == 6))
        image.to_filename("v.nii")
        result = io.resample(image, transforms=TURN)
        assert result.header.get_intent()[0] == intent
        assert_same(result.get_fdata(), result.affine, by_command("-i v.nii -t turn.tfm"))


@pytest.mark.parametrize("word", ["fsl:m.mat", "warp.nii", "[warp.nii,1]", "spline.tfm"])
def test_a_transform_moves_scans_as_the_command_does(word):
    oblique((20, 21, 22)).to_filename("a.nii")
    io.resample("a.nii", spacing=3, orient="RAS", output="grid.nii")
    np.savetxt("m.mat", nibabel.affines.from_matvec(np.eye(3) * 1.1, [2, 1, 0]))
    spline = sitk.BSplineTransformInitializer(sitk.ReadImage("grid.nii"), [2, 2, 2])
    spline.SetParameters(np.random.default_rng(0).normal(size=375) * 3)
    sitk.WriteTransform(spline, "spline.tfm")
    field = sitk.TransformToDisplacementFieldFilter()
    field.SetReferenceImage(sitk.ReadImage("grid.nii"))
    sitk.WriteImage(field.Execute(spline), "warp.nii")
    moving, fixed = io.read("a.nii"), io.read("grid.nii")
    chain = io.read_transform(word, moving=moving, fixed="grid.nii")
    expected = by_command(f"-i a.nii -r grid.nii -t {word} -n linear")
    options = {"kernel": "linear", "boundary": "clamp", "outside": "fill"}
    ours = texwarp.resample(
        moving.array, chain, fixed.geometry, geometry=moving.geometry, **options
    )
    assert_same(ours, fixed.affine, expected)
    assert_same(io.resample(moving, fixed, chain, kernel="linear").array, fixed.affine, expected)


def test_dicom_in_and_out():
    pydicom = pytest.importorskip("pydicom")
    with pytest.warns(UserWarning, match="uneven"):
        ct = io.read(scan("ct_tilted"))
    assert_same(ct.array, ct.affine, by_command("-i ct_tilted"))
    small = io.resample(ct, spacing=4)
    assert small.metadata["format"] == "DICOM"
    small.array[...] += 1
    io.write("new", copy.deepcopy(small), format="dicom")
    again = io.read("new")
    np.testing.assert_array_equal(again.array, small.array)
    np.testing.assert_allclose(again.affine, small.affine, atol=1e-6)
    old, new = (pydicom.dcmread(min(Path(folder).iterdir())) for folder in ("ct_tilted", "new"))
    assert (new.StudyInstanceUID, new.FrameOfReferenceUID) == (
        old.StudyInstanceUID,
        old.FrameOfReferenceUID,
    )
    bold = io.read(scan("mr_series/siemens_mosaic_axial"))
    assert (bold.array.shape, bold.metadata["time_step"]) == ((64, 64, 35, 2), 3)
    with pytest.raises(texwarp.Error, match="1 volumes but its series had 2"):
        io.write("mean", dataclasses.replace(bold, array=bold.array.mean(-1)), format="dicom")


def test_a_new_array_loses_what_held_only_for_the_old_values():
    with pytest.warns(UserWarning, match="uneven"):
        ct = io.resample(io.read(scan("ct_tilted")), spacing=4)
    away = texwarp.Affine.translation([40, 0, 0])

    def fill_of(array):
        moved = io.resample(dataclasses.replace(ct, array=array), transforms=away, kernel="linear")
        return min(moved.array[0, 0, 0], moved.array[-1, 0, 0], key=lambda value: -abs(value))

    assert fill_of(np.maximum(ct.array, -1000)) == -1024
    assert fill_of((ct.array > 300).astype("f4")) == 0

    labels = oblique((9, 9, 9), "u1")
    labels.header.set_intent("label")
    labels.to_filename("labels.nii")
    shares = dataclasses.replace(io.read("labels.nii"), array=labels.get_fdata() / 7)
    plain = io.Scan(shares.array, shares.geometry)
    np.testing.assert_array_equal(*(io.resample(x, spacing=1).array for x in (shares, plain)))


def test_fewer_volumes_lose_their_gradients_with_a_warning():
    oblique((4, 4, 4, 3)).to_filename("dwi.nii")
    np.savetxt("dwi.bval", [[0, 1000, 1000]])
    np.savetxt("dwi.bvec", np.eye(3) * [0, 1, 1])
    dwi = io.read("dwi.nii")
    fewer = dataclasses.replace(dwi, array=dwi.array[..., 1:])
    for call in lambda: io.write("fewer.nii", fewer), lambda: io.resample(fewer, spacing=1):
        with pytest.warns(UserWarning, match="gradient table"):
            call()


def test_the_time_step_of_other_packages_is_written():
    series = sitk.GetImageFromArray(np.ones((3, 4, 4, 4), "f4"), isVector=False)
    series.SetSpacing([1, 1, 1, 2.5])
    series.SetOrigin([0, 0, 0, 7])
    io.write("a.nii", series)
    header = nibabel.load("a.nii").header
    assert (header.get_zooms()[3], header["toffset"]) == (2.5, 7)
    mgh = nibabel.MGHImage(np.ones((4, 4, 4, 3), "f4"), np.eye(4))
    mgh.header["tr"] = 2000
    io.write("b.nii", mgh)
    header = nibabel.load("b.nii").header
    assert (header.get_zooms()[3], header.get_xyzt_units()[1]) == (2000, "msec")


def test_errors_speak_of_python():
    oblique((4, 4, 4)).to_filename("a.nii")
    Path("cut.nii").write_bytes(Path("a.nii").read_bytes()[:400])
    np.savetxt("m.mat", np.eye(4))
    for call, kind, words in [
        (lambda: io.read("absent.nii"), FileNotFoundError, "absent.nii"),
        (lambda: io.read("cut.nii"), OSError, "cut.nii"),
        (lambda: io.resample("a.nii", spacing=1, size=3), ValueError, "one of spacing and size"),
        (lambda: io.resample("a.nii", kernel="best"), ValueError, "^kernel: "),
        (lambda: io.resample("a.nii", order=3), TypeError, "order is no option"),
        (lambda: io.resample("a.nii", dtype="best"), TypeError, "is no element type"),
        (lambda: io.resample("a.nii", clip="no"), TypeError, "True or False"),
        (lambda: io.resample(np.zeros((3, 3, 3))), TypeError, "from_affine"),
        (lambda: io.resample("a.nii", transforms=[np.eye(4)]), TypeError, "bare matrix"),
        (lambda: io.resample("a.nii", volume_transforms=[np.eye(4)]), TypeError, "name a file"),
        (lambda: io.Scan.from_affine(np.ones((3, 3)), np.eye(4)), ValueError, "third axis"),
        (
            lambda: io.write("b.nii", io.Scan.from_affine(np.ones((3, 3, 3), "O"), np.eye(4))),
            TypeError,
            "holds object",
        ),
        (lambda: io.resample("a.nii", spacing=1e-5), ValueError, "memory"),
        (lambda: io.read_transform("fsl:m.mat", fixed="a.nii"), ValueError, "needs moving"),
        (lambda: io.write("b.xyz", io.read("a.nii")), ValueError, "b.xyz"),
        (
            lambda: io.write("b.nii", dataclasses.replace(io.read("a.nii"), array=np.ones(3))),
            ValueError,
            "shape",
        ),
        (lambda: pickle.dumps(io.read("a.nii")), TypeError, "cannot be pickled"),
    ]:
        with pytest.raises(kind, match=words) as caught:
            call()
        assert isinstance(caught.value, texwarp.Error)
    assert sorted(os.listdir()) == ["a.nii", "cut.nii", "m.mat", "turn.tfm"]


def test_a_warning_points_at_the_caller():
    oblique((4, 4, 4)).to_filename("a.nii")
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        io.resample("a.nii", transforms=texwarp.Affine.translation([999, 0, 0]))
    assert [(each.filename, "overlap" in str(each.message)) for each in seen] == [(__file__, True)]


PEERS = {
    "SimpleITK": "P.WriteTransform(P.ReadTransform('t.h5'), 'u.h5'); P.ReadImage('a.nrrd')",
    "itk": "P.transformread('t.h5'); P.imwrite(P.imread('a.nrrd'), 'b.nii')",
    "ants": "P.read_transform('turn.tfm'); P.image_write(P.image_read('a.nrrd'), 'b.nii')",
}


@pytest.mark.parametrize("peer_first", [False, True])
@pytest.mark.parametrize("peer", PEERS)
def test_in_one_process_with_other_builds_of_itk(peer, peer_first):
    python = os.environ.get("TEXWARP_PEER_PYTHON", sys.executable)
    if subprocess.run([python, "-c", f"import {peer}"], capture_output=True).returncode:
        pytest.skip(f"{peer} is not installed")
    sitk.WriteTransform(TURN, "t.h5")
    io.write("a.nrrd", oblique((8, 8, 8)))
    ours = "import texwarp.io as io; print(io.resample('a.nrrd', None, 't.h5').array.sum())"
    theirs = f"import {peer} as P; {PEERS[peer]}"
    steps = [theirs, ours, theirs, ours] if peer_first else [ours, theirs, ours]
    done = subprocess.run([python, "-c", "\n".join(steps)], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.split() == [str(io.resample("a.nrrd", None, TURN).array.sum())] * 2


def test_a_build_without_the_libraries_names_them():
    line = "import sys; sys.modules['texwarp._files'] = None; import texwarp.io"
    message = subprocess.run([sys.executable, "-c", line], capture_output=True, text=True).stderr
    needed = (ROOT / "lib/io/Libraries.cmake").read_text()
    names = [line.split("(")[1].split()[0] for line in needed.splitlines() if line[:5] == "need_"]
    assert len(names) > 20 and all(name in message for name in names if name != "g++")


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.AnalyzeImage])
def test_an_image_whose_header_has_no_placement_lies_where_nibabel_puts_it(kind):
    name = "bare.nii" if kind is nibabel.Nifti1Image else "bare.img"
    bare = kind(oblique((6, 7, 8)).dataobj, None)
    bare.header.set_zooms((2, 2, 3))
    bare.to_filename(name)
    bare = kind.load(name)
    placed = nibabel.Nifti1Image(bare.get_fdata(), bare.affine)
    for result in io.resample(bare, placed), io.resample(placed, bare):
        assert_same(result.get_fdata(), result.affine, placed)


def test_a_mask_in_place_of_a_dicom_scans_values_is_not_blended():
    ct = io.read(scan("mr_series/siemens_mosaic_axial"))
    mask = np.zeros(ct.array.shape, "u1")
    mask[10:30, 10:40, 5:20], mask[30:50, 20:40, 10:30] = 3, 7
    result = io.resample(dataclasses.replace(ct, array=mask), spacing=2)
    assert np.unique(result.array).tolist() == [0, 3, 7]


@pytest.mark.parametrize("frames", [(), (2,), (5,)])
def test_the_array_says_whether_a_scan_is_complex(frames):
    real = oblique((4, 5, 6, *frames))
    values = real.get_fdata(dtype="f4") * np.complex64(0.6 + 0.8j)
    io.write("complex.nii", io.Scan.from_affine(values, real.affine))
    np.testing.assert_array_equal(nibabel.load("complex.nii").dataobj, values, strict=True)
    read = io.read("complex.nii")
    io.write("real.nii", dataclasses.replace(read, array=abs(read.array)))
    np.testing.assert_array_equal(nibabel.load("real.nii").dataobj, abs(values), strict=True)
    with pytest.raises(texwarp.Error, match="metadata"):
        dataclasses.replace(read, metadata={})
