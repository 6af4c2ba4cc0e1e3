"""Where the samples of a DICOM image lie: spacings, frames without positions, and tiles."""

import itertools

import numpy as np
import pytest
import SimpleITK as sitk
from dicom_files import AXIAL, at, convert, groups, heights, item, noise, save, to_nifti
from numpy.testing import assert_allclose, assert_array_equal
from pydicom import uid

FRAMES = noise((4, 5, 6))


def region(units, x, y):
    return item(
        PhysicalUnitsXDirection=units, PhysicalUnitsYDirection=3, PhysicalDeltaX=x, PhysicalDeltaY=y
    )


@pytest.mark.parametrize(
    ("tags", "spacing"),
    [
        ({"PixelSpacing": [0.5, 0.25], "ImagerPixelSpacing": [3, 3]}, (0.25, 0.5)),
        ({"PixelSpacing": [0, 0], "ImagerPixelSpacing": [0.5, 0.25]}, (0.25, 0.5)),
        ({"ImagerPixelSpacing": [1, 3], "EstimatedRadiographicMagnificationFactor": 2}, (1.5, 0.5)),
        ({"NominalScannedPixelSpacing": [0.5, 0.25]}, (0.25, 0.5)),
        ({"ObjectPixelSpacingInCenterOfBeam": [1, 2], "ImagerPixelSpacing": [3, 3]}, (2, 1)),
        ({"ImagePlanePixelSpacing": [0.5, 0.25]}, (0.25, 0.5)),
        ({"PixelAspectRatio": [3, 2]}, (1, 1.5)),
        ({"SequenceOfUltrasoundRegions": [region(4, 9, 9), region(3, 0.025, 0.05)]}, (0.25, 0.5)),
        ({"SequenceOfUltrasoundRegions": [region(3, 9, 9), region(3, 0.025, 0.05)]}, (1, 1)),
        (at(0, SliceThickness=3), (1, 1, 3)),
        (at(0, SliceThickness=3, SpacingBetweenSlices=4), (1, 1, 4)),
    ],
)
def test_each_spacing_tag(texwarp, tags, spacing):
    save("in.dcm", FRAMES[0], **tags)
    convert(texwarp)
    assert sitk.ReadImage("out.mha").GetSpacing() == pytest.approx(spacing)


@pytest.mark.parametrize(
    ("offsets", "cosines", "planes"),
    [
        ([0, 2, 4, 6], AXIAL, [7, 9, 11, 13]),
        ([7, 9, 11, 13], AXIAL, [7, 9, 11, 13]),
        ([0, -2, -4, -6], AXIAL, [7, 5, 3, 1]),
        ([0, 2, 4, 6], [-1, 0, 0, 0, 1, 0], [7, 5, 3, 1]),
    ],
)
def test_planes_of_a_dose(texwarp, offsets, cosines, planes):
    tags = at(7, ImageOrientationPatient=cosines, GridFrameOffsetVector=offsets)
    save("in.dcm", FRAMES.astype("u4"), uid.RTDoseStorage, DoseGridScaling=0.125, **tags)
    dose = to_nifti(texwarp, flags="-n nearest")
    order = [planes.index(z) for z in heights(dose)]
    assert_array_equal(dose.get_fdata().T, FRAMES[order] / 8)


def test_uneven_planes_of_a_dose(texwarp):
    offsets = [0, 2, 4, 10]
    stored = np.ones((4, 5, 6), "u2") * np.uint16(offsets)[:, None, None]
    save(
        "in.dcm",
        stored,
        uid.RTDoseStorage,
        DoseGridScaling=0.5,
        **at(7, GridFrameOffsetVector=offsets),
    )
    dose = to_nifti(texwarp, flags="-n linear")
    assert_allclose(dose.get_fdata()[2, 2], (heights(dose) - 7) / 2, atol=1e-6)
    assert dose.shape[2] == 6


def test_thin_slices_among_thick_ones_are_low_passed(texwarp):
    """Stripes that only the thin slices hold would alias; a slow wave in the thick ones stays."""
    places = np.concatenate([np.arange(0, 60, 0.5), np.arange(60, 180, 3)])
    values = 1000 + 500 * np.cos(2 * np.pi * places / np.where(places < 60, 2.7, 60))
    for n, (z, value) in enumerate(zip(places, values, strict=True)):
        save(f"scan/{n}.dcm", np.full((4, 4), round(value), "u2"), **at(z))
    smooth, plain = (
        to_nifti(texwarp, "scan", f"--spacing 1,1,3 {flag}").get_fdata()[2, 2] - 1000
        for flag in ("-u float32", "--no-antialias")
    )
    assert abs(plain[3:17]).max() > 450 and abs(smooth[3:17]).max() < 25
    assert_allclose(smooth[25:55], plain[25:55], atol=20)


@pytest.mark.parametrize(
    ("tags", "cause"),
    [
        ({"GridFrameOffsetVector": [3, 5, 7, 9]}, "neither 0 nor"),
        ({"GridFrameOffsetVector": [0, 2, 4]}, "not 4 number"),
        ({}, "neither positions"),
    ],
)
def test_frames_that_cannot_be_placed(texwarp, tags, cause):
    save("in.dcm", FRAMES, uid.RTDoseStorage, **at(7), **tags)
    texwarp.fails("info in.dcm", cause)


