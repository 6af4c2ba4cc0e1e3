"""GeoTIFF, with GDAL as the judge."""

import json
import shutil
import subprocess
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
import tifffile

needs_gdal = pytest.mark.skipif(
    not shutil.which("gdalinfo"), reason="GDAL's programs are not installed"
)
Y, X = np.mgrid[:12, :20]
HEIGHTS = np.int16(500 + 7 * X - 3 * Y)
UTM = "-a_srs EPSG:32633 -a_ullr 400000 5600360 400600 5600000"


def save_map(name, flags, values=HEIGHTS, **options):
    tifffile.imwrite("bare.tif", values, metadata=None, **options)
    subprocess.run(["gdal_translate", "-q", *flags.split(), "bare.tif", name], check=True)


def gdal_facts(name):
    done = subprocess.run(["gdalinfo", "-json", name], check=True, capture_output=True)
    assert not done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("dtype", "mark"), [("i2", "-32768"), ("f4", "-9999.9"), ("f4", "-3.40282e+38"), ("u2", "0")]
)
def test_no_data_is_not_blended(texwarp, dtype, mark):
    values = HEIGHTS.astype(dtype)
    values[3:9, 5:15] = stored = np.finfo("f4").min if "e" in mark else np.array(float(mark), dtype)
    tifffile.imwrite("in.tif", values, extratags=[(42113, "s", 0, mark, True)])
    texwarp("resample -i in.tif -o out.tif --size 60,36 -n linear")
    with tifffile.TiffFile("out.tif") as tiff:
        out = tiff.asarray()
        assert np.array(float(tiff.pages[0].tags[42113].value), dtype) == stored
    np.testing.assert_array_equal(out == stored, (values == stored).repeat(3, 0).repeat(3, 1))
    heights = np.round(out[out != stored], 2)
    assert HEIGHTS.min() <= heights.min() and heights.max() <= HEIGHTS.max()


@needs_gdal
@pytest.mark.parametrize(
    "flags",
    [UTM, UTM + " -mo AREA_OR_POINT=Point", "-a_srs EPSG:4326 -a_ullr 10 50 12 51.2"],
    ids=["area", "point", "south-up"],
)
def test_resized_map_covers_the_same_ground(texwarp, flags):
    save_map("in.tif", flags + " -mo SENSOR=lidar -stats")
    texwarp("resample -i in.tif -o out.tif --size 50,36")
    old, new = gdal_facts("in.tif"), gdal_facts("out.tif")
    assert new["geoTransform"] == pytest.approx(
        np.divide(old["geoTransform"], [1, 2.5, 1, 1, 1, 3]), rel=1e-12
    )
    assert new["coordinateSystem"] == old["coordinateSystem"]
    for key in ("SENSOR", "AREA_OR_POINT"):
        assert new["metadata"][""][key] == old["metadata"][""][key]
    assert "STATISTICS" in json.dumps(old) and "STATISTICS" not in json.dumps(new)


@needs_gdal
def test_map_goes_onto_another_by_its_coordinates(texwarp):
    save_map("in.tif", UTM)
    save_map("part.tif", "-a_srs EPSG:32633 -a_ullr 400090 5600300 400240 5600180", HEIGHTS[:4, :5])
    assert json.loads(texwarp("info in.tif --json").stdout)["spacing"] == [30000, 30000]
    texwarp("resample -i in.tif -r part.tif -o out.tif -n linear")
    np.testing.assert_array_equal(tifffile.imread("out.tif"), HEIGHTS[2:6, 3:8])
    assert gdal_facts("out.tif")["geoTransform"] == gdal_facts("part.tif")["geoTransform"]


@needs_gdal
def test_turned_map_keeps_its_matrix(texwarp):
    matrix = [8, 6, 0, 1000, 6, -8, 0, 2000, 0, 0, 0, 0, 0, 0, 0, 1]
    save_map("in.tif", "-a_srs EPSG:32633", extratags=[(34264, "d", 16, matrix, True)])
    texwarp("resample -i in.tif -o out.tif --size 40,24")
    assert gdal_facts("out.tif")["geoTransform"] == pytest.approx([1000, 4, 3, 2000, 3, -4])


