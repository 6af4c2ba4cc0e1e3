"""The corners of DLPack and `__cuda_array_interface__`. Host memory plays the GPU's."""

import ctypes
import gc
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from comparing import noise

import texwarp

IMAGE = noise((4, 6), "f4")
CUDA, PINNED, ROCM, MANAGED = 2, 3, 10, 13
# Where the fields of a DLManagedTensorVersioned lie.
FIELDS = {
    "major": (0, ctypes.c_uint32),
    "flags": (24, ctypes.c_uint64),
    "data": (32, ctypes.c_uint64),
    "code": (52, ctypes.c_uint8),
    "lanes": (54, ctypes.c_uint16),
    "strides": (64, ctypes.c_uint64),
    "byte_offset": (72, ctypes.c_uint64),
}
pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Producer:
    """Gives NumPy's capsule, with some of its fields changed."""

    def __init__(self, array, device=CUDA, **fields):
        self.array, self.device, self.fields = array, device, fields

    def __dlpack_device__(self):
        return self.device, 0

    def __dlpack__(self, stream=None, **options):
        assert stream == (1 if self.device in (CUDA, MANAGED) else None)
        capsule = self.array.__dlpack__(**options)
        for name, value in self.fields.items():
            offset, kind = FIELDS[name]
            kind.from_address(pointer_in(capsule, b"dltensor_versioned") + offset).value = value
        return capsule


class OldProducer(Producer):
    def __dlpack__(self, stream=None):
        return super().__dlpack__(stream)


def interface(array, **entries):
    return SimpleNamespace(__cuda_array_interface__=array.__array_interface__ | entries)


def copied(given, out=None):
    out = np.zeros_like(IMAGE) if out is None else out
    return texwarp.resample(given, None, kernel="nearest", device="cpu", out=out)


@pytest.mark.parametrize(
    "given",
    [
        OldProducer(IMAGE),
        Producer(IMAGE, MANAGED),
        Producer(IMAGE, PINNED),
        Producer(np.broadcast_to(IMAGE, IMAGE.shape)),
        Producer(IMAGE, strides=0),
        Producer(IMAGE, data=IMAGE.ctypes.data - 256, byte_offset=256),
        interface(IMAGE, strides=None, stream=2),
        interface(IMAGE, data=(IMAGE.ctypes.data, True), mask=None),
    ],
)
def test_what_is_read(given):
    np.testing.assert_array_equal(copied(given), IMAGE)


def test_any_stride_for_one_row_and_no_address_for_no_points():
    row = copied(interface(IMAGE[:1], strides=(7, 4)), np.zeros((1, 6), "f4"))
    np.testing.assert_array_equal(row, IMAGE[:1])
    points, out = interface(np.zeros((0, 2)), data=(0, False)), np.zeros(0)
    assert texwarp.Interpolant(IMAGE, device="cpu")(points, out) is out


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (Producer(IMAGE, lanes=2), r"lanes \(2, 32, 2\)"),
        (Producer(IMAGE, code=4), r"\(4, 32, 1\)"),
        (Producer(IMAGE, major=2), "version is 2"),
        (OldProducer(np.broadcast_to(IMAGE, IMAGE.shape)), "cannot be taken through DLPack"),
        (interface(IMAGE, strides=(4,)), "faulty"),
        (interface(IMAGE, data=None), "faulty"),
        (interface(IMAGE, strides=(24, 3)), "split its elements"),
        (interface(IMAGE, typestr=">f4"), ">f4"),
        (interface(IMAGE, mask=interface(IMAGE)), "mask"),
    ],
)
def test_what_is_refused(given, words):
    with pytest.raises(texwarp.Error, match=words):
        copied(given)


def test_an_interface_that_names_no_stream_gives_way_to_dlpack():
    class Pending(Producer):
        def __dlpack__(self, **options):
            self.array[...] = IMAGE
            return super().__dlpack__(**options)

    given = Pending(np.zeros_like(IMAGE))
    given.__cuda_array_interface__ = given.array.__array_interface__ | {"version": 2}
    np.testing.assert_array_equal(copied(given), IMAGE)
    given.__cuda_array_interface__["data"] = (given.array.ctypes.data, True)
    with pytest.raises(texwarp.Error, match="read-only"):
        copied(IMAGE, given)


def test_an_array_on_rocm_is_not_taken_for_cudas():
    given = Producer(IMAGE, ROCM)
    given.__cuda_array_interface__ = IMAGE.__array_interface__
    with pytest.raises(texwarp.Error, match="ROCm"):
        copied(given)


def test_an_output_that_is_read_only_or_a_copy_is_left_alone():
    out = np.zeros_like(IMAGE)
    read_only = interface(out, data=(out.ctypes.data, True))
    for given in (Producer(out, flags=1), Producer(out, flags=2), read_only):
        with pytest.raises(texwarp.Error, match="read-only"):
            copied(IMAGE, given)
    assert not out.any()


def test_each_tensor_goes_back_to_its_producer_once():
    image = IMAGE.copy()
    references = sys.getrefcount(image)
    copied(Producer(image))
    copied(OldProducer(image))
    for fields in ({"major": 2}, {"lanes": 2}):
        with pytest.raises(texwarp.Error):
            copied(Producer(image, **fields))
    gc.collect(1)
    assert sys.getrefcount(image) == references
