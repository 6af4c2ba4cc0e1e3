"""Stacks from microscopes: what ImageJ, OME and tifffile say about their pages and their size."""

import json
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile

COPY = "resample -i in.tif -n nearest -o "
SIZES = {"T": 2, "Z": 5, "C": 3, "Y": 6, "X": 8}
VALUES = np.random.default_rng(3).integers(60000, size=list(SIZES.values()), dtype="u2")
VOLUME = VALUES[0, :, 0]
FLAVOURS = {"imagej": {"imagej": True}, "ome": {"ome": True}, "shaped": {}}


def arranged(axes):
    """The part of VALUES that has these axes, in this order."""
    part = VALUES[tuple(slice(None) if axis in axes else 0 for axis in SIZES)]
    return np.einsum("".join(axis for axis in SIZES if axis in axes) + "->" + axes, part)


def save(flavour, axes, resolution=None, **metadata):
    options = FLAVOURS[flavour] | {"photometric": "minisblack", "resolution": resolution}
    tifffile.imwrite("in.tif", arranged(axes), metadata={"axes": axes} | metadata, **options)


def save_described(description, pages=VOLUME):
    tifffile.imwrite(
        "in.tif", pages, description=description, metadata=None, photometric="minisblack"
    )


def facts(texwarp, name="in.tif"):
    return json.loads(texwarp(f"info {name} --json").stdout)


def ome_pixels(name):
    return tifffile.xml2dict(tifffile.tiffcomment(name))["OME"]["Image"]["Pixels"]


def ome(attributes, inside=""):
    pixels = f'<Pixels SizeX="8" SizeY="6" {attributes}>{inside}</Pixels>'
    return f'<OME UUID="own"><Image>{pixels}</Image></OME>'


@pytest.mark.parametrize(
    ("flavour", "axes"),
    [("imagej", axes) for axes in ("ZYX", "CYX", "TYX", "ZCYX", "TZCYX")]
    + [
        (flavour, axes)
        for flavour in ("ome", "shaped")
        for axes in ("CYX", "TYX", "CZYX", "TCZYX", "ZTCYX", "CZTYX")
    ],
)
def test_only_space_is_resampled(texwarp, flavour, axes):
    save(flavour, axes)
    texwarp(f"resample -i in.tif -o out.tif -n nearest --size 16,18{',10' * ('Z' in axes)}")
    want = arranged(axes)
    for axis, factor in zip("XYZ", (2, 3, 2), strict=True):
        want = want.repeat(factor, axes.index(axis)) if axis in axes else want
    with tifffile.TiffFile("out.tif") as tiff:
        assert (tiff.series[0].kind, tiff.series[0].axes) == (flavour, axes)
        np.testing.assert_array_equal(tiff.asarray(), want)


def test_hyperstack_goes_to_nifti_and_back(texwarp):
    save("imagej", "TZYX", (2, 4), spacing=3, unit="mm", finterval=250, tunit="ms")
    texwarp(COPY + "out.nii")
    out = nib.load("out.nii")
    np.testing.assert_array_equal(out.dataobj, arranged("XYZT"))
    assert out.header.get_zooms() == (0.5, 0.25, 3, 0.25)
    texwarp("resample -i out.nii -n nearest -o back.tif")
    with tifffile.TiffFile("back.tif") as tiff:
        np.testing.assert_array_equal(tiff.asarray(), arranged("TZYX"))
        keys = tiff.imagej_metadata
        assert (tiff.pages[0].resolution, keys["spacing"], keys["unit"]) == ((20, 40), 0.3, "cm")
        assert keys["finterval"] == 0.25
        assert keys["images"] == 10
        # ImageJ reads on from the first page, wherever the others' directories point.
        start = tiff.pages[0].dataoffsets[0]
    assert Path("back.tif").read_bytes()[start:].startswith(arranged("TZYX").tobytes())
    assert sitk.ReadImage("back.tif").GetSpacing()[:2] == (0.5, 0.25)


@pytest.mark.parametrize(
    ("unit", "millimetres"),
    [
        (b"micron", 1e-3),
        (b"\\u00B5m", 1e-3),
        (b"\xb5m", 1e-3),
        ("\u03bcm".encode(), 1e-3),
        (b"nm", 1e-6),
        (b"cm", 10),
    ],
)
def test_units_of_imagej(texwarp, unit, millimetres):
    description = (
        b"ImageJ=1.54f\nimages=5\nslices=5\nunit=%s\nspacing=-3\nxorigin=4\nzorigin=1\n" % unit
    )
    tifffile.imwrite(
        "in.tif",
        VOLUME,
        description=description,
        metadata=None,
        resolution=(2, 4),
        resolutionunit=1,
    )
    found = facts(texwarp)
    assert found["spacing"] == pytest.approx(np.multiply([0.5, 0.25, 3], millimetres))
    assert found["origin"] == pytest.approx(np.multiply([-2, 0, -3], millimetres))