@needs_gdal
def test_control_points_and_camera_model_follow_the_grid(texwarp):
    model = [0, 0, 5.5, 9.5, 50, 10, 0, 6, 10, 1, 1, 1] + [1] * 80
    save_map(
        "in.tif",
        "-gcp 0 0 10 50 -gcp 20 0 11 50 -gcp 5 9 10.2 49",
        extratags=[(50844, "d", 92, model, True)],
    )
    texwarp("resample -i in.tif -o out.tif --size 40,36")
    facts = gdal_facts("out.tif")
    points = [
        [point[key] for key in ("pixel", "line", "x", "y")] for point in facts["gcps"]["gcpList"]
    ]
    np.testing.assert_allclose(
        points, [[0, 0, 10, 50], [40, 0, 11, 50], [10, 27, 10.2, 49]], atol=1e-9
    )
    camera = facts["metadata"]["RPC"]
    assert [float(camera[key]) for key in ("LINE_OFF", "SAMP_OFF", "LINE_SCALE", "SAMP_SCALE")] == [
        17.5,
        19.5,
        18,
        20,
    ]


@needs_gdal
@pytest.mark.parametrize("kernel", ["nearest", "linear"])
def test_scale_and_offset_count_once(texwarp, kernel):
    save_map("in.tif", UTM + " -a_scale 0.25 -a_offset -40")
    texwarp(f"resample -i in.tif -o out.tif -n {kernel}")
    texwarp(f"resample -i in.tif -o out.nii -n {kernel}")
    band = gdal_facts("out.tif")["bands"][0]
    real = tifffile.imread("out.tif") * band.get("scale", 1) + band.get("offset", 0)
    np.testing.assert_allclose(real, HEIGHTS / 4 - 40)
    np.testing.assert_allclose(nib.load("out.nii").get_fdata().squeeze().T, HEIGHTS / 4 - 40)


@needs_gdal
def test_tiles_that_are_left_out_have_no_data(texwarp):
    values = HEIGHTS.copy()
    values[:, 16:] = -1
    save_map(
        "in.tif",
        UTM + " -a_nodata -1 -co SPARSE_OK=YES -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16",
        values,
    )
    with tifffile.TiffFile("in.tif") as tiff:
        assert tiff.pages[0].databytecounts[1] == 0
    texwarp("resample -i in.tif -o out.tif -n nearest")
    np.testing.assert_array_equal(tifffile.imread("out.tif"), values)


def test_bands_with_scales_of_their_own_become_real_values(texwarp):
    item = '<Item name="{0}" sample="{1}" role="{0}">{2}</Item>'.format
    items = item("scale", 0, 0.5) + item("offset", 1, 100) + item("description", 1, "infrared")
    fields = [(42112, "s", 0, f"<GDALMetadata>{items}</GDALMetadata>", True)]
    fields.append((42113, "s", 0, "500", True))
    tifffile.imwrite("in.tif", np.dstack([HEIGHTS] * 2), planarconfig="contig", extratags=fields)
    texwarp("resample -i in.tif -o out.tif -n nearest")
    real = np.where(HEIGHTS == 500, np.nan, HEIGHTS)
    with tifffile.TiffFile("out.tif") as tiff:
        np.testing.assert_array_equal(tiff.asarray(), np.dstack([real / 2, real + 100]))
        kept = tiff.pages[0].tags[42112].value
    assert kept == f"<GDALMetadata>{item('description', 1, 'infrared')}</GDALMetadata>"


@needs_gdal
def test_mask_becomes_alpha(texwarp):
    pixels = np.uint8(np.dstack([X, Y, X + Y, 255 * (X > Y)]))
    flags = " -b 1 -b 2 -b 3 -mask 4 --config GDAL_TIFF_INTERNAL_MASK YES"
    save_map("in.tif", UTM + flags, pixels)
    texwarp("resample -i in.tif -o out.tif -n nearest")
    np.testing.assert_array_equal(tifffile.imread("out.tif"), pixels)
    assert gdal_facts("out.tif")["bands"][3]["colorInterpretation"] == "Alpha"


@needs_gdal
@pytest.mark.parametrize(("unit", "mm"), [("m", 1e3), ("km", 1e6), ("ft", 304.8), ("link", None)])
def test_map_units(texwarp, unit, mm):
    Path("map.proj").write_text(f"+proj=utm +zone=33 +datum=WGS84 +units={unit}")
    save_map("in.tif", "-a_srs map.proj -a_ullr 400 5624 440 5600")
    if mm is None:
        texwarp.fails("info in.tif", "in.tif", "map unit")
    else:
        spacing = json.loads(texwarp("info in.tif --json").stdout)["spacing"]
        assert spacing == pytest.approx([2 * mm, 2 * mm])
