"""ITK's transform files move points as SimpleITK does.

The input is a ramp, so a linear kernel writes out where each point of the output went.
"""

import itertools
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import SimpleITK as sitk
from scipy.interpolate import RBFInterpolator

SLOPE = np.array([1, 2**0.5, -(5**0.5)])
# In millimetres: all is computed in double, on coordinates of up to 100.
TOLERANCE = 1e-9
FORMATS = ["tfm", "mat", "h5"]


def direction(rank):
    turn = sitk.Euler2DTransform([0, 0], 0.3) if rank == 2 else sitk.VersorTransform([1, 2, 3], 0.3)
    return turn.GetMatrix()


def points_of(image):
    indices = itertools.product(*map(range, image.GetSize()[::-1]))
    return np.array([image.TransformIndexToPhysicalPoint(index[::-1]) for index in indices])


def save_scene(rank):
    """Returns the points of the reference."""
    source = sitk.Image([3] * rank, sitk.sitkFloat64)
    source.SetOrigin([-100] * rank)
    source.SetSpacing([100] * rank)
    ramp = sitk.GetImageFromArray((points_of(source) @ SLOPE[:rank]).reshape([3] * rank))
    ramp.CopyInformation(source)
    sitk.WriteImage(ramp, "in.mha")
    reference = sitk.Image([7, 6, 5][:rank], sitk.sitkUInt8)
    reference.SetOrigin([-7.1, -8.3, -5.2][:rank])
    reference.SetSpacing([2.5, 3, 3.5][:rank])
    reference.SetDirection(direction(rank))
    sitk.WriteImage(reference, "ref.mha")
    return points_of(reference)


def assert_moves(texwarp, flags, *steps, rank=None, command="resample -n linear"):
    """`steps` are SimpleITK's transforms, or functions of all points, in the order of action."""
    rank = rank or steps[0].GetDimension()
    moved = save_scene(rank)
    for step in steps:
        moved = step(moved) if callable(step) else np.array([*map(step.TransformPoint, moved)])
    texwarp(f"{command} -i in.mha -r ref.mha -o out.mha {flags}")
    got = sitk.GetArrayFromImage(sitk.ReadImage("out.mha")).ravel()
    np.testing.assert_allclose(got, moved @ SLOPE[:rank], rtol=0, atol=TOLERANCE)


def disturbed(transform, reach=0.2):
    rng = np.random.default_rng(len(transform.GetName()))
    if hasattr(transform, "SetCenter"):
        transform.SetCenter([1.5, -2, 3][: transform.GetDimension()])
    parameters = np.array(transform.GetParameters())
    transform.SetParameters(parameters + rng.uniform(-reach, reach, len(parameters)))
    return transform


def spline(rank, order):
    """Its domain is oblique, and covers only part of the reference."""
    transform = sitk.BSplineTransform(rank, order)
    transform.SetTransformDomainOrigin([-5, -9, -3][:rank])
    transform.SetTransformDomainPhysicalDimensions([11, 14, 12][:rank])
    transform.SetTransformDomainMeshSize([3, 2, 4][:rank])
    transform.SetTransformDomainDirection(direction(rank))
    return disturbed(transform, 2)


def field_image(rank):
    vectors = np.random.default_rng(rank).uniform(-2, 2, (*[4, 5, 6][-rank:], rank))
    image = sitk.GetImageFromArray(vectors, isVector=True)
    image.SetOrigin([-5, -7, -3][:rank])
    image.SetSpacing([2, 2.5, 3][:rank])
    image.SetDirection(direction(rank))
    return image


def euler_zyx():
    transform = sitk.Euler3DTransform()
    transform.SetComputeZYX(True)
    return transform


def text_of(kind, parameters, fixed):
    lists = [" ".join(map(str, np.ravel(numbers))) for numbers in (parameters, fixed)]
    return f"Transform: {kind}\nParameters: {lists[0]}\nFixedParameters: {lists[1]}\n"


def text_written_for(transform):
    sitk.WriteTransform(transform, "written.tfm")
    return Path("written.tfm").read_text()


