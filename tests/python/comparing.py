"""Test data, and the promised agreement with a peer."""

import numpy as np

# As a share of the range. float16 holds 11 bits.
TOLERANCES = {np.dtype("f2"): 2.0**-10, np.dtype("f4"): 1e-5, np.dtype("f8"): 1e-10}


def noise(shape, dtype=np.float64, seed=0):
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return random.random(shape) < 0.5
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return random.integers(max(limits.min, -(2**40)), min(limits.max, 2**40), shape, dtype)
    values = random.uniform(-100, 100, (2, *shape))
    return (values[0] + 1j * values[1] if dtype.kind == "c" else values[0]).astype(dtype)


def range_of(*arrays):
    values = np.concatenate([np.ravel(a).astype(complex).view(float) for a in arrays])
    values = values[np.isfinite(values)]
    return max(np.ptp(values), abs(values).max()) if values.size else 0.0


def assert_agree(ours, theirs, *data, exact=False):
    """`data` gives the range; without it, `theirs` does."""
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    if exact:
        np.testing.assert_array_equal(ours, theirs)
    elif ours.dtype.kind in "iu":
        np.testing.assert_allclose(ours.astype(float), theirs.astype(float), rtol=0, atol=1)
    else:
        tolerance = TOLERANCES[ours.real.dtype] * range_of(*(data or [theirs]))
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance)
