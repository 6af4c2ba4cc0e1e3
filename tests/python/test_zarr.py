"""`python -m texwarp.zarr`, against SciPy on the whole array and OME-Zarr's own rules."""

import numpy as np
import pytest
import scipy.ndimage
import yaozarrs
import zarr
from comparing import assert_agree, noise
from zarr_stores import AXES, run, write_ome, write_plain

import texwarp
from texwarp._regions import Region
from texwarp.zarr import main
from texwarp.zarr._draft import Draft
from texwarp.zarr._stage import Stage

# So little that each chunk is a block.
IN_BLOCKS = "--task-memory", 0.1

pytestmark = pytest.mark.usefixtures("in_a_folder")


def read_ome():
    """The array, the spacing and the origin of each level."""
    group = zarr.open_group("out.zarr", mode="r")
    yaozarrs.validate_ome_object(dict(group.attrs))
    multiscale = group.attrs.get("ome", group.attrs)["multiscales"][0]
    assert multiscale["axes"] == AXES
    return [
        (
            group[level["path"]][:],
            *(np.array(s[s["type"]][1:]) for s in level["coordinateTransformations"]),
        )
        for level in multiscale["datasets"]
    ]


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_spacing_keeps_the_centre_and_each_point_its_value(zarr_format):
    data, scale = noise((2, 20, 50, 45), "f4"), np.array([2, 0.5, 0.5])
    write_ome(data, scale, zarr_format)
    assert run("--spacing", "1.5,0.7,0.9", "--no-antialias", *IN_BLOCKS) == 0
    [(ours, spacing, origin)] = read_ome()
    assert ours.shape == (2, 27, 36, 25) and spacing.tolist() == [1.5, 0.7, 0.9]
    centre = (10, 20, 30) + scale * np.subtract(data.shape[1:], 1) / 2
    assert origin + spacing * np.subtract(ours.shape[1:], 1) / 2 == pytest.approx(centre)
    offset = (origin - (10, 20, 30)) / scale
    for channel in range(2):
        theirs = scipy.ndimage.affine_transform(
            data[channel], spacing / scale, offset, ours.shape[1:], mode="mirror"
        )
        assert_agree(ours[channel], theirs, data)
    assert zarr.open_group("out.zarr").metadata.zarr_format == zarr_format


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize("kernel", ["bspline3", "lanczos3"])
def test_blocks_give_the_whole_arrays_result(kernel, antialias):
    data = noise((150, 140), "i2")
    write_plain(data, 30, shards=(60, 60) if antialias else None)
    matrix = [[1.9, 0.6, -30], [-0.5, 2.2, 20]]
    flags = ["--affine", "1.9 0.6 -30 -0.5 2.2 20", "-n", kernel, "-f", 77, "-u", "float32"]
    assert run(*flags, *["--antialias"][:antialias], "--task-memory", 0.05) == 0
    boundary = "mirror" if kernel == "bspline3" else "clamp"
    options = {"kernel": kernel, "boundary": boundary, "antialias": antialias, "fill": 77}
    whole = texwarp.resample(data, texwarp.Affine(matrix), outside="fill", dtype="f4", **options)
    assert_agree(zarr.open_array("out.zarr")[:], whole, data)


def test_fit_holds_a_turned_image():
    data = noise((30, 50), "u1")
    write_plain(data, attributes={"spacing": [2, 2], "origin": [1, 3]})
    assert run("--affine", "-0,1,0,-1,0,0", "--fit", "--chunks", "16,8") == 0
    out = zarr.open_array("out.zarr")
    assert_agree(out[:], np.rot90(data), exact=True)
    assert (out.chunks, dict(out.attrs)) == ((16, 8), {"spacing": [2, 2], "origin": [-101, 1]})


