"""What the command does with values when a user names only a grid or a transform."""

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from nibabel.affines import apply_affine, from_matvec
from PIL import Image
from scipy import ndimage

RANDOM = np.random.default_rng(15)


def save(array, name="in.nii", affine=None):
    nib.save(nib.Nifti1Image(array, np.eye(4) if affine is None else affine), name)


def load(name="out.nii"):
    return np.asarray(nib.load(name).dataobj)


def indices_in(source, name="out.nii"):
    """Of each voxel of `name`, with the coordinate first."""
    image = nib.load(name)
    grid = np.moveaxis(np.indices(image.shape[:3]), 0, -1)
    to_source = np.linalg.inv(nib.load(source).affine) @ image.affine
    return np.moveaxis(apply_affine(to_source, grid), -1, 0)


def fine_waves(shape):
    """0.36 cycles a sample along the first axis, about a mean of 128."""
    return 128 + 100 * np.cos(2.25 * np.indices(shape)[0])


def swing(image):
    inner = np.asarray(image, float)[4:-4, 4:-4]
    return np.abs(inner - 128).max()


@pytest.mark.parametrize("flags", ["--spacing 3", "--spacing 4,1,1", "--spacing 3 --rotate 4"])
def test_a_shrink_is_low_passed(texwarp, flags):
    save(np.float32(fine_waves((90, 90, 6))))
    assert "low-passed" in texwarp(f"resample -i in.nii -o out.nii {flags}").stderr
    assert swing(load()) < 5
    for other in ("--no-antialias", "-n cubic"):
        assert texwarp(f"resample -i in.nii -o out.nii {flags} {other}").stderr == ""
        assert swing(load()) > 80


def test_thick_slices_stay_sharp_under_a_turn(texwarp):
    save(RANDOM.random((40, 40, 8), "f4"), affine=np.diag([0.5, 0.5, 6, 1]))
    sitk.WriteTransform(sitk.Euler3DTransform((-10, -10, 20), 0.25, 0.1, 0), "turn.tfm")
    assert texwarp("resample -i in.nii -t turn.tfm -o out.nii").stderr == ""
    texwarp("resample -i in.nii -t turn.tfm -o want.nii -n cubic")
    np.testing.assert_array_equal(load(), load("want.nii"))


def test_a_plane_is_low_passed(texwarp):
    save(np.float32(fine_waves((90, 90, 6))))
    texwarp("reslice -i in.nii --normal axial --spacing 3 -o out.nii")
    assert swing(load()) < 5
    texwarp("reslice -i in.nii --normal axial --spacing 3 -o out.nii --no-antialias")
    assert swing(load()) > 80


def test_an_axis_that_shrinks_by_1_5_is_only_interpolated(texwarp):
    scan = RANDOM.random((30, 30, 30), "f4")
    save(scan, affine=np.diag([0.8, 0.8, 0.8, 1]))
    assert texwarp("resample -i in.nii -o out.nii --spacing 1.2").stderr == ""
    want = ndimage.map_coordinates(scan, indices_in("in.nii"), order=3, mode="mirror")
    np.testing.assert_allclose(load(), want, atol=1e-5)


@pytest.mark.parametrize("kernel", ["", "-n linear", "-n lanczos"])
def test_a_photograph_is_low_passed_with_any_kernel_that_blends(texwarp, kernel):
    Image.fromarray(np.uint8(fine_waves((120, 120, 3)))).save("in.png")
    texwarp(f"resample -i in.png -o out.png --size 30 {kernel}")
    assert swing(Image.open("out.png")) < 8
    texwarp("resample -i in.png -o out.png --size 30 -n nearest")
    assert swing(Image.open("out.png")) > 80


