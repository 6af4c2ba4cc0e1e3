"""texwarp.sitk.Resample beside SimpleITK's."""

import numpy as np
import pytest
from backends import need_gpu
from comparing import assert_agree, noise

import texwarp

sitk = pytest.importorskip("SimpleITK")

SMOOTH = ["Linear", "BSpline", "BSpline2", "BSpline5", "BSplineResampler", "Gaussian"]
SINCS = [f"{name}WindowedSinc" for name in ("Hamming", "Cosine", "Welch", "Lanczos", "Blackman")]


@pytest.fixture(autouse=True, params=["cpu", "cuda"])
def device(request, monkeypatch):
    if request.param == "cuda":
        need_gpu()
    monkeypatch.setenv("TEXWARP_DEVICE", request.param)


def image_of(array, vector=False, turn=0.2, spacing=(0.9, 1.1, 1.7)):
    image = sitk.GetImageFromArray(array, isVector=vector)
    rank = image.GetDimension()
    image.SetSpacing(spacing[:rank])
    image.SetOrigin((-5.03, -6.01, -7.02)[:rank])
    image.SetDirection(rigid(rank, turn).GetMatrix())
    return image


def rigid(rank=3, turn=0.3):
    if rank == 2:
        return sitk.Euler2DTransform((1, 2), turn, (0.31, -0.72))
    return sitk.Euler3DTransform((1, 2, 0), turn, -turn / 2, turn / 3, (0.31, -0.72, 0.53))


def warp(interpolator=sitk.sitkLinear):
    field = image_of(noise((6, 7, 8, 3)) / 80, True, -0.1, (1.6, 1.7, 2.3))
    transform = sitk.DisplacementFieldTransform(field)
    transform.SetInterpolator(interpolator)
    return transform


def bspline(order, image=None):
    image = SCAN if image is None else image
    transform = sitk.BSplineTransformInitializer(image, (2, 3, 2)[: image.GetDimension()], order)
    transform.SetParameters((noise((transform.GetNumberOfParameters(),)) / 50).tolist())
    return transform


SCAN = image_of(noise((9, 11, 13), "f4"))


def compare(image, *arguments, exact=False, **options):
    ours = texwarp.sitk.Resample(image, *arguments, **options)
    assert_same_image(ours, sitk.Resample(image, *arguments, **options), image, exact)


def assert_same_image(ours, theirs, image, exact=False):
    for getter in ("GetPixelID", "GetSize", "GetOrigin", "GetSpacing", "GetDirection"):
        assert getattr(ours, getter)() == getattr(theirs, getter)()
    arrays = [sitk.GetArrayFromImage(each) for each in (ours, theirs, image)]
    assert np.ptp(arrays[1].real.astype(float)) > 0
    assert_agree(*arrays, exact=exact)


@pytest.mark.parametrize("name", SMOOTH + SINCS)
def test_interpolators(name):
    interpolator = getattr(sitk, f"sitk{name}")
    compare(SCAN, rigid(), interpolator, -7.5)
    compare(image_of(noise((12, 15), "i2")), rigid(2), interpolator, -7.5)


