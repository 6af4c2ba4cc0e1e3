"""One warp for many frames."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple, Unpack

from .. import _core
from .._arrays.kinds import Given, Kind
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
    # None if the frame was queued on the stream of a GPU array, and not in the FrameQueue.
    frame: _core.Frame | None
    source: View
    result: Result
    process: int


@methods_outside_graphs
class Warper:
    """Applies one warp to many frames. Create it with `fromMatrix`, `fromMaps` or `fromCamera`.

    Each frame may have its own 2 x 3 or 3 x 3 matrix `M`, which acts as a second warp on the
    result. The two warps are composed, so the frame is interpolated only once. Without `dsize`,
    each result has the size of its frame. A `dst` must have the result's shape and dtype. `apply`
    and `applyBatch` are thread-safe.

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
        # Destroying the queue waits for its frames, so do that while their arrays are still alive.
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
        """Creates a Warper like `warpAffine` if `M` is 2 x 3, or `warpPerspective` if 3 x 3."""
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
        """Creates a Warper like `remap`. The maps are copied, and stay on the GPU between
        frames."""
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
        """Creates a Warper that undistorts, like `initUndistortRectifyMap` followed by `remap`.

        No maps are stored: the lens model is evaluated for each pixel.
        """
        camera = calls.camera_of(cameraMatrix, distCoeffs, newCameraMatrix, R, fisheye)
        settings = calls.cv_settings(flags, borderMode, borderValue, extras)
        return cls(_core.StandingWarp(camera, calls.dsize_of(dsize), settings))

    def _describe(self, src: Array, dst: Array, matrix: Array) -> tuple[View, _core.CvCall]:
        source = calls.picture_of(src, "src")
        call = self._warp.describe(source.image(2), calls.matrix_of(matrix, "M"))
        calls.check_fits(dst, "dst", call, source)
        return source, call

    def apply(self, src: Given[Kind], dst: Array = None, M: Array = None) -> Kind:
        """Warps one frame."""
        source, call = self._describe(src, dst, M)
        return calls.run_call(call, dst, source)

    def applyBatch(
        self,
        srcs: Sequence[Given[Kind]],
        dsts: Sequence[Array] | None = None,
        matrices: Sequence[Array] | None = None,
    ) -> list[Kind]:
        """Warps several frames. On a GPU, frames of the same size and dtype share a kernel launch.

        `matrices` is optional, and has one matrix per frame. A single frame may also be given with
        many matrices.
        """
        return warp_many(srcs, dsts, matrices, self._warp.describe)

    def submit(self, src: Array, dst: Array = None, M: Array = None) -> None:
        """Starts warping a frame. Do not touch `src` or `dst` until `wait` has returned its
        result."""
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
            # Wait before removing the frame, so that after Ctrl-C it is still pending and its
            # arrays stay alive.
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
