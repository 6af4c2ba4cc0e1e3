"""`python -m texwarp.zarr` on faulty flags, faulty metadata and a failing disk."""

import json
import math
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import zarr
from comparing import noise
from zarr_stores import run, write_plain

import texwarp
from texwarp._options import Settings
from texwarp.zarr import _disk
from texwarp.zarr._draft import Draft
from texwarp.zarr._stage import Stage

pytestmark = pytest.mark.usefixtures("in_a_folder")


def test_a_damaged_chunk_is_an_error(tmp_path, capsys):
    write_plain(noise((40, 40)))
    (tmp_path / "in.zarr/c/1/1").write_bytes(b"cut short")
    assert run() == 1 and "faulty chunk" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["in.zarr"]


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [
        ("--spacing 0", 2, "above 0"),
        ("--spacing nan", 2, "finite"),
        ("--deskew 180", 2, "below 180"),
        ("-n sharp", 2, "sharp"),
        ("--device tpu", 2, "tpu"),
        ("--spacing 1,2,3", 1, "2 axes"),
        ("--deskew 30", 1, "3 axes"),
        ("--affine 1,0,0,1", 1, "need 6"),
        ("--affine 1,1,0,1,1,0 --fit", 1, "singular"),
        ("-n label --antialias", 1, "antialias"),
        ("-u uint8 -f 300", 1, "uint8 cannot hold 300"),
        ("-u int16 -f nan", 1, "int16 cannot hold nan"),
        ("--spac 2", 2, "--spac"),
        ("--deskew-axis x", 2, "needs --deskew"),
        ("--scheduler=", 2, "empty"),
        ("--spacing 1e-8", 1, "need 5120000000000000000 bytes"),
        ("--spacing 1e-308", 1, "out of range"),
        ("--affine 1e308,0,0,0,1,0", 1, "out of range"),
        ("--affine 1e-99,0,0,0,1e-99,0 --fit", 1, "out of range"),
    ],
)
def test_faults_are_named_before_anything_is_written(flags, status, words, tmp_path, capsys):
    write_plain(noise((8, 8)))
    try:
        assert run(*flags.split()) == status
    except SystemExit as stop:
        assert stop.code == status
    assert words in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["in.zarr"]


@pytest.mark.parametrize(
    ("attributes", "words"),
    [
        ({}, "members (a)"),
        ({"multiscales": []}, "faulty"),
        ({"multiscales": [{"datasets": [{"path": "b"}]}]}, "faulty"),
        ({"multiscales": [{"axes": ["x", "c"], "datasets": [{"path": "a"}]}]}, "axes"),
        ({"ome": {"version": "0.6", "multiscales": []}}, "0.6"),
        ({"ome": {"version": "0.10", "multiscales": []}}, "0.10"),
        ({"multiscales": [{"version": "1.0"}]}, "1.0"),
        ({"ome": 7}, "faulty"),
        (
            {
                "multiscales": [
                    {"axes": [{"name": "y", "type": "Space"}, "x"], "datasets": [{"path": "a"}]}
                ]
            },
            "'space'",
        ),
    ],
)
def test_metadata_that_cannot_be_followed(attributes, words, capsys):
    zarr.create_group("in.zarr", attributes=attributes).create_array("a", data=np.ones((3, 3)))
    assert run() == 1 and words in capsys.readouterr().err


@pytest.mark.parametrize(
    ("shape", "chunks", "words"),
    [
        ([10**9] * 3, [8] * 3, f"{10**27} samples"),
        ([10**9] * 2, [8] * 2, f"need {8 * 10**18} bytes"),
        ([8, 8], [10**8] * 2, f"would need {8 * 10**16} bytes"),
        # Later versions of Zarr name this fault themselves.
        ([8, 8], [0, 8], "must not be empty|chunk shape .* is invalid"),
        ([0, 8, 8, 8], [8] * 4, "must not be empty"),
    ],
)
def test_absurd_sizes(shape, chunks, words, tmp_path, capsys):
    write_plain(noise((8, 8)))
    metadata = json.loads(Path("in.zarr/zarr.json").read_text())
    metadata["shape"], metadata["chunk_grid"]["configuration"]["chunk_shape"] = shape, chunks
    Path("in.zarr/zarr.json").write_text(json.dumps(metadata))
    assert run() == 1 and re.search(words, capsys.readouterr().err)
    assert [path.name for path in tmp_path.iterdir()] == ["in.zarr"]


