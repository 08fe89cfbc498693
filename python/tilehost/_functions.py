"""Kernels and C functions as Python callables."""

import functools
import operator
import struct
from collections.abc import Callable
from typing import Any

from . import _native
from ._arguments import array_of, pointer_reader, result_reader, value_packer
from ._findings import announce

_MAX_BLOCKS = 65535
_TENSOR = "tilehost::tpc::names::tensor"
_pack_address = struct.Struct("P").pack
_ARGUMENT_ERRORS = (TypeError, ValueError, OverflowError)


def _spell(parameter: _native.Type) -> str:
    if parameter.spelling == _TENSOR:
        return "tensor"
    if (
        parameter.kind in ("struct", "unsupported")
        or "Float<" not in parameter.spelling
    ):
        return parameter.spelling
    return parameter.kind + "*" * parameter.is_pointer


class Function:
    """A kernel, launched as `kernel[grid](*arguments)`, or a host function, called plainly."""

    def __init__(self, native: _native.Function, library: bytes) -> None:
        self.name = native.name
        if not native.types:
            raise TypeError(
                f"{self.name} is a template or is overloaded; "
                f'name one instance, as in module.kernel("{self.name}<...>")'
            )
        result, *parameters = types = native.types
        self._native = native
        self._spellings = [_spell(parameter) for parameter in parameters]
        for each in types:
            if each.kind == "unsupported" or (each is result and each.is_pointer):
                raise TypeError(f"{self}: Python has no value for {each.spelling}")
        self._read_result = result_reader(result)
        self._calling = native.calling
        # Each parameter is either memory or a value.
        self._parameters: list[tuple[bool, Callable[[Any], Any]]] = []
        for each in parameters:
            if each.spelling == _TENSOR:
                self._parameters.append((True, lambda value: array_of(value, True)))
            elif each.is_pointer:
                self._parameters.append(
                    (True, pointer_reader(each.kind, each.is_const))
                )
            else:
                self._parameters.append((False, value_packer(each)))
        if self._calling == "index space":
            if any(each.is_pointer for each in parameters):
                raise TypeError(f"{self}: TPC-C takes arrays as tensors, not pointers")
            self._tpc = _native.load_tpc(library)

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(self._spellings)})"

    def __getitem__(self, grid: int | tuple[int, ...]) -> Callable[..., None]:
        """Takes a number of blocks; for TPC-C, the index space, dimension 0 first."""
        if self._calling == "blocks" and type(grid) is int and 1 <= grid <= _MAX_BLOCKS:
            return functools.partial(self._call, grid)
        if self._calling == "plain":
            raise TypeError(f"{self} is not a kernel; call it with no [grid]")
        sizes = [*map(operator.index, grid if isinstance(grid, tuple) else (grid,))]
        if self._calling == "index space":
            if not 1 <= len(sizes) <= 5 or not 0 <= min(sizes) <= max(sizes) < 2**31:
                raise ValueError(f"an index space is 1 to 5 sizes, not {grid}")
            return functools.partial(self._launch_tpc, sizes)
        if len(sizes) != 1 or not 1 <= sizes[0] <= _MAX_BLOCKS:
            raise ValueError(f"a grid is 1 to {_MAX_BLOCKS} blocks, not {grid}")
        return functools.partial(self._call, sizes[0])

    def __call__(self, *arguments: Any) -> Any:
        if self._calling != "plain":
            raise TypeError(f"{self} is a kernel; launch it as {self.name}[grid](...)")
        return self._call(0, *arguments)

    def _convert(self, arguments: tuple[Any, ...]) -> list[tuple[bool, Any]]:
        if len(arguments) != len(self._parameters):
            raise TypeError(
                f"{self} takes {len(self._parameters)} arguments, not {len(arguments)}"
            )
        converted: list[tuple[bool, Any]] = []
        try:
            for (is_memory, convert), value in zip(self._parameters, arguments):
                converted.append((is_memory, convert(value)))
        except _ARGUMENT_ERRORS as error:
            kind = next(each for each in _ARGUMENT_ERRORS if isinstance(error, each))
            raise kind(f"argument {len(converted) + 1} of {self}: {error}") from None
        return converted

    def _call(self, blocks: int, *arguments: Any) -> Any:
        values, arrays = [], []
        for is_memory, value in self._convert(arguments):
            if is_memory:
                arrays.append(value)
            values.append(_pack_address(value[0]) if is_memory else value)
        result, found = self._native.call(blocks, values, arrays)
        if found is not None:
            announce(*found)
        return self._read_result(result)

    def _launch_tpc(self, index_space: list[int], *arguments: Any) -> None:
        arrays, layouts, words = [], [], b""
        for is_memory, value in self._convert(arguments):
            if is_memory:
                arrays.append((value.address, value.size))
                layouts.append((value.itemsize, value.shape[::-1]))
            else:
                words += value + bytes(-len(value) % 4)
        found = self._tpc.launch(index_space, arrays, layouts, words)
        if found is not None:
            announce(*found)
