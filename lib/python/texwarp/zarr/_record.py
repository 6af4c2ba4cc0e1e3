"""Which blocks of an array have been written."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path

CHECKSUM_BYTES = 4


class Record:
    """Tracks the finished blocks in two files: one has a byte per block, which is set once the
    block is written, and the other has each block's checksum."""

    def __init__(self, marks: Path, checksums: Path, blocks: int) -> None:
        self._marks_file = os.open(marks, os.O_RDWR | os.O_CREAT, 0o666)
        self._checksums_file = os.open(checksums, os.O_RDWR | os.O_CREAT, 0o666)
        self._blocks, self._marks = blocks, bytearray(marks.read_bytes()[:blocks])

    @property
    def done(self) -> int:
        """The number of blocks that earlier runs finished. Like `finished` and `left`, it ignores
        the blocks that this run has marked."""
        return self._marks.count(1)

    def finished(self) -> Iterator[int]:
        return (number for number, mark in enumerate(self._marks) if mark == 1)

    def left(self) -> Iterator[int]:
        gaps = (number for number, mark in enumerate(self._marks) if mark != 1)
        return itertools.chain(gaps, range(len(self._marks), self._blocks))

    def confirm(self, number: int, checksum: int | None) -> None:
        """Marks a finished block as unfinished if `checksum` differs from the recorded one."""
        stored = os.pread(self._checksums_file, CHECKSUM_BYTES, CHECKSUM_BYTES * number)
        if checksum is None or stored != checksum.to_bytes(CHECKSUM_BYTES):
            self._marks[number] = 0

    def mark(self, number: int, checksum: int) -> None:
        os.pwrite(self._checksums_file, checksum.to_bytes(CHECKSUM_BYTES), CHECKSUM_BYTES * number)
        os.pwrite(self._marks_file, b"\1", number)

    def close(self) -> None:
        os.close(self._marks_file)
        os.close(self._checksums_file)
