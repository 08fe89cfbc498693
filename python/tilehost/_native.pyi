from collections.abc import Sequence
from typing import Literal, TypeAlias

_Memory: TypeAlias = tuple[int, int]
_Found: TypeAlias = tuple[str, list[bytes]] | None

version: str

class Type:
    spelling: str
    kind: str
    is_pointer: bool
    is_const: bool
    size: int
    def encode(self, value: float, /) -> int: ...

class Function:
    name: str
    calling: Literal["plain", "blocks", "index space"]
    types: list[Type]
    def call(
        self, blocks: int, values: Sequence[bytes], arrays: Sequence[_Memory], /
    ) -> tuple[bytes, _Found]: ...

class TpcKernel:
    def launch(
        self,
        index_space: Sequence[int],
        arrays: Sequence[_Memory],
        layouts: Sequence[tuple[int, Sequence[int]]],
        scalars: bytes,
        /,
    ) -> _Found: ...

class EvTensor:
    def place(self, address: int, size: int, origin: int, /) -> None: ...
    def set_strides(self, strides: Sequence[int], /) -> None: ...
    def set_tiles(
        self, sizes: Sequence[int], alignment: int, flags: int, channel_axis: int, /
    ) -> None: ...
    def set_scale(self, scale: float, zero_point: int, /) -> None: ...
    def set_scales(self, axis: int, count: int, scales: int, zeros: int, /) -> None: ...
    def tiled_bytes(self) -> int: ...

def load(library: bytes, /) -> list[Function]: ...
def load_tpc(library: bytes, /) -> TpcKernel: ...
def address_of(array: object, /) -> int: ...
def get_options() -> tuple[bool, int, float]: ...
def set_options(check: bool, threads: int, timeout: float, /) -> None: ...
def begin_timeline(path: str, /) -> None: ...
def end_timeline() -> None: ...
def ev_tensor(dtype: int, shape: Sequence[int], /) -> EvTensor: ...
def ev_run(
    operation: int,
    source: EvTensor,
    target: EvTensor,
    rounding: int,
    saturation: int,
    /,
) -> None: ...
