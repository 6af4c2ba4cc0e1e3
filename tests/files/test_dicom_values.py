"""What the stored values of a DICOM image mean."""

import highdicom
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from dicom_files import at, convert, groups, image, item, noise, position, save, write
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from pydicom import uid
from pydicom.data import get_palette_files
from pydicom.pixels import apply_color_lut, apply_modality_lut, apply_windowing, convert_color_space

RAMP = np.arange(48, dtype="u2").reshape(6, 8)
# float32 rounds once, and the reference may too.
FLOAT32 = 2 * np.finfo("f4").eps


def shades(texwarp):
    """From 0 for black to 1 for white."""
    texwarp("resample -i in.dcm -o out.png")
    picture = np.asarray(Image.open("out.png"))
    return picture / np.iinfo(picture.dtype).max


def real_world(first, last, unit="ms", **tags):
    mapping = item(MeasurementUnitsCodeSequence=[item(CodeValue=unit)], **tags)
    mapping.add_new("RealWorldValueFirstValueMapped", "US", first)
    mapping.add_new("RealWorldValueLastValueMapped", "US", last)
    return mapping


def line(slope, intercept):
    return {"RealWorldValueSlope": slope, "RealWorldValueIntercept": intercept}


def test_plane_of_a_dose_is_in_gray(texwarp):
    stored = RAMP.astype("u4") * 80_000_000
    save("in.dcm", stored, uid.RTDoseStorage, DoseGridScaling="2e-8", **at(4))
    assert_allclose(convert(texwarp)[0], RAMP * 1.6, rtol=FLOAT32)


@pytest.mark.parametrize("dtype", ["u2", "i2"])
@pytest.mark.parametrize("high_bit", [11, 13, 15])
def test_bits_beside_the_stored_ones_are_dropped(texwarp, dtype, high_bit):
    values = noise((6, 8), dtype, *((-2048, 2048) if dtype == "i2" else (0, 4096)))
    shift = high_bit - 11
    words = (values.view("u2") & 0xFFF) << shift | (0xFFFF ^ 0xFFF << shift)
    save("in.dcm", words.view(dtype), BitsStored=12, HighBit=high_bit)
    assert_array_equal(convert(texwarp), values)


@pytest.mark.parametrize(
    ("stored", "tags", "dtype"),
    [
        (RAMP.astype("u1"), {}, "u1"),
        (RAMP, {"RescaleIntercept": -1024}, "i2"),
        (RAMP * 1000, {}, "u2"),
        (RAMP * 1000, {"RescaleSlope": 2}, "f4"),
        (RAMP.astype("u4") * 1_000_001, {}, "f8"),
        (RAMP.astype("f4") / 7, {}, "f4"),
        (RAMP.astype("f8") / 7, {}, "f8"),
    ],
)
def test_type_is_the_narrowest_that_is_exact(texwarp, stored, tags, dtype):
    save("in.dcm", stored, **tags)
    values = convert(texwarp)
    assert values.dtype == dtype
    assert_array_equal(
        values,
        apply_modality_lut(stored, item(**{"RescaleSlope": 1, "RescaleIntercept": 0} | tags)),
    )


def test_modality_table(texwarp):
    table = item(LUTDescriptor=[20, 10, 16])
    table["LUTDescriptor"].VR = "US"
    table.add_new("LUTData", "OW", (np.arange(20, dtype="u2") ** 2 * 100).tobytes())
    write("in.dcm", image(RAMP, ModalityLUTSequence=[table]), uid.ImplicitVRLittleEndian)
    assert_array_equal(convert(texwarp), np.clip(RAMP.astype(int) - 10, 0, 19) ** 2 * 100)


def test_real_world_line_of_each_frame_equals_highdicoms(texwarp):
    stored = np.stack([RAMP, RAMP])
    frames = [
        position(z) | {"RealWorldValueMappingSequence": real_world(0, 99, **line(0.25 + z, -z))}
        for z in (0, 1)
    ]
    rescale = item(RescaleSlope=3, RescaleIntercept=5)
    tags = groups(frames, PixelValueTransformationSequence=rescale)
    save("in.dcm", stored, uid.ParametricMapStorage, **tags)
    peer = highdicom.imread("in.dcm")
    assert_array_equal(convert(texwarp), [peer.get_frame(1), peer.get_frame(2)])


def test_real_world_values_in_pieces(texwarp):
    pieces = [
        real_world(1, 9, **line(0.5, 0)),
        real_world(0, 99, "s", **line(1000, 0)),
        real_world(10, 39, RealWorldValueLUTData=[-float(i * i) for i in range(30)]),
    ]
    save("in.dcm", RAMP, RealWorldValueMappingSequence=pieces)
    want = np.where(RAMP < 10, RAMP / 2, -((RAMP - 10.0) ** 2))
    want[(RAMP < 1) | (RAMP > 39)] = 7
    assert_array_equal(convert(texwarp, flags="-f 7"), want)


def test_hounsfield_units_stay_beside_another_mapping(texwarp):
    mappings = [real_world(0, 99, **line(0.5, 0))]
    save(
        "in.dcm",
        RAMP,
        Modality="CT",
        RescaleIntercept=-1000,
        RealWorldValueMappingSequence=mappings,
    )
    assert_array_equal(convert(texwarp), RAMP - 1000.0)