KINDS = {
    "affine-2": lambda: disturbed(sitk.AffineTransform(2)),
    "affine-3": lambda: disturbed(sitk.AffineTransform(3)),
    "compose-scale-skew": lambda: disturbed(sitk.ComposeScaleSkewVersor3DTransform()),
    "euler-2": lambda: disturbed(sitk.Euler2DTransform()),
    "euler-3": lambda: disturbed(sitk.Euler3DTransform()),
    "euler-zyx": lambda: disturbed(euler_zyx()),
    "identity": lambda: sitk.Transform(3, sitk.sitkIdentity),
    "quaternion": lambda: disturbed(sitk.Transform(3, sitk.sitkQuaternionRigid)),
    "scale-2": lambda: disturbed(sitk.ScaleTransform(2)),
    "scale-3": lambda: disturbed(sitk.ScaleTransform(3)),
    "scale-logarithmic-2": lambda: disturbed(sitk.Transform(2, sitk.sitkScaleLogarithmic)),
    "scale-logarithmic-3": lambda: disturbed(sitk.Transform(3, sitk.sitkScaleLogarithmic)),
    "scale-skew-versor": lambda: disturbed(sitk.ScaleSkewVersor3DTransform()),
    "scale-versor": lambda: disturbed(sitk.ScaleVersor3DTransform()),
    "similarity-2": lambda: disturbed(sitk.Similarity2DTransform()),
    "similarity-3": lambda: disturbed(sitk.Similarity3DTransform()),
    "translation-2": lambda: disturbed(sitk.TranslationTransform(2)),
    "translation-3": lambda: disturbed(sitk.TranslationTransform(3)),
    "versor": lambda: disturbed(sitk.VersorTransform()),
    "versor-rigid": lambda: disturbed(sitk.VersorRigid3DTransform()),
    "field-2": lambda: sitk.DisplacementFieldTransform(field_image(2)),
    "field-3": lambda: sitk.DisplacementFieldTransform(field_image(3)),
} | {
    f"spline-{rank}-order-{order}": lambda rank=rank, order=order: spline(rank, order)
    for rank in (2, 3)
    for order in range(4)
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_in_every_format(texwarp, kind):
    """One chain holds all three files, so each kind also acts in the middle and last."""
    transform = KINDS[kind]()
    for extension in FORMATS:
        sitk.WriteTransform(transform, f"t.{extension}")
    assert_moves(texwarp, "-t t.tfm -t t.mat -t t.h5", *[transform] * 3)


@pytest.mark.parametrize("kind", ["affine-2", "euler-zyx", "field-3", "spline-3-order-2"])
def test_files_in_float(texwarp, kind):
    transform = KINDS[kind]()
    name = text_written_for(transform).split()[7].replace("double", "float")
    parameters, fixed = np.float32(transform.GetParameters()), transform.GetFixedParameters()
    transform.SetParameters(parameters.tolist())
    Path("t.tfm").write_text(text_of(name, parameters.tolist(), fixed))
    scipy.io.savemat("t.mat", {name: parameters, "fixed": fixed}, format="4", oned_as="column")
    with h5py.File("t.h5", "w") as file:
        group = file.create_group("TransformGroup/0")
        group["TransformType"] = np.array([name], "S")
        group.create_dataset("TranformParameters", data=parameters, compression="gzip")
        group["TranformFixedParameters"] = fixed
    assert_moves(texwarp, "-t t.tfm -t t.mat -t t.h5", *[transform] * 3)


@pytest.mark.parametrize(("kind", "unused"), [("Scalable", ()), ("FixedCenterOfRotation", (0, 0))])
def test_affines_that_itk_writes_but_does_not_read(texwarp, kind, unused):
    affine = KINDS["affine-2"]()
    numbers = affine.GetParameters() + unused, affine.GetFixedParameters()
    Path("t.tfm").write_text(text_of(f"{kind}AffineTransform_double_2_2", *numbers))
    assert_moves(texwarp, "-t t.tfm", affine)


@pytest.mark.parametrize("order", [1, 2, 3])
def test_a_spline_acts_up_to_the_end_of_its_domain(texwarp, order):
    save_scene(2)
    grid = sitk.Image([9, 9], sitk.sitkUInt8)
    sitk.WriteImage(grid, "grid.mha")
    transform = sitk.BSplineTransform(2, order)
    transform.SetTransformDomainPhysicalDimensions([8, 8])
    transform.SetTransformDomainMeshSize([2, 4])
    sitk.WriteTransform(disturbed(transform, 2), "t.tfm")
    texwarp("resample -n linear -i in.mha -r grid.mha -o out.mha -t t.tfm")
    want = np.array([*map(transform.TransformPoint, points_of(grid))]) @ SLOPE[:2]
    got = sitk.GetArrayFromImage(sitk.ReadImage("out.mha")).ravel()
    np.testing.assert_allclose(got, want, rtol=0, atol=TOLERANCE)


@pytest.mark.parametrize("command", ["resample -n linear", "ants"])
def test_a_composite_of_all_kinds_within_a_chain(texwarp, command):
    members = [KINDS[kind]() for kind in ("euler-3", "spline-3-order-2", "field-3", "affine-3")]
    composite = sitk.CompositeTransform(members)
    sitk.WriteTransform(composite, "all.h5")
    sitk.WriteTransform(composite, "all.tfm")
    sitk.WriteImage(field_image(3), "field.mha")
    flags = "-t all.h5 -t field.mha -t all.tfm"
    assert_moves(texwarp, flags, composite, members[2], composite, command=command)


def test_a_written_composite_is_read_by_itk(texwarp):
    members = [KINDS[kind]() for kind in ("identity", "euler-zyx", "spline-3-order-1", "field-3")]
    composite = sitk.CompositeTransform(members)
    sitk.WriteTransform(composite, "all.tfm")
    texwarp("ants -t all.tfm -o CompositeTransform[again.h5]")
    again = sitk.ReadTransform("again.h5")
    for point in save_scene(3):
        assert again.TransformPoint(point) == composite.TransformPoint(point)


def test_a_written_field_is_read_by_itk(texwarp):
    points = save_scene(3)
    transform = KINDS["spline-3-order-2"]()
    sitk.WriteTransform(transform, "t.tfm")
    want = np.array([*map(transform.TransformPoint, points)]) - points
    for name in ("field.nii.gz", "field.nrrd"):
        texwarp(f"ants -r ref.mha -t t.tfm -o DisplacementField[{name}]")
        got = sitk.GetArrayFromImage(sitk.ReadImage(name)).reshape(-1, 3)
        np.testing.assert_allclose(got, want, rtol=0, atol=TOLERANCE)


def test_nested_inverted_and_empty_composites(texwarp):
    a, b, c = (KINDS[kind]() for kind in ("affine-3", "similarity-3", "euler-zyx"))
    inner = sitk.CompositeTransform([b, c])
    # ITK reads a nested composite, but writes none.
    Path("nested.tfm").write_text(
        text_written_for(sitk.CompositeTransform([a])) + text_written_for(inner)
    )
    whole = sitk.CompositeTransform([a, inner])
    assert_moves(texwarp, "-t nested.tfm", whole)
    sitk.WriteTransform(sitk.CompositeTransform(3), "empty.h5")
    assert_moves(texwarp, "-t [empty.h5,1] -t [nested.tfm,1] -t empty.h5", whole.GetInverse())


@pytest.mark.parametrize("rank", [2, 3])
@pytest.mark.parametrize(
    ("kind", "kernel"),
    [("ThinPlate", "linear"), ("ThinPlateR2LogR", "thin_plate_spline"), ("Volume", "cubic")],
)
def test_landmark_splines_equal_scipy(texwarp, kind, kernel, rank):
    rng = np.random.default_rng(3)
    sources = rng.uniform(-10, 10, (9, rank))
    targets = sources + rng.uniform(-1, 1, sources.shape)
    name = f"{kind}SplineKernelTransform_double_{rank}_{rank}"
    Path("t.tfm").write_text(text_of(name, sources, targets))
    warp = RBFInterpolator(sources, targets, kernel=kernel, degree=1)
    assert_moves(texwarp, "-t t.tfm", warp, rank=rank)


def test_a_list_without_a_composite_is_for_volumes_only(texwarp):
    shifts = [sitk.TranslationTransform(3, [x, 0, 0]) for x in (0, 1, 2)]
    Path("list.tfm").write_text("".join(map(text_written_for, shifts)))
    frames = [sitk.GetImageFromArray(np.float32(np.arange(5) == x)[None, None]) for x in (1, 2, 3)]
    sitk.WriteImage(sitk.JoinSeries(frames), "bold.nii")
    line = "resample -i bold.nii -o out.nii -n linear"
    texwarp.fails(f"{line} -t list.tfm", "holds 3 transforms", "--volume-transforms")
    texwarp(f"{line} --volume-transforms list.tfm")
    assert (
        sitk.GetArrayFromImage(sitk.ReadImage("out.nii"))[:, 0, 0].tolist() == [[0, 1, 0, 0, 0]] * 3
    )


GRID = [4, 4, 0, 0, 1, 1, 1, 0, 0, 1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (text_of("ConstantVelocityFieldTransform_double_2_2", [0] * 32, GRID), "velocities"),
        (text_of("BSplineDeformableTransform_double_2_2", [0] * 32, GRID), "its order"),
        (text_of("BSplineTransform_double_2_2_4", [0] * 32, GRID), "no transform of type"),
        (text_of("BSplineTransform_double_2_2_2", [0] * 31, GRID), "needs 32 parameters"),
        (text_of("BSplineTransform_double_2_2", [0] * 32, GRID[:6] + [0] * 4), "singular"),
        (text_of("DisplacementFieldTransform_double_2_2", [], [0] * 10), "length 0"),
        (text_of("InverseDisplacementFieldTransform_double_2_2", [0] * 32, GRID), "no transform"),
        (text_of("ThinPlateSplineKernelTransform_double_2_2", [0] * 2000, [0] * 2000), "500"),
        (text_of("Rigid3DPerspectiveTransform_double_3_2", [0] * 6, [0] * 3), "number of axes"),
    ],
    ids=range(9),
)
def test_what_itk_would_misread_is_refused(texwarp, content, cause):
    save_scene(2)
    Path("t.tfm").write_text(content)
    texwarp.fails("resample -i in.mha -o out.mha -t t.tfm", "t.tfm", cause)