@pytest.mark.parametrize(("degrees", "axis"), [(31.8, "y"), (135, "x")])
def test_deskew_makes_a_sphere_round_again(degrees, axis):
    def blob(z, y, x):
        return np.exp(-((z - 10) ** 2 + (y - middle[0]) ** 2 + (x - middle[1]) ** 2) / 8)

    sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
    slide = np.array([axis == "y", axis == "x"]) * cos
    middle = 20 + slide * 10 / sin
    k, j, i = np.indices((64, 80, 80)) * np.reshape([0.6, 0.5, 0.5], (3, 1, 1, 1))
    write_plain(blob(k * sin, j + k * slide[0], i + k * slide[1]), 40)
    assert run("--deskew", degrees, "--deskew-axis", axis, "--input-spacing", "0.6,0.5,0.5") == 0
    out = zarr.open_array("out.zarr")
    assert out.attrs["spacing"] == pytest.approx([0.6 * sin, 0.5, 0.5])
    assert out.shape == (64, *(80 + np.ceil(63 * 0.6 * abs(slide) / 0.5)))
    points = (np.indices(out.shape).T * out.attrs["spacing"] + out.attrs["origin"]).T
    # The cubic's error on a Gaussian of four samples' sigma.
    np.testing.assert_allclose(out[:], blob(*points), atol=1e-4)


def test_a_pyramid_is_antialiased_and_stays_in_place():
    z, y, x = np.indices((12, 64, 50))
    stripes = 100 * np.cos(0.9 * np.pi * (x + 0.5))
    write_ome(np.stack([2.0 * z + y * 0.5, stripes]).astype("f4"), [2, 0.5, 0.5])
    assert run("--pyramid", 4, *IN_BLOCKS) == 0
    levels = read_ome()
    assert [each[0].shape[1:] for each in levels] == [
        (12, 64, 50),
        (12, 32, 25),
        (12, 16, 13),
        (6, 8, 7),
    ]
    for data, spacing, origin in levels[1:]:
        points = (np.indices(data.shape[1:]).T * spacing + origin).T
        inner = np.s_[1:-1, 1:-1, 1:-1]
        np.testing.assert_allclose(data[0][inner], (points[0] + points[1] - 30)[inner], atol=1e-3)
        # Means of pairs would leave 15.6, and the kernel (1 3 3 1) / 8 leaves 0.38.
        assert abs(data[1][inner]).max() < 0.39


def test_labels_get_no_new_ids():
    ids = np.array([0, 7, 2**40], "u8")[np.random.default_rng(0).integers(0, 3, (1, 9, 30, 30))]
    write_ome(ids, [1, 1, 1], **{"image-label": {"colors": [{"label-value": 7}]}})
    assert run("--spacing", 0.7, "--pyramid") == 0
    levels = read_ome()
    assert len(levels) == 2
    assert all(np.unique(data).tolist() == [0, 7, 2**40] for data, _, _ in levels)


def test_a_chunk_of_a_strong_shrink_is_read_in_parts(monkeypatch):
    data = noise((900, 800), "f4")
    write_plain(data, 300)
    sizes = []
    read = Region.read
    monkeypatch.setattr(Region, "read", lambda *a: sizes.append((r := read(*a)).nbytes) or r)
    assert run("--spacing", 10, "--task-memory", 1, "-n", "cubic") == 0
    assert max(sizes) < 1e6 / 3
    assert_agree(
        zarr.open_array("out.zarr")[:],
        texwarp.resize(data, (90, 80), "cubic", boundary="mirror"),
        data,
    )


