"""A Zarr job that is run again, and what it must leave alone."""

import os
from pathlib import Path

import numcodecs
import numpy as np
import pytest
import zarr
from comparing import assert_agree, noise
from zarr_stores import read_levels, run, write_label, write_levels, write_plain

from texwarp.zarr import main
from texwarp.zarr._draft import Draft
from texwarp.zarr._stage import Stage

pytestmark = pytest.mark.usefixtures("in_a_folder")

FLAGS = "--task-memory", 0.001, "-n", "linear"


@pytest.fixture
def almost(monkeypatch):
    """Runs a job up to its last step. Gives the list of the blocks that are written later."""

    def stop(draft):
        raise KeyboardInterrupt

    def start(*flags, **options):
        with monkeypatch.context() as patch:
            patch.setattr(Draft, "finish", stop)
            assert run(*FLAGS, *flags, **options) == 130
        write, written = Stage.write, []
        monkeypatch.setattr(Stage, "write", lambda s, n: written.append(n) or write(s, n))
        return written

    return start


@pytest.mark.parametrize("source", ["in.zarr", "memory://resuming/in.zarr"])
def test_only_the_blocks_that_read_a_rewritten_chunk_are_done_again(source, almost):
    pytest.importorskip("fsspec")
    array = zarr.create_array(source, data=noise((60, 60), "f4"), chunks=(10, 10), overwrite=True)
    written = almost(source=source)
    array[25, 25] = 1000
    array[50:, 50:] = 0
    assert run(*FLAGS, source=source) == 0
    assert_agree(zarr.open_array("out.zarr")[:], array[:], exact=True)
    assert 2 <= len(written) <= 5


def test_changed_labels_reach_every_level(almost):
    root = zarr.open_group("in.zarr")
    write_levels(root, noise((12, 24, 24), "f4"), (1, 1, 1), steps=(1, 2))
    write_label(root, "cells", np.full((12, 24, 24), 3, "u1"), (1, 1, 1))
    written = almost()
    root["labels/cells/s0"][:] = 9
    assert run(*FLAGS) == 0 and len(written) == 4 + 1
    assert [np.unique(ids).tolist() for ids, _, _ in read_levels("labels/cells")] == [[9], [9]]


def test_another_scale_or_another_label_image_begins_the_job_again(almost, capsys):
    write_levels(zarr.open_group("in.zarr"), noise((4, 8, 8)), (1, 1, 1))
    almost("--spacing", 1)
    root = zarr.open_group("in.zarr", mode="w")
    write_levels(root, noise((4, 8, 8)), (2, 1, 1))
    almost("--spacing", 1)
    write_label(root, "cells", np.ones((4, 8, 8), "u1"), (2, 1, 1))
    assert run(*FLAGS, "--spacing", 1) == 0
    assert capsys.readouterr().err.count("begins again") == 2
    assert read_levels()[0][0].shape == read_levels("labels/cells")[0][0].shape == (8, 8, 8)


@pytest.mark.parametrize("layout", [{"chunks": 20}, {"chunks": 10, "shards": (20, 20)}])
def test_chunks_that_a_power_cut_lost_are_written_again(layout, almost):
    array = write_plain(noise((55, 60), "f4"), **layout)
    written = almost()
    [store] = Path("out.zarr.partial").glob("store-*/")
    (store / "c/0/0").unlink()
    (store / "c/2/1").write_bytes(bytes(200))
    assert run(*FLAGS) == 0 and sorted(written) == [0, 7]
    assert_agree(zarr.open_array("out.zarr")[:], array[:], exact=True)


def test_all_is_synced_before_it_gets_its_name(monkeypatch, tmp_path):
    write_plain(noise((40, 40)))
    before, after = set(), set()

    def sync(file):
        (after if Path("out.zarr").exists() else before).add(os.fstat(file).st_ino)

    monkeypatch.setattr(os, "fsync", sync)
    assert run("--pyramid") == 0
    assert {path.stat().st_ino for path in Path("out.zarr").rglob("*")} <= before
    assert after == {tmp_path.stat().st_ino}


@pytest.mark.parametrize("files", [{"job.json": "", "notes.txt": "a"}, {"job.json": '{"mine": 1}'}])
def test_a_folder_that_only_has_a_drafts_name_is_left_alone(files, capsys):
    write_plain(noise((8, 8)))
    Path("out.zarr.partial").mkdir()
    for name, text in files.items():
        Path("out.zarr.partial", name).write_text(text)
    assert run("--overwrite") == 1 and "in the way" in capsys.readouterr().err
    assert {path.name: path.read_text() for path in Path("out.zarr.partial").iterdir()} == files


def test_an_output_that_appears_during_the_job_is_left_alone(monkeypatch):
    write_plain(noise((8, 8)))
    finish = Draft.finish
    monkeypatch.setattr(Draft, "finish", lambda d: (zarr.create_group("out.zarr"), finish(d)))
    assert run() == 1 and isinstance(zarr.open("out.zarr"), zarr.Group)


@pytest.mark.parametrize(
    "codecs",
    [
        {"compressors": [zarr.codecs.Crc32cCodec()]},
        {"compressors": [zarr.codecs.Crc32cCodec()], "shards": (40, 40)},
        {"compressors": [zarr.codecs.GzipCodec()]},
        {"compressors": [zarr.codecs.ZstdCodec(checksum=True)]},
        {"compressors": numcodecs.Zlib(), "zarr_format": 2},
        {"compressors": None, "filters": [numcodecs.Fletcher32()], "zarr_format": 2},
    ],
)
@pytest.mark.parametrize("fault", ["flipped", "cut", "empty"])
def test_checksums_count_and_come_along(codecs, fault, capsys):
    array = write_plain(np.random.default_rng(0).integers(256, size=(60, 60), dtype="u1"), **codecs)
    assert run("-n", "nearest") == 0
    out = zarr.open_array("out.zarr")
    assert (out.compressors, out.filters) == (array.compressors, array.filters)
    chunk = Path("in.zarr", array.metadata.encode_chunk_key((0, 0)))
    data = bytearray(chunk.read_bytes())
    data[100] ^= 1
    chunk.write_bytes({"flipped": data, "cut": data[:90], "empty": b""}[fault])
    assert run("--overwrite") == 1 and "faulty chunk" in capsys.readouterr().err


def test_escapes_in_names_do_not_reach_the_terminal(capsys):
    name = "a\x1b[2J\x9b\u202eb"
    root = zarr.open_group("in.zarr")
    Path("in.zarr", name).mkdir()
    assert run() == 1
    write_levels(root, noise((4, 8, 8)), (1, 1, 1))
    write_label(root, name, np.ones((4, 8, 8), "u1"), (1, 1, 1))
    assert run(source=name) == 1
    with pytest.raises(SystemExit):
        run("--spacing", name)
    assert main(["in.zarr", "out.zarr"]) == 0
    said = capsys.readouterr().err
    assert r"a\x1b[2J" in said and not set(said) & set("\x1b\x9b\u202e")