def test_padding_of_floats(texwarp):
    stored = RAMP.astype("f4") / 10
    limits = {"FloatPixelPaddingValue": 0.7, "FloatPixelPaddingRangeLimit": 0.3}
    save("in.dcm", stored, uid.ParametricMapStorage, **limits)
    want = np.where((RAMP >= 3) & (RAMP <= 7), np.nan, stored)
    assert_array_equal(convert(texwarp, flags="-f nan"), want)


@pytest.mark.parametrize(
    ("tags", "inverted"),
    [
        ({}, False),
        ({"PhotometricInterpretation": "MONOCHROME1"}, True),
        ({"PresentationLUTShape": "INVERSE"}, True),
        ({"PhotometricInterpretation": "MONOCHROME1", "PresentationLUTShape": "INVERSE"}, True),
    ],
)
def test_picture_spans_the_stored_bits(texwarp, tags, inverted):
    save("in.dcm", RAMP * 20, BitsStored=10, **tags)
    want = RAMP * 20 / 1023
    assert_allclose(shades(texwarp), 1 - want if inverted else want, atol=1 / 65535)


@pytest.mark.parametrize("function", ["LINEAR", "LINEAR_EXACT"])
def test_picture_has_the_files_window(texwarp, function):
    window = {"WindowCenter": [30, 0], "WindowWidth": [41, 9], "VOILUTFunction": function}
    save("in.dcm", RAMP, RescaleSlope=2, RescaleIntercept=-10, **window)
    dataset = pydicom.dcmread("in.dcm")
    want = apply_windowing(apply_modality_lut(RAMP, dataset), dataset)
    assert_allclose(shades(texwarp), (want - want.min()) / np.ptp(want), atol=1 / 65535)


def test_padding_of_inverted_greys_is_black(texwarp):
    dataset = image(RAMP, BitsStored=8, PhotometricInterpretation="MONOCHROME1")
    dataset.add_new("PixelPaddingValue", "US", 5)
    write("in.dcm", dataset)
    assert_allclose(shades(texwarp), np.where(RAMP == 5, 0, 1 - RAMP / 255), atol=1 / 65535)


@pytest.mark.parametrize("model", ["RGB", "YBR_FULL"])
@pytest.mark.parametrize("planar", [0, 1])
def test_colours(texwarp, model, planar):
    stored = noise((5, 7, 3), "u1", high=256)
    tags = {"PhotometricInterpretation": model, "PlanarConfiguration": planar}
    layout = np.moveaxis(stored, -1, 0) if planar else stored
    save("in.dcm", stored, SamplesPerPixel=3, PixelData=layout.tobytes(), **tags)
    assert_array_equal(convert(texwarp), convert_color_space(stored, model, "RGB"))


@pytest.mark.parametrize("name", ["hotiron.dcm", "spring.dcm", "winter.dcm"])
def test_palettes_plain_and_segmented(texwarp, name):
    indices = np.arange(256, dtype="u1").reshape(16, 16)
    dataset = image(indices, PhotometricInterpretation="PALETTE COLOR")
    dataset.update(pydicom.dcmread(get_palette_files(name)[0]).group_dataset(0x28))
    write("in.dcm", dataset)
    texwarp("resample -i in.dcm -o out.png")
    assert_array_equal(Image.open("out.png").convert("RGB"), apply_color_lut(indices, dataset))


def test_palette_of_16_bits_that_starts_late(texwarp):
    dataset = image(RAMP, PhotometricInterpretation="PALETTE COLOR")
    table = noise((3, 30), high=65536)
    for colour, entries in zip(["Red", "Green", "Blue"], table, strict=True):
        dataset.add_new(f"{colour}PaletteColorLookupTableDescriptor", "US", [30, 9, 16])
        dataset.add_new(f"{colour}PaletteColorLookupTableData", "OW", entries.tobytes())
    write("in.dcm", dataset)
    texwarp("resample -i in.dcm -o out.mha -n linear")
    colours = sitk.GetArrayFromImage(sitk.ReadImage("out.mha"))
    assert_array_equal(colours, table.T[np.clip(RAMP.astype(int) - 9, 0, 29)])


def test_ants_reads_as_itk_does(texwarp):
    tags = {"PhotometricInterpretation": "MONOCHROME1", "RescaleSlope": 2, "RescaleIntercept": -5}
    dataset = image(RAMP, uid.CTImageStorage, BitsStored=12, **at(3, SliceThickness=4), **tags)
    dataset.add_new("PixelPaddingValue", "US", 5)
    write("in.dcm", dataset)
    texwarp("ants -d 3 -i in.dcm -r in.dcm -n NearestNeighbor -o out.mha")
    ours, peer = sitk.ReadImage("out.mha"), sitk.ReadImage("in.dcm")
    assert (ours.GetSpacing(), ours.GetOrigin()) == (peer.GetSpacing(), peer.GetOrigin())
    assert_array_equal(sitk.GetArrayFromImage(ours), sitk.GetArrayFromImage(peer))


@pytest.mark.parametrize(("unit", "fill"), [("HU", -1024), ("US", -1024), ("MGML", 0)])
def test_a_ct_is_filled_with_air_only_in_hounsfield_units(texwarp, unit, fill):
    save("in.dcm", np.full((16, 16), 5, "i2"), Modality="CT", RescaleType=unit)
    assert convert(texwarp, flags="--rotate 45").min() == fill