def test_other_mat_files_are_refused(texwarp):
    save_scene(2)
    sitk.WriteTransform(sitk.CompositeTransform([KINDS["euler-2"]()]), "composite.mat")
    texwarp.fails("resample -i in.mha -o out.mha -t composite.mat", "kinds of its members")
    scipy.io.savemat("t1_sn.mat", {"Affine": np.eye(4)})
    texwarp.fails("resample -i in.mha -o out.mha -t t1_sn.mat", "MATLAB", "SPM")


def test_a_composite_that_is_cut_after_a_heading_is_an_error(texwarp):
    save_scene(2)
    sitk.WriteTransform(sitk.CompositeTransform([KINDS["translation-2"]()] * 2), "whole.tfm")
    whole = Path("whole.tfm").read_text()
    Path("t.tfm").write_text(whole[: whole.rindex("Transform: ")])
    texwarp.fails("resample -i in.mha -o out.mha -t t.tfm", "t.tfm", "cut off")


def test_a_damaged_heap_of_hdf5_is_an_error(texwarp):
    """HDF5 itself loops or faults on some sizes of the objects that hold the names."""
    save_scene(2)
    sitk.WriteTransform(KINDS["translation-2"](), "whole.h5")
    whole = Path("whole.h5").read_bytes()
    place = whole.index(b"TranslationTransform") - 8
    for size in (0, 226, 2**40, 2**64 - 16):
        Path("t.h5").write_bytes(whole[:place] + size.to_bytes(8, "little") + whole[place + 8 :])
        texwarp.fails("resample -i in.mha -o out.mha -t t.h5", "damaged")