@pytest.mark.parametrize("order", "<>")
def test_imagej_keeps_calibration_and_names(texwarp, order):
    tables = [np.full((3, 256), channel, "u1") for channel in range(3)]
    kept = {
        "unit": "um",
        "finterval": 2.5,
        "tunit": "min",
        "mode": "composite",
        "Info": "\u00e9tude",
    }
    metadata = kept | {
        "Ranges": (0.0, 1.0, 2.0, 3.0, 4.0, 5.0),
        "LUTs": tables,
        "Labels": ["DAPI", "GFP", "RFP"] * 10,
    }
    metadata |= {"axes": "TZCYX", "spacing": 3, "ROI": b"Iout" + bytes(60)}
    tifffile.imwrite(
        "in.tif", VALUES, imagej=True, byteorder=order, resolution=(2, 4), metadata=metadata
    )
    texwarp("resample -i in.tif -o out.tif --size 16,12,10")
    with tifffile.TiffFile("out.tif") as tiff:
        keys = tiff.imagej_metadata
        assert (tiff.pages[0].resolution, keys["spacing"]) == ((4, 8), 1.5)
    assert kept.items() <= keys.items() and "ROI" not in keys
    assert (keys["Labels"], keys["Ranges"]) == (["DAPI", "GFP", "RFP"] * 20, metadata["Ranges"])
    np.testing.assert_array_equal(keys["LUTs"], tables)
    assert facts(texwarp, "out.tif")["origin"] == pytest.approx([-0.125e-3, -0.0625e-3, -0.75e-3])


@pytest.mark.parametrize(("row", "slices"), [("-1 3", [3, 2, 1, 0]), ("1 1", [1, 2, 3, None])])
def test_what_describes_a_slice_moves_with_it(texwarp, row, slices):
    stack = np.uint8([10, 11, 12, 13])[:, None, None] * np.ones((4, 5, 6), "u1")
    Path("move.txt").write_text(f"1 0 0 0\n0 1 0 0\n0 0 {row}\n0 0 0 1\n")
    job = "resample -i in.tif -o out.tif -t lps:move.txt -n nearest"
    tifffile.imwrite("in.tif", stack, imagej=True, metadata={"axes": "ZYX", "Labels": list("abcd")})
    texwarp(job)
    with tifffile.TiffFile("out.tif") as tiff:
        assert tiff.asarray()[:, 0, 0].tolist() == [0 if z is None else 10 + z for z in slices]
        assert tiff.imagej_metadata["Labels"] == ["" if z is None else "abcd"[z] for z in slices]
    metadata = {"axes": "ZYX", "Plane": {"DeltaT": [0, 1, 2, 3]}}
    tifffile.imwrite("in.tif", stack, ome=True, photometric="minisblack", metadata=metadata)
    texwarp(job)
    times = [plane["DeltaT"] for plane in ome_pixels("out.tif")["Plane"] if "DeltaT" in plane]
    assert times == [z for z in slices if z is not None]


