"""`resample`, made ready once and run many times."""

import functools
from dataclasses import replace
from typing import Any, Unpack

from . import _core
from ._arrays.kinds import Given, Kind
from ._arrays.places import view_of
from ._arrays.repeats import Repeats
from ._arrays.results import Result, place_for
from ._arrays.transfer import dense_copy, run
from ._arrays.view import Array, Place, View
from ._errors import ArgumentError
from ._layout import Grid, Layout
from ._options import Options, for_parts, result_for, result_type, settings_of
from ._outside_graphs import methods_outside_graphs
from ._transforms import Chain, Transform, outline_of, steps_of

NO_WORKSPACE = 0, 0
WORKSPACE_ALIGNMENT = 256  # bytes


def check_like(view: View, planned: View, name: str) -> None:
    fault: tuple[str, Any, Any]
    if view.shape != planned.shape:
        fault = "shape", view.shape, planned.shape
    elif view.nominal != planned.nominal:
        fault = "dtype", view.nominal, planned.nominal
    elif view.strides != planned.strides and strides_of(view) != strides_of(planned):
        fault = "strides", f"{view.strides} in bytes", planned.strides
    elif view.place is not planned.place and not is_one_device(view.place, planned.place):
        fault = "device", view.place.device, planned.place.device
    else:
        return
    raise ArgumentError("{} has the {} {}, but the plan is for {}".format(name, *fault))


def strides_of(view: View) -> list[int]:
    """The strides of the axes longer than 1. Array libraries give the others arbitrary strides."""
    return [stride for stride, length in zip(view.strides, view.shape, strict=True) if length > 1]


def is_one_device(a: Place, b: Place) -> bool:
    names = {a.device, b.device}
    return len(names) == 1 or ("cuda" in names and "cpu" not in names)


def copy_with_strides(view: View) -> View:
    (begin, end), part = view.span(), view.parts()[0]
    step = part.dtype.itemsize
    memory = dense_copy(part.laid_out(((end - begin) // step,), (step,), begin - view.address))
    return replace(view, address=memory.address + view.address - begin, owner=memory.owner)


def without_memory(view: View) -> View:
    return replace(view, address=0, owner=None)


@methods_outside_graphs
class Plan:
    """A `resample` job that is prepared once for one array layout, and then run many times.

    The arguments are those of `resample`. Only the shape, dtype, strides and device of `x` and
    `out` are used, and the plan keeps no reference to either. Threads may share a plan. On a GPU a
    call is asynchronous, and can be captured in a CUDA graph.

    >>> plan = Plan(np.empty(3), texwarp.Affine.translation([1]), kernel="linear")
    >>> plan(np.array([0.0, 10.0, 20.0]))
    array([10., 20.,  0.])
    >>> plan(np.array([0.0, 10.0, 20.0]), texwarp.Affine.scaling([0.5]))
    array([ 0.,  5., 10.])
    """

    def __init__(
        self,
        x: Array,
        transform: Transform,
        grid: Grid = None,
        *,
        out: Array = None,
        dtype: Any = None,
        **options: Unpack[Options],
    ) -> None:
        settings, source = settings_of(options), view_of(x, "x")
        layout = Layout.of(source, "x", settings)
        chain = Chain(transform, None, layout.items)
        target = layout.on_grid(grid, bool(settings.get("argmax")), chain.items)
        default = result_type(settings, source, layout.channels)
        place = place_for(source, *chain.views)
        output = result_for({}, place, target.array_shape, default, out, dtype).view
        parts = source.parts(), output.parts(), for_parts(settings, source, len(layout.shape))
        # A complex array needs two native plans, for its real and imaginary parts.
        self._natives = [
            run(
                _core.Plan.make,
                (layout.image(part), chain.native, target.image(into), each),
                *(into, part, *chain.views),
            )
            for part, into, each in zip(*parts, strict=True)
        ]
        self._settings, self._transform, self._chain = settings, transform, chain
        self._source, self._output = without_memory(source), without_memory(output)
        self._repeats = Repeats()

    def __call__(
        self,
        x: Given[Kind],
        transform: Transform = None,
        out: Array = None,
        *,
        workspace: Array = None,
    ) -> Kind:
        """Resamples `x`, which must have the planned layout.

        Without `transform`, the planned transform is used, with the current contents of its fields.
        A new transform must have the same kinds of steps, and fields with the planned layouts.
        `workspace` is a dense array on the plan's device, of at least `workspace_bytes` bytes. If
        it is given, the call uses it instead of allocating scratch memory.
        """
        if transform is None and self._chain.views:
            transform = self._transform
        steps = steps_of(transform)
        outlines = None if transform is None else tuple(map(outline_of, steps))
        if (
            workspace is None
            and (again := self._repeats.run(None, outlines, x, out, steps)) is not None
        ):
            return again
        source, planned = view_of(x, "x"), self._output
        check_like(source, self._source, "x")
        chain = self._chain if transform is None else self._chain_of(steps, out)
        if out is None:
            place = place_for(source, *chain.views)
            result = result_for(self._settings, place, planned.shape, planned.nominal, None, None)
        else:
            result = Result.given(out, "out")
        output = result.view
        check_like(output, planned, "with no out, the result" if out is None else "out")
        views, lent = [output, source, *chain.views], NO_WORKSPACE
        if workspace is not None:
            views.append(Result.given(workspace, "workspace").view)
            lent = self._memory_of(views[-1])
        if len(self._natives) == 1:
            job = functools.partial(self._natives[0].run, lent)
            run(job, (source.address, output.address, chain.native), *views)
            native = self._chain.native
            make = (lambda _: native) if transform is None else chain.maker(source.place)
            if workspace is None and make and None not in (outlines or ()):
                self._repeats.keep(
                    None,
                    outlines,
                    (x, out),
                    (source, output),
                    lambda address, to, steps, context: job(address, to, make(steps), context),
                )
            return result.finish()
        if source.may_overlap(output):
            source = copy_with_strides(source)
        for each, part, into in zip(self._natives, source.parts(), output.parts(), strict=True):
            run(each.run, (lent, part.address, into.address, chain.native), *views)
        return result.finish()

    def _chain_of(self, transform: Transform, out: Array) -> Chain:
        chain = Chain(transform, out if len(self._natives) > 1 else None, self._chain.items)
        for number, fields in enumerate(zip(chain.views, self._chain.views, strict=False)):
            check_like(*fields, f"field {number} of the transform")
        return chain

    def _memory_of(self, workspace: View) -> tuple[int, int]:
        (begin, end), size = workspace.span(), workspace.size * workspace.dtype.itemsize
        if size < self.workspace_bytes:
            raise ArgumentError(f"workspace has {size} bytes; it needs {self.workspace_bytes}")
        if size and end - begin != size:
            raise ArgumentError(f"workspace has the strides {workspace.strides}; it must be dense")
        begin += -begin % WORKSPACE_ALIGNMENT
        return (begin, end - begin) if self.workspace_bytes else NO_WORKSPACE

    @functools.cached_property
    def workspace_bytes(self) -> int:
        """The bytes of scratch memory that a call needs, whatever the values in its transform."""
        aligned = max(native.workspace_bytes() for native in self._natives)
        return aligned and aligned + WORKSPACE_ALIGNMENT

    @property
    def device(self) -> str:
        """The device that the plan runs on, "cpu" or "cuda:N"."""
        return self._natives[0].device()

    def path(self) -> str:
        """Describes the implementation that runs the planned transform, for people to read."""
        return self._natives[0].path()

    def __repr__(self) -> str:
        return f"<Plan from {self._source.shape} to {self._output.shape}, on {self.path()}>"