def test_a_codec_that_cannot_encode(capsys):
    write_plain(noise((8, 8)), zarr_format=2)
    metadata = json.loads(Path("in.zarr/.zarray").read_text())
    metadata["compressor"] |= {"level": "x", "id": "zstd"}
    Path("in.zarr/.zarray").write_text(json.dumps(metadata))
    assert run() == 1 and "cannot encode" in capsys.readouterr().err


def test_a_block_holds_few_chunks_however_small_they_are():
    array = zarr.create_array({}, shape=(10**5, 10**5), chunks=(4, 4), dtype="u1")
    assert (
        math.prod(Stage(array, array, np.eye(2, 3), Settings(), 4e9).in_blocks().block) <= 16 * 4096
    )


def test_axes_with_no_type_in_another_order(capsys):
    multiscale = {"axes": [{"name": name} for name in "xyz"], "datasets": [{"path": "a"}]}
    group = zarr.create_group("in.zarr", attributes={"multiscales": [multiscale]})
    group.create_array("a", data=np.ones((2, 2, 2)))
    assert run("--deskew", 30) == 1 and "z, y, x" in capsys.readouterr().err
    assert run("--affine", "1,0,0,9,0,1,0,0,0,0,1,0", "-f", "-1e3") == 0
    assert (zarr.open_array("out.zarr/0")[:] == -1000).all()


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.slow
@pytest.mark.parametrize(("action", "status"), [("SIG_IGN", 1), ("SIG_DFL", -25)])
@pytest.mark.parametrize("room", [100, 2000])
def test_a_full_disk_or_a_kill_in_a_write_leaves_the_old_output(room, action, status):
    """Past the limit on a file's size, a write fails, or its signal kills the process."""
    write_plain(noise((40, 40)))
    assert run() == 0
    old = contents("out.zarr")
    script = f"""
import resource, signal, sys
sys.path.insert(0, {str(Path(texwarp.__file__).parents[1])!r})
import texwarp.zarr
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))
signal.signal(signal.SIGXFSZ, signal.{action})
sys.exit(texwarp.zarr.main("in.zarr out.zarr -q --spacing 0.8 --overwrite".split()))"""
    done = subprocess.run([sys.executable, "-Bc", script], capture_output=True, text=True)
    assert done.returncode == status and (status < 0 or "File too large" in done.stderr)
    assert contents("out.zarr") == old
    assert run("--spacing", 0.8, "--overwrite") == 0
    assert zarr.open_array("out.zarr")[:].all() and not Path("out.zarr.partial").exists()


@pytest.mark.parametrize("killed", [False, True])
def test_a_swap_that_stops_halfway_leaves_the_old_output(killed, monkeypatch):
    """On a file system that cannot swap two folders in one step."""
    write_plain(noise((8, 8)))
    assert run() == 0
    old, rename = contents("out.zarr"), Path.rename

    def failing(path, target):
        if path.name == "swapped" or (path.name == "replaced" and killed):
            raise OSError
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(_disk.ctypes, "CDLL", lambda name: None)
        patch.setattr(Path, "rename", failing)
        assert run("--spacing", 2, "--overwrite") == 1
    assert Path("out.zarr").exists() != killed
    assert run() == 1 and contents("out.zarr") == old


@pytest.mark.parametrize("version", ["0.9.0", texwarp.__version__])
def test_only_its_own_version_resumes_a_stored_draft(version):
    store = "store-" + "0" * 32
    Path("out.partial", store).mkdir(parents=True)
    job = f'{{\n "version": "{version}",\n "fit": true\n}}'
    files = {"job.json": job, "store-name": store, "task-bytes": "1e6", "done-0": "\1\0\1"}
    for name, text in files.items():
        Path("out.partial", name).write_text(text)
    if version != texwarp.__version__:
        with pytest.raises(texwarp.Error, match=r"begun with texwarp 0\.9\.0.*--overwrite"):
            Draft(Path("out"), {"fit": True}, overwrite=False)
        return
    draft = Draft(Path("out"), {"fit": True}, overwrite=False)
    record = draft.record(0, 5)
    assert (draft.resumes, draft.task_bytes, list(record.left())) == (True, 1e6, [1, 3, 4])
    record.close()
    draft.close()
