"""Converts to and from nibabel and SimpleITK images, without importing either package."""

import sys
from typing import Any

import numpy as np
from numpy.lib import recfunctions

from .._arrays.masks import refuse_mask
from .._arrays.places import is_instance
from .._errors import ArgumentError, ArgumentTypeError, UnsupportedError
from ._native import existing, files, five_axes, is_file_name, with_axes
from ._scan import TO_RAS, Scan, axes_of, homogeneous, scan_of

# The header fields that are specific to a version of NIfTI, and so are not copied.
OWN_FIELDS = {"sizeof_hdr", "magic", "vox_offset", "unused_str"}


def is_nibabel(image: Any) -> bool:
    return is_instance(image, "nibabel.spatialimages", "SpatialImage")


def is_sitk(image: Any) -> bool:
    return is_instance(image, "SimpleITK", "Image")


def native_image(image: Any, name: str, *, values: bool = True) -> Any:
    """Converts `image` to a path, or to a native header that keeps its samples alive. With
    `values=False` only the grid matters, and the samples may be zeros."""
    if is_file_name(image):
        return existing(image)
    if isinstance(image, Scan):
        if values:
            refuse_mask(image.array, f"{name}.array")
        return image._held()
    if is_nibabel(image):
        return from_nibabel(image, name, values)
    if is_sitk(image):
        return from_sitk(image)
    raise ArgumentTypeError(
        f"{name} is a {type(image).__name__}; it must be a path, a Scan, or an image of nibabel or "
        "SimpleITK. Scan.from_affine makes a Scan of an array"
    )


def like(given: Any, header: Any, samples: Any) -> Any:
    """Converts a result to the same kind of image as `given`."""
    if is_nibabel(given):
        return to_nibabel(given, header, samples)
    return to_sitk(given, header, samples) if is_sitk(given) else scan_of(header, samples)


def from_nibabel(image: Any, name: str, values: bool) -> Any:
    if image.affine is None or image.ndim > 5:
        raise ArgumentError("a nibabel image needs an affine, and at most five axes")
    nibabel, stored = sys.modules["nibabel"], image.header
    # Every format's header is passed on as a NIfTI-2 header that holds the image's affine.
    fields = nibabel.Nifti2Header()
    if isinstance(stored, nibabel.Nifti1Header):
        for key in {*fields} & {*stored} - OWN_FIELDS:
            fields[key] = stored[key]
    else:
        fields.set_data_shape(image.shape)
        fields.set_zooms(stored.get_zooms())
        if isinstance(image, nibabel.MGHImage):
            fields.set_xyzt_units("mm", "msec")
    array = np.asanyarray(image.dataobj) if values else np.zeros(image.shape[:3], "u1", order="F")
    refuse_mask(array, f"{name}.dataobj")
    if array.dtype == np.float64 and nibabel.is_proxy(image.dataobj):
        # nibabel applies a file's scaling in double. Convert to float, which the command uses.
        array = array if image.get_data_dtype() == np.float64 else array.astype("f4")
    fields.set_data_shape(array.shape)
    fields.set_data_dtype(array.dtype if array.dtype.kind in "cV" else "f4")
    has_form = fields["sform_code"] or fields["qform_code"]
    if not has_form or not np.allclose(fields.get_best_affine(), image.affine, rtol=0, atol=1e-9):
        fields.set_qform(None)
        fields.set_sform(image.affine, int(fields["sform_code"]) or "aligned")
    header = files.Header.of_nifti(fields.binaryblock)
    axes = "xyztc"[: array.ndim]
    if array.dtype.kind in "cV":
        parts = recfunctions.structured_to_unstructured(array) if array.dtype.names else None
        array = np.stack([array.real, array.imag], -1) if parts is None else parts
        axes += "c"
    if header.nifti_channels != sorted(header.nifti_channels):
        array = array[..., header.nifti_channels]
    return header.with_samples(five_axes(array, axes))


def to_nibabel(given: Any, header: Any, samples: Any) -> Any:
    nibabel = sys.modules["nibabel"]
    fields = nibabel.Nifti2Header(header.nifti_block, check=False)
    axes, dtype = "xyztc"[: int(fields["dim"][0])], fields.get_data_dtype()
    if dtype.kind in "cV":
        samples = samples.view(dtype)
    elif header.nifti_channels != sorted(header.nifti_channels):
        samples = samples[..., header.nifti_channels]
    kind = type(given) if given.rw else nibabel.Nifti1Image
    if not issubclass(kind, nibabel.Nifti1Pair):
        result = kind(with_axes(samples, axes), TO_RAS @ homogeneous(header.rows), given.header)
        result.set_data_dtype(dtype)
        return result
    own = kind.header_class()
    for name in {*fields} & {*own} - OWN_FIELDS:
        own[name] = fields[name]
    return kind(with_axes(samples, axes), own.get_best_affine(), own)


def from_sitk(image: Any) -> Any:
    sitk, axes = sys.modules["SimpleITK"], image.GetDimension()
    direction = np.reshape(image.GetDirection(), (axes, axes))
    if axes > 4 or (axes == 4 and (direction[3, :3].any() or direction[:3, 3].any())):
        raise UnsupportedError("a SimpleITK image may have three axes in space, and one of time")
    rank, matrix = min(axes, 3), np.eye(4)
    matrix[:rank, :rank] = (direction * image.GetSpacing())[:rank, :rank]
    matrix[:rank, 3] = image.GetOrigin()[:rank]
    array = sitk.GetArrayViewFromImage(image)
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], -1)
    samples = five_axes(array, axes_of(rank, -1, axes == 4, array.ndim > axes))
    header = files.Header.plain().with_grid(samples, rank, matrix[:3].tolist())
    if axes == 4:
        header = header.with_seconds(len(samples), image.GetOrigin()[3], image.GetSpacing()[3])
    return header.with_samples(samples)


def to_sitk(given: Any, header: Any, samples: Any) -> Any:
    sitk, rank, has_frames = sys.modules["SimpleITK"], header.rank, samples.shape[0] > 1
    array = with_axes(samples, axes_of(rank, -1, has_frames, header.channels > 1))
    is_complex = "complex" in given.GetPixelIDTypeAsString()
    if is_complex:
        array = array[..., 0] + 1j * array[..., 1]
    result = sitk.GetImageFromArray(array, isVector=header.channels > 1 and not is_complex)
    rows, direction = np.array(header.rows)[:rank], np.eye(rank + has_frames)
    spacing = np.linalg.norm(rows[:, :rank], axis=0)
    direction[:rank, :rank] = rows[:, :rank] / spacing
    result.SetOrigin([*rows[:, 3], *given.GetOrigin()[3 : 3 + has_frames]])
    result.SetSpacing([*spacing, *given.GetSpacing()[3 : 3 + has_frames]])
    result.SetDirection(direction.ravel().tolist())
    return result
