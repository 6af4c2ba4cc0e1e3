"""Which blocks of an array have been written."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path

CHECKSUM_BYTES = 4


class Record:
    """One file has a byte for each block, set once it is written. Another has its checksum."""

    def __init__(self, marks: Path, checksums: Path, blocks: int) -> None:
        self._marks_file = os.open(marks, os.O_RDWR | os.O_CREAT, 0o666)
        self._checksums_file = os.open(checksums, os.O_RDWR | os.O_CREAT, 0o666)
        self._blocks, self._marks = blocks, bytearray(marks.read_bytes()[:blocks])

    @property
    def done(self) -> int:
        """By earlier runs. So are the blocks of `finished`, and not those of `left`."""
        return self._marks.count(1)

    def finished(self) -> Iterator[int]:
        return (number for number, mark in enumerate(self._marks) if mark == 1)

    def left(self) -> Iterator[int]:
        gaps = (number for number, mark in enumerate(self._marks) if mark != 1)
        return itertools.chain(gaps, range(len(self._marks), self._blocks))

    def confirm(self, number: int, checksum: int | None) -> None:
        """A finished block is left to do if its checksum has become another."""
        stored = os.pread(self._checksums_file, CHECKSUM_BYTES, CHECKSUM_BYTES * number)
        if checksum is None or stored != checksum.to_bytes(CHECKSUM_BYTES):
            self._marks[number] = 0

    def mark(self, number: int, checksum: int) -> None:
        os.pwrite(self._checksums_file, checksum.to_bytes(CHECKSUM_BYTES), CHECKSUM_BYTES * number)
        os.pwrite(self._marks_file, b"\1", number)

    def close(self) -> None:
        os.close(self._marks_file)
        os.close(self._checksums_file)
