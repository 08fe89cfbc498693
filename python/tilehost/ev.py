"""SiMa's EV operations on arrays. The scale multiplies: q = round(x * scale) + zero_point.

Inputs may have any strides, and are not copied. A refused request raises ValueError.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native

Rounding = Literal["even", "zero", "up", "down"]
Saturation = Literal["clamp", "symmetric", "wrap"]

# The codes of EvTensorAbi.h and tilehost/ev.h.
_TESS, _DETESS, _QUANTIZE, _DEQUANTIZE, _QUANTTESS, _DETESSDEQUANT = range(1, 7)
_CAST = 8
_INTEGERS = {"int8": 1, "int16": 2, "int32": 3, "uint8": 7, "uint16": 8, "uint32": 9}
_DTYPES = _INTEGERS | {"bfloat16": 4, "float16": 5, "float32": 6}
_ROUNDINGS = {"zero": 1, "even": 2, "up": 3, "down": 4}
_SATURATIONS = {"clamp": 0, "symmetric": 256, "wrap": 257}
_CHANNELS = {"compact": 0, "padded_c16": 2, "cblock16": 4}


@dataclass(frozen=True)
class Tiling:
    """A tessellated layout: a tile's size on each axis, and how a tile is stored."""

    sizes: tuple[int, ...]
    alignment: int = 0
    channels: Literal["compact", "padded_c16", "cblock16"] = "compact"
    channel_axis: int = -1


@dataclass(frozen=True)
class Tiled:
    """The bytes of a tessellated tensor, and what they hold."""

    data: NDArray[np.uint8]
    shape: tuple[int, ...]
    dtype: DTypeLike
    tiling: Tiling


def _code(what: str, codes: Mapping[str, int], name: str) -> int:
    if name not in codes:
        raise ValueError(f"{what} must be one of {', '.join(codes)}, not {name}")
    return codes[name]


def _axis(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise ValueError(f"an array of {rank} dimensions has no axis {axis}")
    return axis % rank


def _tensor(dtype: DTypeLike, shape: tuple[int, ...]) -> _native.EvTensor:
    dtype = np.dtype(dtype)
    name = dtype.name if dtype.isnative else dtype.str
    return _native.ev_tensor(_code("dtype", _DTYPES, name), shape)


def _tiles(
    dtype: DTypeLike, shape: tuple[int, ...], tiling: Tiling
) -> _native.EvTensor:
    tensor = _tensor(dtype, shape)
    channels = _code("channels", _CHANNELS, tiling.channels)
    axis = _axis(tiling.channel_axis, len(shape))
    tensor.set_tiles(tiling.sizes, tiling.alignment, channels, axis)
    return tensor


def _describe(value: NDArray[Any] | Tiled) -> _native.EvTensor:
    if isinstance(value, Tiled):
        if not value.data.flags.c_contiguous:
            raise ValueError("the bytes of a tiled tensor must be contiguous")
        tensor = _tiles(value.dtype, value.shape, value.tiling)
        tensor.place(_native.address_of(value.data), value.data.nbytes, 0)
        return tensor
    tensor = _tensor(value.dtype, value.shape)
    tensor.set_strides(value.strides)
    reaches = [max(n - 1, 0) * stride for n, stride in zip(value.shape, value.strides)]
    back = -sum(reach for reach in reaches if reach < 0)
    size = sum(map(abs, reaches)) + value.itemsize
    tensor.place(_native.address_of(value) - back, size, back)
    return tensor


def _empty_tiles(shape: tuple[int, ...], dtype: DTypeLike, tiling: Tiling) -> Tiled:
    data = np.empty(_tiles(dtype, shape, tiling).tiled_bytes(), np.uint8)
    return Tiled(data, shape, np.dtype(dtype), tiling)


def _run(
    operation: int,
    source: NDArray[Any] | Tiled,
    target: NDArray[Any] | Tiled,
    affine: tuple[ArrayLike, ArrayLike, int | None] | None = None,
    rounding: Rounding = "even",
    saturation: Saturation = "clamp",
) -> None:
    read, written = _describe(source), _describe(target)
    if affine is not None:
        integers = written if operation in (_QUANTIZE, _QUANTTESS) else read
        scales, given, axis = np.asarray(affine[0], np.float32), affine[1], affine[2]
        zeros = np.asarray(given).astype(np.int32)
        if not np.array_equal(zeros, given):
            raise ValueError("a zero point must be a 32-bit integer")
        if axis is None:
            if scales.ndim or zeros.ndim:
                raise ValueError("an array of scales or zero points needs an axis")
            integers.set_scale(float(scales), int(zeros))
        else:
            axis = _axis(axis, len(source.shape))
            count = source.shape[axis]
            scales, zeros = (np.full(count, each) for each in (scales, zeros))
            addresses = map(_native.address_of, (scales, zeros))
            integers.set_scales(axis, count, *addresses)
    round_mode = _code("rounding", _ROUNDINGS, rounding)
    saturate_mode = _code("saturation", _SATURATIONS, saturation)
    _native.ev_run(operation, read, written, round_mode, saturate_mode)


def quantize(
    x: ArrayLike,
    scale: ArrayLike,
    zero_point: ArrayLike = 0,
    *,
    axis: int | None = None,
    dtype: DTypeLike = np.int8,
    rounding: Rounding = "even",
    saturation: Saturation = "clamp",
) -> NDArray[Any]:
    """Floats to integers. With an `axis`, each index on it may have its own parameters."""
    source = np.asarray(x)
    result = np.empty(source.shape, dtype)
    _run(_QUANTIZE, source, result, (scale, zero_point, axis), rounding, saturation)
    return result


def dequantize(
    q: ArrayLike | Tiled,
    scale: ArrayLike,
    zero_point: ArrayLike = 0,
    *,
    axis: int | None = None,
    dtype: DTypeLike = np.float32,
) -> NDArray[Any]:
    """(q - zero_point) / scale. A tiled tensor is detessellated in the same pass."""
    source = q if isinstance(q, Tiled) else np.asarray(q)
    result = np.empty(source.shape, dtype)
    operation = _DETESSDEQUANT if isinstance(q, Tiled) else _DEQUANTIZE
    _run(operation, source, result, (scale, zero_point, axis))
    return result


def cast(
    x: ArrayLike,
    dtype: DTypeLike,
    *,
    rounding: Rounding = "even",
    saturation: Saturation = "clamp",
) -> NDArray[Any]:
    """Converts between any two element types."""
    source = np.asarray(x)
    result = np.empty(source.shape, dtype)
    _run(_CAST, source, result, None, rounding, saturation)
    return result


def tessellate(x: ArrayLike, tiling: Tiling) -> Tiled:
    """Lays an array out in tiles."""
    source = np.asarray(x)
    result = _empty_tiles(source.shape, source.dtype, tiling)
    _run(_TESS, source, result)
    return result


def detessellate(tiled: Tiled) -> NDArray[Any]:
    """The inverse of `tessellate`."""
    result = np.empty(tiled.shape, tiled.dtype)
    _run(_DETESS, tiled, result)
    return result


def quantize_tessellate(
    x: ArrayLike,
    tiling: Tiling,
    scale: ArrayLike,
    zero_point: ArrayLike = 0,
    *,
    axis: int | None = None,
    dtype: DTypeLike = np.int8,
    rounding: Rounding = "even",
    saturation: Saturation = "clamp",
) -> Tiled:
    """`quantize` and `tessellate` in one pass."""
    source = np.asarray(x)
    result = _empty_tiles(source.shape, dtype, tiling)
    _run(_QUANTTESS, source, result, (scale, zero_point, axis), rounding, saturation)
    return result