def test_lookup_table_of_imagej_leaves_intensities(texwarp):
    fire = np.uint16(257 * np.stack([np.arange(256), np.arange(256) // 2, np.zeros(256)]))
    tifffile.imwrite("in.tif", np.uint8([[10, 30], [10, 30]]), imagej=True, colormap=fire)
    texwarp("resample -i in.tif -o out.tif --size 3 -n linear")
    with tifffile.TiffFile("out.tif") as tiff:
        assert tiff.asarray()[1].tolist() == [10, 20, 30]
        np.testing.assert_array_equal(tiff.pages[0].colormap, fire)


def test_signed_values_of_imagej(texwarp):
    save("imagej", "ZYX", cf=0, c0=-32768, c1=1)
    texwarp(COPY + "out.tif")
    texwarp("resample -i out.tif -n nearest -o out.nii")
    np.testing.assert_array_equal(nib.load("out.nii").get_fdata().T, VOLUME - 32768.0)


@pytest.mark.parametrize("flavour", ["imagej", "shaped"])
def test_stack_that_is_stored_as_one_page(texwarp, flavour):
    options = FLAVOURS[flavour] | {"photometric": "minisblack", "metadata": {"axes": "TZCYX"}}
    tifffile.imwrite("in.tif", VALUES, truncate=True, byteorder=">", **options)
    texwarp(COPY + "out.tif")
    np.testing.assert_array_equal(tifffile.imread("out.tif"), VALUES)
    Path("in.tif").write_bytes(Path("in.tif").read_bytes()[:-500])
    texwarp.fails(COPY + "out.tif", "describes 30 images", "cut off")


def test_ome_keeps_calibration_and_names(texwarp):
    sizes = {
        "PhysicalSizeX": 500,
        "PhysicalSizeXUnit": "nm",
        "PhysicalSizeY": 0.25,
        "PhysicalSizeZ": 3,
    }
    planes = {"ExposureTime": [1, 2, 3] * 10, "PositionX": [7] * 30, "PositionXUnit": ["mm"] * 30}
    channels = {"Name": ["DAPI", "GFP", "a<b"]}
    save(
        "ome",
        "TZCYX",
        Channel=channels,
        Plane=planes,
        TimeIncrement=40,
        TimeIncrementUnit="ms",
        **sizes,
    )
    found = facts(texwarp)
    assert (found["spacing"], found["origin"]) == (pytest.approx([5e-4, 2.5e-4, 3e-3]), [7, 0, 0])
    texwarp("resample -i in.tif -o out.tif --size 16,12,10")
    pixels = ome_pixels("out.tif")
    assert [(pixels[f"PhysicalSize{a}"], pixels[f"PhysicalSize{a}Unit"]) for a in "XYZ"] == [
        (250, "nm"),
        (125, "nm"),
        (1500, "nm"),
    ]
    assert (pixels["TimeIncrement"], pixels["TimeIncrementUnit"]) == (40, "ms")
    assert [channel["Name"] for channel in pixels["Channel"]] == channels["Name"]
    assert [plane["ExposureTime"] for plane in pixels["Plane"]] == [1, 2, 3] * 20
    assert facts(texwarp, "out.tif")["origin"] == pytest.approx(
        [7 - 0.125e-3, -0.0625e-3, -0.75e-3], abs=1e-6
    )


def test_name_asks_for_ome(texwarp):
    save("imagej", "ZCYX", (2, 4), spacing=3, unit="um")
    texwarp(COPY + "out.ome.tif")
    assert [ome_pixels("out.ome.tif")[f"PhysicalSize{axis}"] for axis in "XYZ"] == [0.5, 0.25, 3]
    np.testing.assert_array_equal(tifffile.imread("out.ome.tif"), arranged("ZCYX"))


def test_tiff_data_of_ome_orders_the_pages(texwarp):
    order = [3, 0, 4, 1, 2]
    runs = "".join(f'<TiffData IFD="{page}" FirstZ="{z}"/>' for z, page in enumerate(order))
    save_described(ome('SizeZ="5"', runs))
    texwarp(COPY + "out.nii")
    np.testing.assert_array_equal(nib.load("out.nii").get_fdata().T, VOLUME[order])


def test_one_file_of_an_ome_image_is_read_with_a_warning(texwarp):
    run = '<TiffData FirstC="{}" PlaneCount="5"><UUID>{}</UUID></TiffData>'
    save_described(
        ome(
            'SizeZ="5" SizeC="2" DimensionOrder="XYZCT"',
            run.format(0, "other") + run.format(1, "own"),
        )
    )
    assert "5 of the 10 planes" in texwarp(COPY + "out.nii").stderr
    np.testing.assert_array_equal(nib.load("out.nii").get_fdata().T, VOLUME)


@pytest.mark.parametrize("planes", [3, 4])
@pytest.mark.parametrize("axes", ["ZYX", "TYX", "TZYX", "CZYX", "ZCYX"])
def test_planes_that_tifffile_stored_as_colours_follow_their_axis(texwarp, axes, planes):
    """By default it stores a third last axis of 3 or 4 so, with the fourth plane as alpha."""
    stack = np.random.default_rng(0).integers(4000, size=(2, planes, 6, 8), dtype="u2")
    stack = stack[0] if len(axes) == 3 else stack
    colours = {"photometric": "rgb", "planarconfig": "separate"}
    tifffile.imwrite("in.tif", stack, metadata={"axes": axes}, **colours)
    tifffile.imwrite("grey.tif", stack, metadata={"axes": axes}, photometric="minisblack")
    size = "16,12,7" if "Z" in axes else "16,12"
    texwarp(f"resample -i in.tif grey.tif -o out/ --size {size}")
    with tifffile.TiffFile("out/in.tif") as tiff:
        assert tiff.series[0].axes == axes
        np.testing.assert_array_equal(tiff.asarray(), tifffile.imread("out/grey.tif"))


def test_the_fourth_of_four_unnamed_planes_is_no_alpha(texwarp):
    stack = np.random.default_rng(0).integers(4000, size=(4, 6, 8), dtype="u2")
    stack[3] = 0
    tifffile.imwrite("in.tif", stack, photometric="rgb", planarconfig="separate")
    tifffile.imwrite("first.tif", stack[0])
    texwarp("resample -i in.tif first.tif -o out/ --size 16,12")
    np.testing.assert_allclose(
        tifffile.imread("out/in.tif")[0], tifffile.imread("out/first.tif").astype(int), atol=1
    )


@pytest.mark.parametrize(
    ("options", "millimetres"),
    [
        ({"metadata": {"unit": "um", "spacing": 1}}, 1e-3),
        ({"resolutionunit": "micrometer"}, 1e-3),
        ({"resolutionunit": "millimeter"}, 1),
        ({"resolutionunit": "micrometer", "imagej": True, "metadata": {"axes": "ZYX"}}, 1e-3),
    ],
)
def test_resolution_in_another_unit_is_not_read_as_inches(texwarp, options, millimetres):
    tifffile.imwrite("in.tif", VOLUME, resolution=(2, 4), **options)
    spacing = np.multiply([0.5, 0.25, 1], millimetres)
    assert facts(texwarp)["spacing"] == pytest.approx(spacing)
    texwarp("resample -i in.tif -o out.tif --size 16,12,10")
    assert facts(texwarp, "out.tif")["spacing"] == pytest.approx(spacing / 2)
    with tifffile.TiffFile("out.tif") as tiff:
        assert tiff.pages[0].resolution == (4, 8)


def test_shaped_keeps_resolution_and_other_keys(texwarp):
    metadata = {"axes": "ZYX", "stain": "H&E"}
    tifffile.imwrite(
        "in.tif", VOLUME, resolution=(2e4, 4e4), resolutionunit="centimeter", metadata=metadata
    )
    texwarp("resample -i in.tif -o out.tif --size 16,12,10")
    with tifffile.TiffFile("out.tif") as tiff:
        assert tiff.shaped_metadata[0] == metadata | {"shape": [10, 12, 16]}
        assert (tiff.pages[0].resolution, tiff.pages[0].resolutionunit) == ((4e4, 8e4), 3)


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ('{"shape": [3, 2, 6, 8]}', "which is Z, C or T"),
        ('{"shape": [9, 6, 8]}', "describes 9 images but has 6"),
        ("ImageJ=1\nchannels=2\nslices=2", "describes 4 images but has 6"),
        ("ImageJ=1\nslices=1e30", "axis of length"),
        ("ImageJ=1\nslices=6\nspacing=0,5", "spacing=0,5"),
        (ome('SizeZ="7"', '<TiffData PlaneCount="7"/>'), "does not fit its 6 page"),
        (ome('SizeZ="4" SizeC="2"'), "describes 8 images"),
        (ome('SizeZ="6" DimensionOrder="XYZZZ"'), "DimensionOrder"),
        (ome('SizeZ="6"')[:-9], "OME description is damaged"),
        ("<OME><Image/><Image/></OME>", "2 images"),
        ("<OME><BinaryOnly/></OME>", "another file"),
    ],
)
def test_description_that_leaves_the_pages_in_doubt_is_an_error(texwarp, description, cause):
    save_described(description, arranged("TCYX").reshape(6, 6, 8))
    texwarp.fails(COPY + "out.nii", cause)


@pytest.mark.parametrize(
    ("description", "pages"),
    [
        ('{"shape": [1, 5, 6, 8]}', 5),
        ('{"shape": [6, 8]}', 5),
        ('{"shape": [160, 160]}', 1),
        ("ImageJ=1\nimages=5\nslices=5", 1),
        (ome('SizeZ="5" SizeT="40"'), 1),
    ],
)
def test_description_of_another_shape_does_no_harm(texwarp, description, pages):
    save_described(description, VOLUME[:pages])
    texwarp(COPY + "out.tif")
    np.testing.assert_array_equal(tifffile.imread("out.tif").squeeze(), VOLUME[:pages].squeeze())


def test_thousands_of_pages(texwarp):
    stack = np.arange(3000 * 4, dtype="u2").reshape(3000, 2, 2)
    tifffile.imwrite("in.tif", stack, imagej=True, metadata={"axes": "ZYX"})
    texwarp(COPY + "out.tif")
    np.testing.assert_array_equal(tifffile.imread("out.tif"), stack)
