"""Whatever the arguments, a call gives the right answer or a `texwarp.Error`.

Other tests compare sound calls on dense arrays with peers.
`--hypothesis-profile=thorough` runs more cases.
"""

import numpy as np
import pytest
from comparing import TOLERANCES, assert_agree, range_of
from hypothesis import given
from hypothesis import strategies as st
from random_calls import CALLS, lengths, values
from scipy import ndimage as peer

import texwarp

pytestmark = pytest.mark.filterwarnings("ignore")

DICE = st.randoms(use_true_random=True)
WILD_FLOATS = [np.nan, np.inf, -np.inf, 1e308, -1e308, 1e30, -1e17, 5e-324, 0.0]
# As a length, each is either small or too large for any machine.
WILD_NUMBERS = [*WILD_FLOATS, 0, -1, 2**45, 2**62, 2**63, -(2**63), 10**30, 10**400]
MISFITS = [None, "", "x", (), [[1], [2, 3]], 1j, {}, np.empty((0, 2)), np.ones((1,) * 5)]
FENCE = 0xA5


def spoiled(dice, value):
    if dice.random() < 0.15:
        return dice.choice(MISFITS)
    if isinstance(value, np.ndarray) and value.size and value.dtype.kind in "fc":
        if value.ndim and dice.random() < 0.2:
            return value.take([], dice.randrange(value.ndim))
        value = value.copy()
        for _ in range(dice.choice([1, 1, 5])):
            value.flat[dice.randrange(value.size)] = dice.choice(WILD_FLOATS)
        return value
    if isinstance(value, tuple):
        return tuple(dice.choice([each, dice.choice(WILD_NUMBERS)]) for each in value)
    return dice.choice(WILD_NUMBERS)


def laid_out(dice, array, memory=None):
    """A copy within `memory`, in any order of axes, with gaps, backward, unaligned or swapped."""
    dtype = array.dtype.newbyteorder(dice.choice("=====S"))
    memory = np.full(1 << 12, FENCE, "u1") if memory is None else memory
    start, step, strides = dice.choice([0, 0, 0, 16, 1]), dtype.itemsize, [0] * array.ndim
    for axis in dice.sample(range(array.ndim), array.ndim):
        step *= dice.choice([1, 1, 2])
        strides[axis] = dice.choice([step, step, -step])
        start += max(-strides[axis] * (array.shape[axis] - 1), 0)
        step *= max(array.shape[axis], 1)
    if step + 16 > memory.size:
        memory = np.full(step + 16, FENCE, "u1")
    copy = np.ndarray(array.shape, dtype, memory, start, strides)
    copy[...] = array
    return copy


def outcome(function, arguments):
    try:
        return function(**arguments)
    except texwarp.Error as error:
        assert len(str(error)) > 10
        return error


def assert_same(ours, plain, arguments):
    if isinstance(plain, Exception) or isinstance(ours, Exception):
        assert type(ours) is type(plain), (ours, plain)
        return
    ours = ours.astype(plain.dtype)
    assert ours.shape == plain.shape
    if plain.dtype.kind in "fc":
        # Layouts choose among paths, which round in different ways.
        data = [each for each in arguments.values() if isinstance(each, np.ndarray)]
        tolerance = TOLERANCES[plain.real.dtype] * min(range_of(plain, *data), 1e308)
        np.testing.assert_allclose(ours, plain, rtol=0, atol=tolerance)
    else:
        np.testing.assert_allclose(ours.astype(float), plain.astype(float), rtol=1e-12, atol=1)


@pytest.mark.parametrize("draw", CALLS)
@given(dice=DICE)
def test_no_layout_and_no_overlap_changes_the_result(draw, dice):
    function, out_name, arguments = draw(dice)
    arrays = [name for name, value in arguments.items() if isinstance(value, np.ndarray)]
    moved = {name: laid_out(dice, arguments[name]) for name in arrays}
    for name in {"array", "input", "src", "y"} & set(arrays) if dice.random() < 0.2 else ():
        moved[name] = np.broadcast_to(moved[name][:1], moved[name].shape)
        arguments[name] = np.array(moved[name], arguments[name].dtype)
    plain = function(**arguments)
    if out_name is None or dice.random() < 0.3:
        assert_same(function(**arguments | moved), plain, arguments)
        return

    shared = dice.choice([None, *arrays])
    out = laid_out(dice, np.zeros_like(plain))
    if shared:
        moved[shared] = laid_out(dice, arguments[shared], out.base)
    around = out.base.copy()
    ours = outcome(function, arguments | moved | {out_name: out})
    if shared in ("t", "points", "coordinates", "field") and isinstance(ours, texwarp.Error):
        assert "overlap" in str(ours)
        return
    assert_same(ours, plain, arguments)
    assert ours is out
    start = out.ctypes.data - out.base.ctypes.data
    np.ndarray(out.shape, out.dtype, around, start, out.strides)[...] = out
    assert around.tobytes() == out.base.tobytes()


@pytest.mark.parametrize("draw", CALLS)
@given(dice=DICE)
def test_wild_arguments_get_an_answer_or_an_error(draw, dice):
    function, _, arguments = draw(dice)
    # As anywhere in Python, a switch takes whatever is true or false.
    for name in dice.sample(
        [name for name in arguments if name != "antialias"], dice.choice([1, 1, 2])
    ):
        arguments[name] = spoiled(dice, arguments[name])
    first, second = (outcome(function, arguments) for _ in range(2))
    if isinstance(first, Exception):
        assert str(first) == str(second)
    else:
        np.testing.assert_array_equal(first, second)


@given(dice=DICE)
def test_wild_points_get_the_fill_value_and_spoil_no_others(dice):
    rank, order = dice.randint(1, 4), dice.randint(1, 5)
    image = values(dice, lengths(dice, rank), dice.choice(["f4", "f8"]))
    points = abs(values(dice, (70, rank))) / 100 * np.subtract(image.shape, 1)
    expected = peer.map_coordinates(image, points.T, order=order)
    for row in dice.sample(range(70), 20):
        points[row, dice.randrange(rank)], expected[row] = dice.choice(WILD_FLOATS[:-2]), 7
    ours = texwarp.ndimage.map_coordinates(image, points.T, order=order, cval=7)
    assert_agree(ours, expected, image, 7)
    if rank < 4:
        kernel = f"bspline{order}" if order > 1 else "linear"
        f = texwarp.Interpolant(image, kernel=kernel, outside="fill", fill=7)
        assert_agree(f(points), expected, image, 7)


def test_an_output_whose_elements_overlap_is_refused():
    image = np.ones((3, 3))
    for strides in ((0, 8), (8, 8)):
        with pytest.raises(texwarp.Error, match="overlap"):
            texwarp.resample(image, None, out=np.ndarray((3, 3), "f8", np.empty(9), 0, strides))


def test_short_axes_do_not_multiply_the_work():
    """SciPy's 6^30 taps would all fall on these two samples."""
    image = np.reshape([1.0, 3.0], (2, *[1] * 29))
    middle = texwarp.ndimage.map_coordinates(image, np.full((30, 1), 0.5), order=5, mode="mirror")
    assert middle == pytest.approx([2])
