"""Runs a sampler inside a kernel that CuPy, PyCUDA or Numba compiles.

A thread reads one row `p` of the arguments, and writes one row `r` of the results.
"""

from typing import NamedTuple

import numpy as np
import pytest
from backends import need_gpu

import texwarp


class Column(NamedTuple):
    """One result, as an expression of `s` in C++ and of the functions of `to_numba` in Python."""

    cpp: str
    numba: str


def source_of(sampler, columns):
    stores = "".join(f"r[{n}] = {column.cpp};\n" for n, column in enumerate(columns))
    # The int puts the sampler at an offset that is no multiple of 8.
    return f"""#include <texwarp/device.cuh>
        extern "C" __global__ void probe(int width, {sampler.ctype} s, const double* in,
                                         double* out) {{
          const double* p = in + threadIdx.x * width;
          double* r = out + threadIdx.x * {len(columns)};
          {stores}
        }}"""


def with_cupy(sampler, rows, columns):
    cupy = need_gpu("cupy")
    options = (f"-I{texwarp.get_include()}",)
    probe = cupy.RawKernel(source_of(sampler, columns), "probe", options=options)
    out = cupy.empty((len(rows), len(columns)))
    probe((1,), (len(rows),), (np.int32(rows.shape[1]), sampler, cupy.asarray(rows), out))
    return out.get()


def with_pycuda(sampler, rows, columns):
    driver = pytest.importorskip("pycuda.driver", exc_type=ImportError)
    from pycuda.compiler import SourceModule

    driver.init()
    # The context of the other tests. The sample has one of PyCUDA's own.
    context = driver.Device(0).retain_primary_context()
    context.push()
    try:
        module = SourceModule(source_of(sampler, columns), include_dirs=[texwarp.get_include()])
        out = np.empty((len(rows), len(columns)))
        arguments = np.int32(rows.shape[1]), sampler, driver.In(rows), driver.Out(out)
        module.get_function("probe")(*arguments, block=(len(rows), 1, 1))
        return out
    finally:
        context.pop()


def numba_function(sampler, columns):
    from numba import cuda

    names = {column.numba.partition("(")[0] for column in columns}
    namespace = {"cuda": cuda} | {name: sampler.to_numba(name) for name in names}
    lines = [
        "def probe(rows, out):",
        "p, r = rows[cuda.threadIdx.x], out[cuda.threadIdx.x]",
        *(f"r[{n}] = {column.numba}" for n, column in enumerate(columns)),
    ]
    exec("\n  ".join(lines), namespace)
    return namespace["probe"]


def with_numba(sampler, rows, columns):
    cuda = need_gpu("numba.cuda")
    out = cuda.device_array((len(rows), len(columns)))
    cuda.jit(numba_function(sampler, columns))[1, len(rows)](cuda.to_device(rows), out)
    return out.copy_to_host()


TOOLKITS = {"cupy": with_cupy, "pycuda": with_pycuda, "numba": with_numba}