@pytest.mark.parametrize(
    "trick", ["link", "soft link", "storage", "virtual", "unwritten", "garbled"]
)
def test_hdf5_is_read_whole_and_alone(texwarp, trick):
    save_scene(2)
    Path("job").mkdir()
    for name in ("other.h5", "job/t.h5"):
        sitk.WriteTransform(KINDS["translation-2"](), name)
    np.zeros(2).tofile("other.raw")
    name = "TransformGroup/0/TransformParameters"
    with h5py.File("job/t.h5", "r+") as file:
        del file[name]
        if trick == "link":
            file[name] = h5py.ExternalLink("../other.h5", name)
        elif trick == "soft link":
            file["out"] = h5py.ExternalLink("../other.h5", name)
            file[name] = h5py.SoftLink("/out")
        elif trick == "storage":
            file.create_dataset(name, (2,), "f8", external=[("other.raw", 0, 16)])
        elif trick == "virtual":
            layout = h5py.VirtualLayout((2,), "f8")
            layout[:] = h5py.VirtualSource("../other.h5", name, (2,))
            file.create_virtual_dataset(name, layout)
        elif trick == "unwritten":
            file.create_dataset(name, (2**40,), "f8", chunks=(2,))
        else:
            chunk = file.create_dataset(name, data=[1.0, 2], compression="gzip").id.get_chunk_info(
                0
            )
    if trick == "garbled":
        content = bytearray(Path("job/t.h5").read_bytes())
        content[chunk.byte_offset + chunk.size - 1] ^= 1
        Path("job/t.h5").write_bytes(content)
    cause = "damaged" if trick in ("unwritten", "garbled") else "another file"
    texwarp.fails("resample -i in.mha -o out.mha -t job/t.h5", "t.h5", cause)
