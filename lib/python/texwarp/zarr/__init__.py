"""`python -m texwarp.zarr IN OUT` resamples a Zarr or OME-Zarr store. It needs `texwarp[zarr]`."""

import contextlib
import functools
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np

try:
    import zarr  # noqa: F401
    from tqdm import tqdm
except ImportError as error:
    _advice = "texwarp.zarr needs Zarr and tqdm: pip install 'texwarp[zarr]'"
    raise (SystemExit if __name__ in sys.orig_argv else ImportError)(_advice) from error


from .._errors import Error
from . import _flags, _paths
from ._draft import Draft
from ._input import Input, left_out, open_input
from ._job import Job
from ._messages import printable, say
from ._output import write_group
from ._placing import place_image, place_label
from ._run import workers_at

__all__ = ["main"]
__dir__ = __all__.copy

# The flags that may differ when an interrupted job is resumed.
_FLAGS_OF_A_RUN = {"output", "overwrite", "saturate", "scheduler", "threads", "device", "quiet"}


def _open(flags: Namespace, output: Path) -> tuple[str, Input]:
    """Opens the input, and returns its resolved path or URL with it."""
    path = _paths.local_path(flags.input)
    location = flags.input if path is None or "::" in flags.input else str(path.resolve())
    folder = path if path and path.is_dir() else None
    source = open_input(location, folder)
    if path is not None:
        _paths.check_apart(path, source.array_paths, output, flags.overwrite)
    if names := left_out(source, folder):
        say("note", f"left out, as no part of IN's pyramid or labels: {', '.join(names)}")
    return location, source


def _jobs(source: Input, flags: Namespace) -> list[Job]:
    placement = place_image(source.image, flags)
    jobs = [Job.for_image(placement, flags)]
    for name, label in source.labels.items():
        path = f"labels/{name}"
        placed = place_label(label, path, source.image, placement, flags)
        jobs.append(Job.for_label(placed, path, flags))
    if source.labels:
        say("note", f"the kernel label is used for the labels {', '.join(source.labels)}")
    return jobs


def _run(flags: Namespace) -> None:
    output = _paths.output_path(flags.output)
    location, source = _open(flags, output)
    jobs = _jobs(source, flags)
    for job in jobs:
        job.check(output, flags)
    options = {key: value for key, value in vars(flags).items() if key not in _FLAGS_OF_A_RUN}
    form = "\n".join(job.form() for job in jobs)
    with (
        workers_at(flags.scheduler, flags.threads) as workers,
        Draft(output, options | {"input": location}, flags.overwrite, form) as draft,
    ):
        if not draft.resumes:
            for job in jobs:
                job.create_arrays(draft.store)
            draft.begin(flags.task_memory * 1e6 if flags.task_memory else workers.task_bytes)
        stages = (each for job in jobs for each in job.stages(draft.store, draft.task_bytes))
        for number, (name, stage) in enumerate(stages):
            bar = functools.partial(tqdm, desc=printable(name), unit="block", disable=flags.quiet)
            with contextlib.closing(draft.record(number, stage.blocks)) as record:
                workers.complete(stage, record, bar)
        for job in jobs:
            job.describe(draft.store)
        if source.labels:
            ome = source.labels_ome | {"labels": list(source.labels)}
            zarr_format = source.image.array.metadata.zarr_format
            write_group(draft.store, "labels", zarr_format, ome, source.labels_others)
        draft.finish()


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status: 0 for success, 1 for a failed job, or 130
    after an interrupt. Bad usage raises SystemExit with the status 2."""
    flags = _flags.parse(sys.argv[1:] if arguments is None else arguments)
    try:
        # NumPy's overflow warnings are silenced, since grids that overflow are refused afterwards.
        with np.errstate(all="ignore"), warnings.catch_warnings():
            # Zarr's warnings quote names from the store, so they are escaped like other messages.
            warnings.showwarning = lambda message, *_, **__: say("warning", message)
            _run(flags)
    except KeyboardInterrupt:
        print("interrupted; the same command will resume", file=sys.stderr)
        return 130
    except Exception as error:
        # Catch everything, since codecs, file systems and clusters each have their own exceptions.
        kind = "" if isinstance(error, Error) else f"{type(error).__name__}: "
        say("error", f"{kind}{error}")
        return 1
    return 0