def test_a_homography_is_low_passed_where_it_shrinks(texwarp):
    Image.fromarray(np.uint8(np.indices((400, 400)).sum(0) // 2 % 2 * 255)).save("in.png")
    job = "resample -i in.png --size 60,120 --homography 1,0,0,0,1,0,0,0.005,1"
    assert "low-passed" in texwarp(f"{job} -o out.png").stderr
    texwarp(f"{job} -o plain.png --no-antialias")
    ours, plain = (np.array(Image.open(name), float) for name in ("out.png", "plain.png"))
    assert ours[100:].std() < 4 and plain[100:].std() > 80
    assert abs(ours - plain)[:8, :20].max() <= 1


@pytest.mark.parametrize(
    "matrix",
    [
        ".05,0,5,0,.05,5,0,0,1",
        ".04,0,10,0,.04,10,1e-5,0,1",
        ".04,0,10,0,1,0,0,0,1",
        ".03,.02,44,-.02,.03,49,0,2e-4,1",
    ],
)
def test_a_homography_is_low_passed_wherever_a_small_picture_lands(texwarp, matrix):
    Image.fromarray(RANDOM.integers(0, 256, (600, 600), "u1")).save("in.png")
    job = f"resample -i in.png --homography {matrix}"
    assert "low-passed" in texwarp(f"{job} -o out.png").stderr
    texwarp(f"{job} -o asked.png --antialias")
    ours, asked = (np.array(Image.open(name), float) for name in ("out.png", "asked.png"))
    assert asked.any() and abs(ours - asked).max() <= 1


def test_a_picture_that_is_foreshortened_to_a_sliver_is_low_passed(texwarp):
    Image.fromarray(RANDOM.integers(0, 256, (200, 200), "u1")).save("in.png")
    matrix = "78.9157,61.9838,321.3,125.989,108.052,542.9,0.230375,0.192057,1"
    job = f"resample -i in.png -o out.png --size 600,600 --homography {matrix}"
    assert "low-passed" in texwarp(job).stderr


def test_a_change_of_format_copies_the_values(texwarp):
    scan = np.float32(RANDOM.normal(size=(6, 7, 8)) * 10.0 ** RANDOM.integers(-9, 9, (6, 7, 8)))
    save(scan)
    texwarp("resample -i in.nii -o out.nii.gz")
    np.testing.assert_array_equal(load("out.nii.gz"), scan)


@pytest.mark.parametrize("kernel", ["", "-n linear", "-n lanczos5", "--spacing 2.3"])
@pytest.mark.parametrize("frames", [(), (3,)])
def test_an_output_is_missing_only_where_its_nearest_sample_is(texwarp, kernel, frames):
    shape = (22, 20, 18, *frames)
    values = np.float32(5 + 0.01 * np.indices(shape)[0])
    values[ndimage.gaussian_filter(RANDOM.normal(size=shape), 2) > 0.01] = np.nan
    values[3, 4, 5] = np.inf
    save(values)
    flags = kernel if "spacing" in kernel else f"{kernel} --spacing 0.77"
    texwarp(f"resample -i in.nii -o out.nii {flags}")
    nearest = values[tuple(np.floor(indices_in("in.nii") + 0.5 + 1e-6).astype(int))]
    # Within the two samples that the widest of these kernels leans on, along the ramp.
    np.testing.assert_allclose(load(), nearest, atol=0.03)


def test_planes_and_points_keep_the_extent_of_a_masked_map(texwarp):
    values = np.full((12, 12, 12), np.nan, "f4")
    values[3:9, 3:9, 3:9] = 2.5
    save(values)
    texwarp(
        "reslice -i in.nii --normal axial --spacing 0.25 --center=-5.5,-5.5,3.2 -f nan -o out.nii"
    )
    assert np.isfinite(load()).sum() == 24 * 24
    np.testing.assert_allclose(load()[np.isfinite(load())], 2.5, atol=1e-5)
    np.savetxt("points.csv", [[2.6, 8.4, 3], [2.4, 5, 5]], delimiter=",")
    texwarp("sample -i in.nii --points points.csv --ras --gradient -o values.csv")
    table = np.loadtxt("values.csv", delimiter=",", skiprows=1)[:, 3:]
    np.testing.assert_allclose(table, [[2.5, 0, 0, 0], [np.nan] * 4], atol=1e-4)


def save_heights(heights, mark):
    tifffile.imwrite("in.tif", heights, extratags=[(42113, "s", 0, str(mark), True)])


@pytest.mark.parametrize(("dtype", "mark"), [("f4", -3.4e38), ("i2", -9999), ("u1", 0)])
def test_no_data_is_not_blended(texwarp, dtype, mark):
    heights = RANDOM.choice([1, 2, 3, 90], (20, 30)).astype(dtype)
    heights[5:12, 8:20] = mark
    save_heights(heights, mark)
    texwarp("resample -i in.tif -o out.tif --size 90,60")
    out = tifffile.imread("out.tif")
    holes = np.kron(heights == heights[5, 8], np.ones((3, 3), bool))
    assert out.dtype == dtype
    np.testing.assert_array_equal(out == heights[5, 8], holes)
    assert out[~holes].min() > -60 and out[~holes].max() < 150
    texwarp("resample -i in.tif -o out.nii --size 90,60")
    np.testing.assert_array_equal(np.isnan(load().T), holes)


def test_what_a_turn_uncovers_is_no_data(texwarp):
    save_heights(RANDOM.integers(100, 200, (20, 20), "i2"), -9999)
    texwarp("resample -i in.tif -o out.tif --rotate 45")
    assert tifffile.imread("out.tif")[0, 0] == -9999


@pytest.mark.parametrize("flags", ["--size 50", "--size 7", "--rotate 30 -n linear"])
def test_a_hidden_colour_stays_hidden(texwarp, flags):
    pixels = np.tile(np.uint8([0, 255, 0, 0]), (20, 20, 1))
    pixels[5:15, 5:15] = 200, 0, 100, 180
    Image.fromarray(pixels).save("in.png")
    texwarp(f"resample -i in.png -o out.png {flags}")
    out = np.int16(Image.open("out.png"))
    assert len(np.unique(out[..., 3])) > 3
    assert np.abs(out[out[..., 3] > 0][:, :3] - [200, 0, 100]).max() <= 1


def test_premultiplied_alpha_is_divided_out_for_a_png(texwarp):
    pixels = np.tile(np.uint8([100, 50, 0, 128]), (4, 4, 1))
    tifffile.imwrite("in.tif", pixels, photometric="rgb", extrasamples=["assocalpha"])
    texwarp("resample -i in.tif -o out.png")
    assert np.asarray(Image.open("out.png"))[0, 0].tolist() == [199, 100, 0, 128]


def test_inverted_greys_look_the_same_in_a_png(texwarp):
    greys = RANDOM.integers(256, size=(9, 11), dtype="u1")
    tifffile.imwrite("in.tif", greys, photometric="miniswhite")
    texwarp("resample -i in.tif -o out.png")
    np.testing.assert_array_equal(Image.open("out.png"), 255 - greys)
    assert "white" in texwarp("resample -i in.tif -o out.nii").stderr
    np.testing.assert_array_equal(load().T, greys)


@pytest.mark.parametrize("resolution", [{}, {"dpi": (72, 72)}])
def test_a_mask_fits_a_photograph_of_its_size(texwarp, resolution):
    mask = RANDOM.integers(256, size=(18, 26), dtype="u1")
    Image.fromarray(mask).save("mask.png", **resolution)
    Image.new("RGB", (26, 18)).save("photo.jpg", dpi=(350, 350))
    texwarp("resample -i mask.png -r photo.jpg -o out.png")
    np.testing.assert_array_equal(Image.open("out.png"), mask)


@pytest.mark.parametrize("subcommand", ["resample", "reslice --normal axial"])
def test_a_type_does_not_cut_off_the_range(texwarp, subcommand):
    save(np.float32(RANDOM.uniform(40_000, 50_000, (5, 5, 5))))
    texwarp.fails(f"{subcommand} -i in.nii -o out.nii -u int16", "int16", "--saturate")
    texwarp(f"{subcommand} -i in.nii -o out.nii -u uint16")
    texwarp(f"{subcommand} -i in.nii -o out.nii -u int16 --saturate")
    assert (load() == 32767).all()


def test_the_range_of_every_frame_counts(texwarp):
    series = RANDOM.integers(200, size=(4, 4, 4, 3), dtype="i2")
    series[0, 0, 0, 2] = -5
    save(series)
    texwarp.fails("resample -i in.nii -o out.nii -u uint8 --clip", "-5")


def test_spacings_that_differ_by_rounding_give_one_size(texwarp):
    for spacing in (
        np.nextafter(np.float32(0.7), np.float32(direction)) for direction in (0, 0.7, 1)
    ):
        save(np.zeros((15, 15, 15), "f4"), affine=np.diag([spacing] * 3 + [1]))
        texwarp("resample -i in.nii -o out.nii --spacing 1")
        assert load().shape == (11, 11, 11)


@pytest.mark.parametrize(("away", "told"), [(300, True), (41, True), (39.2, False), (0, False)])
def test_a_result_that_misses_the_input_is_pointed_out(texwarp, away, told):
    save(RANDOM.random((40, 40, 40), "f4"))
    save(np.zeros((40, 40, 40), "u1"), "ref.nii", from_matvec(np.eye(3), [away, 0, 0]))
    sitk.WriteTransform(sitk.TranslationTransform(3, (0, 0, away)), "shift.tfm")
    for flags in ("-r ref.nii", "-t shift.tfm"):
        assert ("overlap" in texwarp(f"resample -i in.nii -o out.nii {flags}").stderr) == told


def test_a_slice_goes_where_it_lies_in_a_volume(texwarp):
    plane = RANDOM.uniform(1, 2, (6, 9)).astype("f4")
    save(np.zeros((6, 5, 9), "u1"), "ref.nii")
    save(plane, affine=np.array([[1, 0, 0, 0], [0, 0, 1, 2], [0, 1, 0, 0], [0, 0, 0, 1.0]]))
    texwarp("resample -i in.nii -r ref.nii -o out.nii")
    np.testing.assert_array_equal(load()[:, 2], plane)
    assert not np.delete(load(), 2, axis=1).any()


def test_a_reference_takes_another_spacing(texwarp):
    scan = RANDOM.random((20, 20, 20), "f4")
    save(scan)
    save(np.zeros((6, 4, 5), "u1"), "ref.nii", from_matvec(2 * np.eye(3), [4, 5, 6]))
    texwarp("resample -i in.nii -r ref.nii --spacing 1 -o out.nii")
    np.testing.assert_allclose(nib.load("out.nii").affine, from_matvec(np.eye(3), [3.5, 4.5, 5.5]))
    assert load().shape == (12, 8, 10)
    want = ndimage.map_coordinates(scan, indices_in("in.nii"), order=3, mode="mirror")
    np.testing.assert_allclose(load(), want, atol=1e-5)


@pytest.mark.parametrize("mark", [np.nan, 255])
def test_labels_are_missing_only_where_their_nearest_sample_is(texwarp, mark):
    field = ndimage.gaussian_filter(RANDOM.normal(size=(40, 40)), 3)
    ids = np.array([mark, 3, 17], "u1" if mark == 255 else "f4")[np.digitize(field, [-0.02, 0.05])]
    save_heights(ids, mark)
    assert "label map" in texwarp("resample -i in.tif -o out.tif --size 120").stderr
    out, nearest = tifffile.imread("out.tif"), ids.repeat(3, 0).repeat(3, 1)
    assert out.dtype == ids.dtype
    np.testing.assert_array_equal(np.unique(out), np.unique(ids))
    np.testing.assert_array_equal(np.isin(out, [3, 17]), np.isin(nearest, [3, 17]))


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_an_integer_type_says_what_became_of_missing_samples(texwarp, value):
    scan = np.float32(RANDOM.uniform(1, 9, (6, 6, 6)))
    scan[2, 3, 4] = value
    save(scan)
    assert "missing" in texwarp("resample -i in.nii -o out.nii -u int16").stderr
    np.testing.assert_array_equal(load(), np.nan_to_num(scan, posinf=0).round())


@pytest.mark.parametrize(("away", "told"), [(500, True), (3, False)])
def test_ants_points_out_a_miss_too(texwarp, away, told):
    save(RANDOM.random((6, 6, 6), "f4"))
    save(load("in.nii"), "ref.nii", from_matvec(np.eye(3), [away, 0, 0]))
    assert ("overlap" in texwarp("ants -i in.nii -r ref.nii -o out.nii").stderr) == told


@pytest.mark.parametrize("kernel", ["", "-n linear"])
def test_masked_scores_keep_their_extent(texwarp, kernel):
    inside = np.linalg.norm(np.indices((16, 16, 16)) - 7.5, axis=0) < 6
    save(np.where(inside[..., None], np.float32([0.2, 0.7, 0.1]), np.float32("nan")))
    texwarp(f"resample -i in.nii -o out.nii --size 48 --argmax -f 9 {kernel}")
    np.testing.assert_array_equal(load(), np.kron(np.where(inside, 1, 9), np.ones((3, 3, 3))))


@pytest.mark.parametrize("kernel", ["", "-n linear"])
def test_a_hole_leaves_impossible_classes_impossible(texwarp, kernel):
    scores = np.tile(np.float32([-1, -2, -3]), (40, 4, 4, 1))
    scores[20:, ..., 0] = -np.inf
    job = f"resample -i in.nii -o out.nii --size 120,4,4 --argmax -f 9 {kernel}"
    save(scores)
    texwarp(job)
    expected = load().copy()
    assert (expected[63:] == 1).all()
    scores[0] = np.nan
    expected[:3] = 9
    save(scores)
    texwarp(job)
    np.testing.assert_array_equal(load(), expected)


@pytest.mark.parametrize("flags", ["", "--clip", "--spacing 2.5", "-n label"])
@pytest.mark.parametrize("moves", [False, True])
def test_a_series_equals_its_volumes_one_by_one(texwarp, flags, moves):
    # The volumes differ in their range and in where they have holes.
    series = np.float32(RANDOM.integers(0, 4, (34, 33, 32, 3)) * [1, 10, 100])
    series[5, 6, 7, 1] = series[20, 9, 3, 2] = np.nan
    turn = from_matvec([[0.96, 0.28, 0], [-0.28, 0.96, 0], [0, 0, 1]])
    own = [from_matvec(np.eye(3) * (1 + t / 50), [t / 3, 0, -t]) for t in range(3)]
    save(series)
    np.savetxt("turn.txt", turn)
    np.savetxt("own.txt", np.vstack(own))
    each = "--volume-transforms lps:own.txt" if moves else ""
    texwarp(f"resample -i in.nii -t lps:turn.txt {each} {flags} -o out.nii")
    for t in range(3):
        save(series[..., t], "one.nii")
        np.savetxt("whole.txt", own[t] @ turn if moves else turn)
        texwarp(f"resample -i one.nii -t lps:whole.txt {flags} -o alone.nii")
        # The library's bound for float32, which each of the two may use up.
        bound = 2e-5 * np.nanmax(series[..., t])
        np.testing.assert_allclose(load()[..., t], load("alone.nii"), rtol=0, atol=bound)
