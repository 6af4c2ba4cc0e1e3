"""One warp for many frames."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple, Unpack

from .. import _core
from .._arrays.results import Result
from .._arrays.transfer import apart_from, run
from .._arrays.view import Array, View
from .._errors import ArgumentError, ArgumentTypeError
from .._outside_graphs import methods_outside_graphs
from . import _calls as calls
from ._calls import CONSTANT, LINEAR, Extras

Size = Sequence[int] | None


def warp_many(
    srcs: Sequence[Array],
    dsts: Sequence[Array] | None,
    matrices: Sequence[Array] | None,
    describe: Callable[[_core.Image, _core.Numbers], _core.CvCall],
) -> list[Array]:
    sources = [calls.picture_of(src, "src") for src in srcs]
    matrices = [None] * len(sources) if matrices is None else matrices
    rows = [calls.matrix_of(each, "M") for each in matrices]
    outputs = [None] * len(rows) if dsts is None else list(dsts)
    if len(sources) == 1:
        for dst in outputs:
            if dst is not None and len(rows) > 1:
                sources[0] = apart_from(sources[0], calls.picture_of(dst, "dst"))
        sources *= len(rows)
    if not len(sources) == len(rows) == len(outputs):
        raise ArgumentError(
            f"there are {len(sources)} frames, {len(rows)} matrices and {len(outputs)} outputs"
        )
    described = [describe(source.image(2), m) for source, m in zip(sources, rows, strict=True)]
    for number, (dst, call, source) in enumerate(zip(outputs, described, sources, strict=True)):
        calls.check_fits(dst, f"dsts[{number}]", call, source)
    results = [calls.output_for(*each) for each in zip(described, outputs, sources, strict=True)]
    views = [result.view for result in results]
    run(_core.run_calls, (described, [view.image(2) for view in views]), *views, *sources)
    return [result.finish() for result in results]


class Pending(NamedTuple):
    # None if the frame is on a GPU's stream.
    frame: _core.Frame | None
    source: View
    result: Result
    process: int


@methods_outside_graphs
class Warper:
    """One warp for many frames, made by `fromMatrix`, `fromMaps` or `fromCamera`.

    A frame may bring a 2 x 3 or 3 x 3 matrix `M`, which moves the result further within the same
    interpolation. No `dsize` is the size of each frame. The `apply` methods are thread-safe. A
    `dst` must have the result's shape and type.

    >>> warper = Warper.fromMatrix([[1, 0, 1], [0, 1, 0]])
    >>> warper.apply(np.uint8([[5, 6, 7]]))
    array([[0, 5, 6]], dtype=uint8)
    """

    # With this many frames pending, uploads, kernels and downloads all overlap.
    depth: ClassVar[int] = _core.frames_at_once

    def __init__(self, warp: _core.StandingWarp) -> None:
        if not isinstance(warp, _core.StandingWarp):
            raise ArgumentTypeError("a Warper is made by fromMatrix, fromMaps or fromCamera")
        self._warp = warp
        self._queue = _core.FrameQueue()
        self._pending: deque[Pending] = deque()

    def __del__(self) -> None:
        # Finishes the frames in flight while their pixels are still held.
        self.__dict__.pop("_queue", None)

    @classmethod
    def fromMatrix(
        cls,
        M: Array,
        dsize: Size = None,
        flags: int = LINEAR,
        borderMode: int = CONSTANT,
        borderValue: Array = 0,
        **extras: Unpack[Extras],
    ) -> Warper:
        """As `warpAffine` for a 2 x 3 matrix, and as `warpPerspective` for a 3 x 3 one."""
        settings = calls.cv_settings(flags, borderMode, borderValue, extras)
        return cls(_core.StandingWarp(calls.matrix_of(M, "M"), calls.dsize_of(dsize), settings))

    @classmethod
    def fromMaps(
        cls,
        map1: Array,
        map2: Array = None,
        flags: int = LINEAR,
        borderMode: int = CONSTANT,
        borderValue: Array = 0,
        **extras: Unpack[Extras],
    ) -> Warper:
        """As `remap`. The maps are copied, and stay on the GPU between frames."""
        settings = calls.cv_settings(flags, borderMode, borderValue, extras)
        maps = calls.maps_of(map1, map2)
        return cls(run(_core.StandingWarp.from_maps, (calls.native_maps(maps), settings), *maps))

    @classmethod
    def fromCamera(
        cls,
        cameraMatrix: Array,
        distCoeffs: Array,
        dsize: Size = None,
        flags: int = LINEAR,
        borderMode: int = CONSTANT,
        borderValue: Array = 0,
        *,
        R: Array = None,
        newCameraMatrix: Array = None,
        fisheye: bool = False,
        **extras: Unpack[Extras],
    ) -> Warper:
        """As `initUndistortRectifyMap` and `remap`, but the lens is evaluated in the kernel."""
        camera = calls.camera_of(cameraMatrix, distCoeffs, newCameraMatrix, R, fisheye)
        settings = calls.cv_settings(flags, borderMode, borderValue, extras)
        return cls(_core.StandingWarp(camera, calls.dsize_of(dsize), settings))

    def _describe(self, src: Array, dst: Array, matrix: Array) -> tuple[View, _core.CvCall]:
        source = calls.picture_of(src, "src")
        call = self._warp.describe(source.image(2), calls.matrix_of(matrix, "M"))
        calls.check_fits(dst, "dst", call, source)
        return source, call

    def apply(self, src: Array, dst: Array = None, M: Array = None) -> Array:
        """Warps one frame."""
        source, call = self._describe(src, dst, M)
        return calls.run_call(call, dst, source)

    def applyBatch(
        self,
        srcs: Sequence[Array],
        dsts: Sequence[Array] | None = None,
        matrices: Sequence[Array] | None = None,
    ) -> list[Array]:
        """A matrix a frame, or none, or one frame with many. On a GPU, frames share a launch."""
        return warp_many(srcs, dsts, matrices, self._warp.describe)

    def submit(self, src: Array, dst: Array = None, M: Array = None) -> None:
        """Starts a frame. Leave `src` and `dst` alone until `wait` has returned it."""
        source, call = self._describe(src, dst, M)
        result = calls.output_for(call, dst, source)
        output, frame = result.view.image(2), None
        if source.stream is None and result.view.stream is None:
            frame = self._queue.submit(call, output)
        else:
            run(_core.run_calls, ([call], [output]), result.view, source)
        self._pending.append(Pending(frame, source, result, os.getpid()))

    def wait(self) -> Array:
        """Returns the result of the oldest pending frame, or raises its error."""
        if not self._pending:
            raise ArgumentError("no frame is pending")
        oldest = self._pending[0]
        is_ours = oldest.process == os.getpid()
        if is_ours and oldest.frame is not None:
            # After Ctrl-C it is still pending, and its arrays are still held.
            oldest.frame.wait()
        self._pending.popleft()
        if not is_ours:
            raise ArgumentError("this frame was submitted before the process was forked")
        if oldest.frame is not None:
            oldest.frame.check()
        return oldest.result.finish()

    def pending(self) -> int:
        """The number of frames that have been submitted and not yet waited for."""
        return len(self._pending)