@pytest.mark.parametrize("step", [2.5, -2.5])
def test_gated_spect(texwarp, step):
    slots, slices = [1, 1, 1, 2, 2, 2], [2, 1, 3, 1, 2, 3]
    stored = np.uint16([np.full((4, 4), 10 * t + z) for t, z in zip(slots, slices, strict=True)])
    save(
        "in.dcm",
        stored,
        uid.NuclearMedicineImageStorage,
        DetectorInformationSequence=[
            item(ImagePositionPatient=[0, 0, 30], ImageOrientationPatient=AXIAL)
        ],
        GatedInformationSequence=[item(DataInformationSequence=[item(FrameTime=125)])],
        PixelSpacing=[4, 4],
        SpacingBetweenSlices=step,
        SliceVector=slices,
        TimeSlotVector=slots,
    )
    scan = to_nifti(texwarp)
    numbers = (heights(scan) - 30) / step + 1
    assert sorted(numbers) == [1, 2, 3]
    assert_array_equal(scan.get_fdata()[1, 1], numbers[:, None] + [10, 20])
    assert scan.header.get_zooms() == (4, 4, 2.5, 0.125)


def test_volume_that_itk_wrote_as_one_file(texwarp):
    volume = sitk.GetImageFromArray(FRAMES)
    volume.SetSpacing((0.5, 0.25, 3))
    volume.SetOrigin((1, 2, 3))
    sitk.WriteImage(volume, "in.dcm")
    assert_array_equal(convert(texwarp), FRAMES)
    result = sitk.ReadImage("out.mha")
    assert (result.GetSpacing(), result.GetOrigin()) == ((0.5, 0.25, 3), (1, 2, 3))


def test_slices_with_only_a_location(texwarp):
    for number, z in enumerate([4, 0, 6, 2]):
        save(f"scan/{number}", FRAMES[z // 2], PixelSpacing=[1, 1], SliceLocation=z)
    assert_array_equal(convert(texwarp, "scan"), FRAMES)
    assert sitk.ReadImage("out.mha").GetSpacing() == (1, 1, 2)


SLIDE = noise((10, 13, 3), "u1", high=255)
CORNERS = list(itertools.product(range(0, 10, 4), range(0, 13, 5)))


def save_slide(name, tiles, frames=(), **tags):
    measures = item(PixelSpacing=[0.002, 0.001], SpacingBetweenSlices=0.004)
    tags |= groups(frames, PixelMeasuresSequence=measures)
    del tags["SharedFunctionalGroupsSequence"][0].PlaneOrientationSequence
    origin = item(XOffsetInSlideCoordinateSystem=20, YOffsetInSlideCoordinateSystem=40)
    save(
        name,
        np.stack(tiles),
        uid.VLWholeSlideMicroscopyImageStorage,
        SamplesPerPixel=3,
        PhotometricInterpretation="RGB",
        TotalPixelMatrixRows=10,
        TotalPixelMatrixColumns=13,
        TotalPixelMatrixOriginSequence=[origin],
        **{"ImageOrientationSlide": [0, -1, 0, -1, 0, 0]} | tags,
    )


def tiles_of(picture, corners=CORNERS):
    padded = np.pad(picture, [(4, 4), (5, 5), (0, 0)])
    return [padded[y + 4 : y + 8, x + 5 : x + 10] for y, x in corners]


def test_full_tiling_is_one_plane_on_the_slide(texwarp):
    save_slide("in.dcm", tiles_of(SLIDE), DimensionOrganizationType="TILED_FULL")
    assert_array_equal(convert(texwarp), SLIDE)
    corner = sitk.ReadImage("out.mha").TransformIndexToPhysicalPoint((12, 9))
    assert corner == pytest.approx((20 - 9 * 0.002, 40 - 12 * 0.001), abs=1e-9)


def test_focal_planes_in_a_concatenation(texwarp):
    tiles = tiles_of(SLIDE) + tiles_of(SLIDE // 2)
    tags = {"DimensionOrganizationType": "TILED_FULL", "TotalPixelMatrixFocalPlanes": 2}
    tags |= {"ImageOrientationSlide": AXIAL}
    save_slide("slide/a", tiles[7:], ConcatenationFrameOffsetNumber=7, **tags)
    texwarp.fails("info slide", "incomplete", "11 of its 18 tiles")
    save_slide("slide/b", tiles[:7], ConcatenationFrameOffsetNumber=0, **tags)
    assert_array_equal(convert(texwarp, "slide"), [SLIDE, SLIDE // 2])
    assert sitk.ReadImage("out.mha").GetSpacing()[2] == pytest.approx(0.004)


def test_sparse_tiles_lie_where_they_say_on_white(texwarp):
    corners = [(7, 9), (-1, -2), (3, 3)]
    frames = [
        {
            "PlanePositionSlideSequence": item(
                RowPositionInTotalImagePixelMatrix=y + 1,
                ColumnPositionInTotalImagePixelMatrix=x + 1,
                ZOffsetInSlideCoordinateSystem=x,
            )
        }
        for y, x in corners
    ]
    save_slide("in.dcm", tiles_of(SLIDE, corners), frames, DimensionOrganizationType="TILED_SPARSE")
    want = np.full_like(SLIDE, 255)
    for y, x in corners:
        part = np.s_[max(y, 0) : y + 4, max(x, 0) : x + 5]
        want[part] = SLIDE[part]
    assert_array_equal(convert(texwarp), want)