@pytest.mark.parametrize("name", ["NearestNeighbor", "LabelLinear", "LabelGaussian"])
def test_labels(name):
    labels = image_of(noise((9, 11, 13), "u1") // 64 * 3)
    compare(labels, rigid(), getattr(sitk, f"sitk{name}"), exact=True)


@pytest.mark.parametrize(
    "make",
    [
        sitk.Transform,
        lambda: sitk.ScaleTransform(3, (1.13, 0.91, 1.07)),
        lambda: sitk.TranslationTransform(3, (0.1, 0.2, 0.3)),
        warp,
        lambda: warp(sitk.sitkNearestNeighbor),
        lambda: bspline(3),
        lambda: bspline(2),
        lambda: sitk.CompositeTransform([rigid(), warp()]),
        lambda: sitk.Transform(sitk.CompositeTransform([bspline(3), rigid(), warp()])),
        lambda: sitk.CompositeTransform([rigid(), bspline(1)]),
    ],
)
def test_transforms(make):
    reference = image_of(np.zeros((8, 9, 10), "u1"), turn=-0.15, spacing=(1.2, 1.3, 1.4))
    compare(SCAN, reference, make(), sitk.sitkBSpline)


LINEAR_IN_2D = ["Translation", "Scale", "ScaleLogarithmic", "Euler", "Similarity", "Affine"]
INVERTIBLE_IN_3D = ["QuaternionRigid", "Versor", "VersorRigid"]
OTHERS_IN_3D = ["ScaleVersor", "ScaleSkewVersor", "ComposeScaleSkewVersor"]


@pytest.mark.parametrize(
    ("rank", "kind"),
    [(2, kind) for kind in LINEAR_IN_2D]
    + [(3, kind) for kind in LINEAR_IN_2D + INVERTIBLE_IN_3D + OTHERS_IN_3D],
)
def test_each_linear_kind_alone_inverted_and_nested(rank, kind):
    image = SCAN if rank == 3 else SCAN[:, :, 4]
    transform = sitk.Transform(rank, getattr(sitk, f"sitk{kind}"))
    fixed, parameters = transform.GetFixedParameters(), np.array(transform.GetParameters())
    transform.SetFixedParameters((1.5, -1, 2)[: min(rank, len(fixed))] + fixed[rank:])
    transform.SetParameters((parameters + noise(parameters.shape) / 700).tolist())
    chain = sitk.CompositeTransform([transform, rigid(rank)])
    inverse = chain.GetInverse()
    for each in (transform, chain, inverse):
        compare(image, each)
        compare(image, sitk.CompositeTransform([rigid(rank, -0.2), each, bspline(3, image)]))
    if kind not in OTHERS_IN_3D:
        compare(image, transform.GetInverse())


@pytest.mark.parametrize("order", range(4))
def test_b_splines_of_each_order(order):
    for image in (SCAN, SCAN[:, :, 4]):
        compare(image, bspline(order, image))


def test_transforms_that_were_never_set():
    for make in (sitk.BSplineTransform, sitk.CompositeTransform):
        compare(SCAN, SCAN[1:, ::2], make(3))


def test_the_inverse_of_a_field_that_has_one():
    transform = sitk.DisplacementFieldTransform(sitk.Image(warp().GetDisplacementField()))
    transform.SetInverseDisplacementField(
        image_of(noise((6, 7, 8, 3), seed=1) / 80, True, -0.1, (1.6, 1.7, 2.3))
    )
    compare(SCAN, transform.GetInverse())


@pytest.mark.parametrize("name", [*SMOOTH, "LanczosWindowedSinc", "LabelGaussian", "LabelLinear"])
def test_the_nearest_extrapolator_takes_the_sample_itself(name):
    is_label = name.startswith("Label")
    image = image_of(noise((9, 11, 13), "u1") // 64) if is_label else SCAN
    interpolator = getattr(sitk, f"sitk{name}")
    compare(image, rigid(), interpolator, useNearestNeighborExtrapolator=True, exact=is_label)


def test_ties_of_labels():
    labels = sitk.GetImageFromArray(np.tile(np.uint8([0, 7, 3, 9, 0, 2]), (4, 1)))
    halfway = sitk.TranslationTransform(2, (0.5, 0))
    compare(labels, (5, 4), halfway, sitk.sitkLabelLinear, exact=True)


def test_a_registration_result_read_from_a_file(tmp_path):
    path = str(tmp_path / "result.h5")
    sitk.WriteTransform(sitk.CompositeTransform([rigid(), warp()]), path)
    compare(SCAN, SCAN, sitk.ReadTransform(path))


def test_the_forms_of_the_call():
    compare(SCAN)
    compare(SCAN, (7, 8, 9), rigid(), sitk.sitkLinear, (-3, -4, -5), (1, 2, 1), SCAN.GetDirection())
    compare(SCAN, size=[7, 8, 9], outputOrigin=(-3, -4, -5), defaultPixelValue=3)
    compare(SCAN, referenceImage=SCAN[::2, 1:], transform=rigid(), outputPixelType=sitk.sitkInt8)
    compare(SCAN, rigid(), useNearestNeighborExtrapolator=True)
    compare(SCAN[:, :, 3], (6, 5))


def test_pixel_types():
    for components in (1, 3):
        colours = image_of(noise((9, 11, components), "u1"), True)
        compare(colours, rigid(2), sitk.sitkBSpline, 9)
        compare(colours, rigid(2), outputPixelType=sitk.sitkVectorFloat32)
    compare(image_of(noise((9, 11), "f8")), rigid(2), sitk.sitkBSpline)


def test_complex_pixels_which_simpleitk_takes_only_part_by_part():
    waves = noise((9, 11), "c8")
    ours = sitk.GetArrayFromImage(texwarp.sitk.Resample(image_of(waves), rigid(2)))
    for part in (np.real, np.imag):
        theirs = sitk.GetArrayFromImage(sitk.Resample(image_of(part(waves)), rigid(2)))
        assert_agree(part(ours), theirs, waves)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"Transform": rigid(), "DefaultPixelValue": -3, "Interpolator": sitk.sitkBSpline},
        {"Transform": warp(), "OutputPixelType": sitk.sitkInt16},
        {"Size": (7, 6, 5), "OutputSpacing": (2, 2, 3), "UseNearestNeighborExtrapolator": True},
    ],
)
def test_the_filter(settings):
    results = []
    for resampler in texwarp.sitk.ResampleImageFilter(), sitk.ResampleImageFilter():
        resampler.SetReferenceImage(SCAN[1:, ::2])
        for name, value in settings.items():
            getattr(resampler, f"Set{name}")(value)
        results.append(resampler.Execute(SCAN))
    assert_same_image(*results, SCAN)


def test_bad_arguments_are_named():
    for arguments, message in [
        ((np.ones((3, 3)),), "not a SimpleITK image"),
        ((SCAN, rigid(2)), "transform has 2 dimensions"),
        ((SCAN, SCAN[:, :, 0]), "output has 2 dimensions"),
        ((SCAN, rigid(), 99), "interpolator is 99"),
    ]:
        with pytest.raises(texwarp.Error, match=message):
            texwarp.sitk.Resample(*arguments)