@pytest.mark.parametrize(("stop", "status"), [(KeyboardInterrupt, 130), (OSError("disk full"), 1)])
def test_an_interrupted_job_leaves_no_store_and_resumes(
    stop, status, monkeypatch, capsys, tmp_path
):
    data = noise((70, 60), "f4")
    write_plain(data)
    write, written = Stage.write, []

    def write_until_stopped(stage, number):
        if len(written) == 5 and not resumed:
            raise stop
        written.append((stage.target.shape, number))
        return write(stage, number)

    monkeypatch.setattr(Stage, "write", write_until_stopped)
    flags = "--spacing", 0.9, "--pyramid", 2, "--task-memory", 0.001
    resumed = False
    assert run(*flags, "--threads", 1) == status
    for path in ("out.zarr", "out.zarr.partial"):
        assert run(source=path) == 1

    resumed = True
    assert run(*flags, "-n", "linear") == 1
    assert "other options" in capsys.readouterr().err
    assert main(["in.zarr", "out.zarr", *map(str, flags)]) == 0
    assert "5/16" in capsys.readouterr().err
    assert len(written) == len(set(written)) == 16 + 4
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.zarr", "out.zarr"]
    theirs = scipy.ndimage.affine_transform(
        data, [0.9, 0.9], (-0.15, -0.2), (78, 67), mode="mirror"
    )
    assert_agree(zarr.open_array("out.zarr/0")[:], theirs, data)


def test_only_a_store_is_replaced_and_only_on_request(tmp_path, capsys):
    write_plain(noise((8, 8)))
    (tmp_path / "out.zarr").mkdir()
    assert run("--overwrite") == 1 and "no Zarr store" in capsys.readouterr().err
    (tmp_path / "out.zarr").rmdir()
    assert run() == 0
    assert run("--spacing", 2) == 1 and "--overwrite" in capsys.readouterr().err
    other = Draft(tmp_path / "out.zarr", {}, overwrite=True)
    assert run("--overwrite") == 1 and "another run" in capsys.readouterr().err
    other.close()
    assert run("--spacing", 2, "--overwrite") == 0
    assert zarr.open_array("out.zarr").shape == (4, 4)
    assert (
        run("--overwrite", source="out.zarr") == 1 and "holds the input" in capsys.readouterr().err
    )


def interrupt(monkeypatch, arguments):
    """The stage whose first block was being written."""
    stages = []

    def stop(stage, number):
        stages.append(stage)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Stage, "write", stop)
        assert main(arguments) == 130
    return stages[0]


def test_a_task_that_outlives_its_run_harms_no_other(monkeypatch, tmp_path):
    data = noise((40, 40), "f4")
    write_plain(data)
    stale = interrupt(
        monkeypatch, ["in.zarr", "out.zarr", "-q", "--affine", "1 0 99 0 1 0", "-f=5"]
    )
    finish = Draft.finish
    with monkeypatch.context() as patch:
        patch.setattr(Draft, "finish", lambda draft: (stale.write(0), finish(draft)))
        assert run("--overwrite") == 0
    assert_agree(zarr.open_array("out.zarr")[:], data, data)
    stale.write(0)
    assert (tmp_path / "out.zarr.partial").exists()
    assert run("--overwrite") == 0
    assert not (tmp_path / "out.zarr.partial").exists()


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("file://{}/in.zarr", "in.zarr"),
        ("local://{}/in.zarr/0", "in.zarr"),
        ("simplecache::file://{}/in.zarr", "in.zarr"),
        ("in.zarr", "in.zarr/0"),
        ("in.zarr", "in.zarr/1"),
        ("in.zarr", "in.zarr/0/new"),
        ("in.zarr", "link"),
        ("link", "in.zarr/0"),
        ("linked-level", "in.zarr"),
        ("linked-chunks", "in.zarr"),
        ("linked-level/0", "linked-level"),
        ("out.partial/0", "out"),
    ],
)
def test_the_input_is_never_written_over(source, output, tmp_path, capsys):
    zarr.create_array("plain", data=noise((8, 8)))
    assert main(["plain", "in.zarr", "-q", "--pyramid", "2"]) == 0
    for name in ("link", "out.partial"):
        (tmp_path / name).symlink_to("in.zarr")
    for name, like in (("linked-level", "in.zarr"), ("linked-chunks", "in.zarr/0")):
        (tmp_path / name).mkdir()
        for path in (tmp_path / like).iterdir():
            (tmp_path / name / path.name).symlink_to(path)
    before = sorted(tmp_path.rglob("*"))
    assert main([source.format(tmp_path), output, "--spacing", "3", "--overwrite"]) == 1
    assert "the input" in capsys.readouterr().err
    assert sorted(tmp_path.rglob("*")) == before


