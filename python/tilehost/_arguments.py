"""Python values as the bytes of C++ parameters."""

import ctypes
import functools
import operator
import struct
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from . import _native

# The kinds of `_native.Type` that have a format in the struct module.
_FORMATS = {"bool": "?", "f32": "f", "f64": "d"} | {
    f"{sign}{bits}": letter if sign == "i" else letter.upper()
    for sign in "iu"
    for bits, letter in {8: "b", 16: "h", 32: "i", 64: "q"}.items()
}

# The arrays that a pointer takes, by their names in NumPy, ml_dtypes and PyTorch.
# Unsigned integers also carry the bits of the floats that host code has no type for.
_DTYPES = {
    "bool": ("bool",),
    "i16": ("int16",),
    "i32": ("int32",),
    "i64": ("int64",),
    "i8": ("int8",),
    "u16": ("uint16", "float16", "bfloat16"),
    "u32": ("uint32",),
    "u64": ("uint64",),
    "f16": ("float16",),
    "bf16": ("bfloat16",),
    "f32": ("float32",),
    "f64": ("float64",),
    "f8e4m3": ("float8_e4m3fn", "uint8"),
    "f8e5m2": ("float8_e5m2", "uint8"),
    "f8e8m0": ("float8_e8m0fnu", "uint8"),
    "hif8": ("hifloat8", "uint8"),
    "i4x2": ("uint8", "int8"),
    "f4e2m1x2": ("uint8", "float4_e2m1fn_x2"),
    "f4e1m2x2": ("uint8",),
}


class Array(NamedTuple):
    address: int
    size: int
    shape: tuple[int, ...]
    itemsize: int
    dtype: str


@functools.cache
def _name_of(dtype: np.dtype[Any]) -> str:
    if dtype.hasobject or not dtype.isnative:
        raise TypeError(f"a kernel cannot use an array of {dtype}")
    return str(dtype.name)


def array_of(value: Any, writable: bool) -> Array:
    """Describes a NumPy array or a CPU PyTorch tensor, and copies nothing."""
    if isinstance(value, np.ndarray):
        flags = value.flags
        if not flags.c_contiguous:
            raise ValueError("the array is not C-contiguous")
        if writable and not flags.writeable:
            raise ValueError("the array is read-only, and the parameter is not const")
        address, dtype = _native.address_of(value), _name_of(value.dtype)
        return Array(address, value.nbytes, value.shape, value.itemsize, dtype)
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(value, torch.Tensor):
        raise TypeError(f"expected an array or a tensor, not {type(value).__name__}")
    if not value.is_cpu or not value.is_contiguous():
        raise ValueError("the tensor is not contiguous on the CPU")
    itemsize, dtype = value.element_size(), str(value.dtype).removeprefix("torch.")
    size = value.numel() * itemsize
    return Array(value.data_ptr(), size, value.shape, itemsize, dtype)


def pointer_reader(kind: str, is_const: bool) -> Callable[[Any], tuple[int, int]]:
    """Gives an argument's address and size. Pointers to bytes, void and structs take any."""
    dtypes = _DTYPES.get(kind)
    accepted: set[np.dtype[Any]] = set()

    def read(value: Any) -> tuple[int, int]:
        # Describing an array in full takes longer than a small launch.
        is_numpy = isinstance(value, np.ndarray)
        if is_numpy and value.dtype in accepted:
            flags = value.flags
            if flags.c_contiguous and (is_const or flags.writeable):
                return _native.address_of(value), value.nbytes
        if value is None:
            return 0, 0
        array = array_of(value, not is_const)
        if dtypes is not None and array.dtype not in dtypes:
            raise TypeError(f"expected an array of {dtypes[0]}, not {array.dtype}")
        if is_numpy:
            accepted.add(value.dtype)
        return array.address, array.size

    return read


def _number(value: Any) -> float:
    if isinstance(value, (str, bytes)):
        raise TypeError(f"expected a number, not {type(value).__name__}")
    return float(value)


def _truth(value: Any) -> bool:
    if not isinstance(value, (int, np.bool_)):
        raise TypeError(f"expected a bool, not {type(value).__name__}")
    return bool(value)


def value_packer(parameter: _native.Type) -> Callable[[Any], bytes]:
    kind, size = parameter.kind, parameter.size

    def pack_struct(value: Any) -> bytes:
        if isinstance(value, (np.ndarray, np.void)):
            data = value.tobytes()
        elif isinstance(value, (bytes, bytearray, ctypes.Structure, ctypes.Union)):
            data = bytes(value)
        else:
            raise TypeError(f"expected a struct's bytes, not {type(value).__name__}")
        if len(data) != size:
            raise ValueError(f"expected {size} bytes, not {len(data)}")
        return data

    def pack_integer(value: Any) -> bytes:
        try:
            return operator.index(value).to_bytes(size, sys.byteorder, signed=signed)
        except OverflowError:
            raise OverflowError(f"{value} is out of range") from None

    if kind == "struct":
        return pack_struct
    if kind == "bool":
        return lambda value: bytes([_truth(value)])
    if kind in ("f32", "f64"):
        return lambda value: struct.pack(_FORMATS[kind], _number(value))
    signed = kind in _FORMATS and kind.startswith("i")
    if kind in _FORMATS or kind.endswith("x2"):
        return pack_integer
    return lambda value: pack_integer(parameter.encode(_number(value)))


def result_reader(result: _native.Type) -> Callable[[bytes], Any]:
    if result.kind == "void":
        return lambda data: None
    if result.kind in _FORMATS:
        layout = struct.Struct(_FORMATS[result.kind])
        return lambda data: layout.unpack(data)[0]
    return bytes
