"""The rows' arrays and transforms. PyTorch makes them on the device, as it compiles no kernel."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

import texwarp

Shape = tuple[int, ...]

# The lowest value and the range. int16 has the 12 bits of CT.
RANGES = {torch.uint8: (0, 255), torch.int16: (-1024, 4095)}
# Of the smooth field, in voxels.
FIELD_RMS = 4.0
FIELD_SPACING = 16

# Rows that follow each other share their arrays.
shared = functools.lru_cache(maxsize=6)


def oblique(grid: Shape, radians: float = 0.5) -> texwarp.Affine:
    """A turn about the centre; in 3-D about (1, 2, 3), as in the other benchmarks."""
    axis = (3, 2, 1) if len(grid) == 3 else None
    return texwarp.Affine.rotation(-radians, (np.array(grid) - 1) / 2, axis=axis)


def affines(items: int, grid: Shape, to: Shape) -> texwarp.Affine:
    """As in augmentation: each turns by up to 0.3 radians and scales by up to 10%."""
    random, matrices = np.random.default_rng(2), []
    for _ in range(items):
        axis = random.normal(size=3) if len(grid) == 3 else None
        matrix = texwarp.Affine.rotation(random.uniform(-0.3, 0.3), axis=axis).matrix.copy()
        matrix[:-1, :-1] *= random.uniform(0.9, 1.1)
        matrix[:-1, -1] = (np.array(grid) - 1 - matrix[:-1, :-1] @ (np.array(to) - 1)) / 2
        matrices.append(matrix)
    return texwarp.Affine(matrices)


def indices(grid: Shape, device: Any) -> Any:
    """As (*grid, rank), in double."""
    axes = [torch.arange(n, dtype=torch.float64, device=device) for n in grid]
    return torch.stack(torch.meshgrid(*axes, indexing="ij"), -1)


@dataclass(frozen=True)
class Data:
    device: str
    # Divides every length, for a quick trial of the rows.
    divisor: int = 1

    def sized(self, *lengths: int) -> Shape:
        return tuple(max(length // self.divisor, min(length, 16)) for length in lengths)

    def _drawn(self, draw: Any, shape: Shape) -> Any:
        generator = torch.Generator(self.device).manual_seed(1)
        return draw(shape, generator=generator, device=self.device)

    @shared
    def noise(self, *lengths: int, dtype: Any = torch.float32) -> Any:
        values = self._drawn(torch.rand, self.sized(*lengths))
        if dtype in RANGES:
            lowest, span = RANGES[dtype]
            values = values.mul_(span).add_(lowest).round_()
        return values.to(dtype)

    def _smooth(self, channels: int, grid: Shape, spacing: int) -> Any:
        knots = self._drawn(torch.randn, (1, channels, *(n // spacing + 2 for n in grid)))
        mode = "trilinear" if len(grid) == 3 else "bilinear"
        return torch.nn.functional.interpolate(knots, grid, mode=mode, align_corners=True)[0]

    @shared
    def blobs(self, *lengths: int) -> Any:
        """Eight labels, in regions about 32 voxels across."""
        return self._smooth(8, self.sized(*lengths), 32).argmax(0).to(torch.uint8)

    @shared
    def field(self, *lengths: int, rms: float = FIELD_RMS, dtype: Any = torch.float32) -> Any:
        vectors = self._smooth(len(lengths), self.sized(*lengths), FIELD_SPACING).mul_(rms)
        return texwarp.DisplacementField(vectors.movedim(0, -1).contiguous().to(dtype))

    def coarse_field(self, *lengths: int, step: int) -> Any:
        grid = tuple((n - 1) // step + 2 for n in self.sized(*lengths))
        vectors = self._smooth(len(grid), grid, FIELD_SPACING // step).mul_(FIELD_RMS)
        geometry = texwarp.Geometry(grid, spacing=step)
        return texwarp.DisplacementField(vectors.movedim(0, -1).contiguous(), geometry)

    @shared
    def coordinates(self, *lengths: int) -> Any:
        """The points to which `field` takes its grid."""
        vectors = self.field(*lengths).field
        return texwarp.CoordinateMap((indices(vectors.shape[:-1], self.device) + vectors).float())

    def deformation(self, length: int, points: int, items: Shape = ()) -> Any:
        """Over a cube, with `points` control points an axis."""
        spacing = self.sized(length)[0] / (points - 3)
        geometry = texwarp.Geometry((points,) * 3, spacing=spacing, origin=-spacing - 0.5)
        vectors = self._drawn(torch.randn, (*items, *geometry.shape, 3)).mul_(FIELD_RMS)
        return texwarp.BSplineDeformation(vectors, geometry)

    def perspective(self) -> Any:
        """That of G7, for a 4K frame, with y first."""
        matrix = np.array([[0.9848, 0.1736, -300], [-0.1736, 0.9848, 200], [2e-6, 1e-6, 1]])
        matrix[:2, 2] /= self.divisor
        return texwarp.Projective(matrix)