def test_a_job_resumes_inside_the_inputs_group(monkeypatch):
    data = noise((1, 4, 8, 8), "f4")
    write_ome(data, [1, 1, 1])
    arguments = ["in.zarr", "in.zarr/copy", "-q"]
    interrupt(monkeypatch, arguments)
    assert main(arguments) == 0
    assert_agree(zarr.open_array("in.zarr/copy/0")[:], data, data)


@pytest.mark.parametrize(
    ("naming", "kind"),
    [
        ({"dimension_names": ["c", "y", "x"]}, "channel"),
        ({"dimension_names": ["Time", None, None]}, "time"),
        ({"zarr_format": 2, "attributes": {"_ARRAY_DIMENSIONS": ["band", "y", "x"]}}, "channel"),
    ],
)
def test_named_channels_and_time_are_carried(naming, kind):
    data = noise((3, 20, 20), "f4")
    write_plain(data, **naming)
    assert run("--spacing", 2, "--pyramid", 2, "--no-antialias") == 0
    group = zarr.open_group("out.zarr")
    yaozarrs.validate_ome_object(dict(group.attrs))
    axes = group.attrs.get("ome", group.attrs)["multiscales"][0]["axes"]
    assert [axis["type"] for axis in axes] == [kind, "space", "space"]
    theirs = scipy.ndimage.zoom(data, (1, 0.5, 0.5), mode="mirror", grid_mode=True)
    assert_agree(group["0"][:], theirs, data)


@pytest.mark.parametrize("names", ["yxc", "zcyx", "ctyx"])
def test_named_axes_in_an_order_that_cannot_be_kept(names, capsys):
    write_plain(noise((3,) * len(names)), dimension_names=list(names))
    assert run("--pyramid") == 1 and str(list(names)) in capsys.readouterr().err


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_attributes_and_the_fill_value_are_kept(zarr_format, capsys):
    attributes = {"units": "um", "spacing": [1, 1]}
    write_plain(
        noise((8, 8), "f4"), zarr_format=zarr_format, fill_value=np.nan, attributes=attributes
    )
    assert run("--spacing", 2) == 0
    out = zarr.open_array("out.zarr")
    assert dict(out.attrs) == {"units": "um", "spacing": [2, 2], "origin": [0.5, 0.5]}
    assert np.isnan(out.fill_value)
    assert run("--overwrite", "--pyramid", "-u", "uint8", "--saturate") == 0
    out = zarr.open_array("out.zarr/0")
    assert (dict(out.attrs), out.fill_value) == ({"units": "um"}, 0)
    assert "fill_value nan" in capsys.readouterr().err

    write_ome(noise((1, 4, 8, 8)), [1, 1, 1], zarr_format)
    zarr.open_group("in.zarr").attrs["stain"] = "DAPI"
    assert run("--overwrite") == 0
    assert zarr.open_group("out.zarr").attrs["stain"] == "DAPI"


def test_a_size_keeps_the_field_of_view_and_auto_the_aspect():
    data = noise((2, 20, 50, 45), "f4")
    write_ome(data, np.array([2, 0.5, 0.5]), 3)
    assert run("--size", "auto,60,auto", *IN_BLOCKS) == 0
    [(ours, spacing, _)] = read_ome()
    assert spacing * ours.shape[1:] == pytest.approx([40, 25, 22.5])
    assert_agree(ours[1], scipy.ndimage.zoom(data[1], 1.2, mode="mirror", grid_mode=True), data)


def test_a_deskew_without_a_spacing_says_what_it_assumes(capsys):
    write_plain(np.ones((4, 8, 8), "f4"), 8)
    assert run("--deskew", 30) == 0 and "--input-spacing" in capsys.readouterr().err
