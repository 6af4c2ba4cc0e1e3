"""Times a job as a user meets it, by texwarp and by its peers, and checks each output."""

import importlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from results import Result, Timing

import texwarp

from .job import Call, Job, Peer, texwarp_call
from .reference import Probes

PEERS = {"PyTorch": "torch_peer", "CuPy": "cupy_peer", "CV-CUDA": "cvcuda_peer", "NPP": "npp_peer"}

SECONDS_A_RUN = 0.02
RUNS = 5
MOST_RUNS = 15

# The bounds of docs/accuracy.md. White noise changes by about its range in a sample, so an error
# of position counts in full.
MOST_ERROR = {"exact": 1e-5, "double": 1e-11, "fast": 5e-2, "position": 1e-4}
# Enough for the texture unit's weights and for 8-bit steps between passes. A wrong job on noise
# is off by over 0.1, or by several times this once it is low-passed.
MOST_PEER_ERROR = 1.2e-2


def timed(name: str, call: Call, device: Any) -> tuple[Timing, Any]:
    """Wall time a call, over runs with one wait each, until the last few runs agree."""
    wait = torch.cuda.synchronize if device.type == "cuda" else lambda: None

    def seconds_a_call(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        return (time.perf_counter() - start) / calls

    seconds_a_call(1)
    calls = max(2, round(SECONDS_A_RUN / seconds_a_call(2)))
    times = [1e3 * seconds_a_call(calls) for _ in range(RUNS)]
    while not Timing.of(name, times[-RUNS:]).is_settled and len(times) < MOST_RUNS:
        times.append(1e3 * seconds_a_call(calls))
    output = call()
    wait()
    return Timing.of(name, times[-RUNS:]), output


def tensor_of(array: Any) -> Any:
    return array if isinstance(array, torch.Tensor) else torch.from_dlpack(array)


def in_words(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"


def most_error(job: Job, probes: Probes) -> float:
    if job.array.dtype == torch.float64:
        return MOST_ERROR["double"]
    is_affine = all(isinstance(step, texwarp.Affine) for step in job.steps)
    rounding = 0 if job.array.is_floating_point() else 0.5 / probes.range
    return MOST_ERROR[job.precision] + rounding + (0 if is_affine else MOST_ERROR["position"])


def ours(row: str, job: Job, array_of: Callable[[Any], Any] = lambda tensor: tensor) -> Result:
    timing, output = timed("texwarp", texwarp_call(job, array_of), job.array.device)
    result, probes, errors = Result(row, timing, path=texwarp.path()), Probes(job), []
    if job.through == "derivatives":
        output, gradients = output
        errors.append(probes.gradient_errors(tensor_of(gradients)).max())
    timing.error = float(np.max([*errors, *probes.errors(job.planar(tensor_of(output)))]))
    if not timing.error <= most_error(job, probes):
        result.fault = "the output is wrong"
    return result


def peer_timing(peer: Peer) -> Timing:
    job = peer.job
    timing, output = timed(peer.name, peer.call, job.array.device)
    planar = (peer.planar or job.planar)(tensor_of(output))
    # Which of these a library calls cubic varies with the function, and they cost the same.
    cubics = ["keys", "catmull-rom"]
    tried = [Probes(job.but(kernel=k)) for k in (cubics if job.kernel in cubics else [job.kernel])]
    timing.error = float(np.min([each.errors(planar)[each.undisputed()].max() for each in tried]))
    return timing


@dataclass
class Rivals:
    """The peers that did a job right, quickest first, and what became of the others."""

    timed: list[tuple[Timing, Callable[[Any], Any]]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def _add(self, peer: Peer) -> None:
        try:
            timing = peer_timing(peer)
        except Exception as error:
            self.notes.append(f"{peer.name} failed with {in_words(error)}")
            return
        if timing.error is not None and timing.error <= MOST_PEER_ERROR:
            self.timed.append((timing, peer.array_of))
        else:
            self.notes.append(f"{peer.name} takes {timing.ms:.3g} but is off by {timing.error:.0e}")

    @classmethod
    def at(cls, job: Job, libraries: list[str]) -> "Rivals":
        rivals = cls()
        for library in libraries:
            try:
                for peer in importlib.import_module(f".{PEERS[library]}", __package__).peers(job):
                    rivals._add(peer)
            except ImportError:
                rivals.notes.append(f"{library} is absent")
            except Exception as error:
                rivals.notes.append(f"{library} failed with {in_words(error)}")
        rivals.timed.sort(key=lambda each: each[0].ms)
        rivals.notes += [f"{timing.name} takes {timing.ms:.3g}" for timing, _ in rivals.timed[1:]]
        return rivals
