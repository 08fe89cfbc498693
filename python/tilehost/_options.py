"""Run-time options, for the length of a `with` block. They apply to every thread."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from . import _native


@contextmanager
def options(
    *,
    check: bool | None = None,
    threads: int | None = None,
    timeout: float | None = None,
) -> Iterator[None]:
    """Overrides TILEHOST_CHECK, TILEHOST_THREADS and TILEHOST_TIMEOUT (in seconds)."""
    if threads is not None and not 1 <= threads <= 1024:
        raise ValueError(f"threads must be from 1 to 1024, not {threads}")
    if timeout is not None and not 0 <= timeout <= 1e9:
        raise ValueError(f"timeout must be from 0 to 1e9 seconds, not {timeout}")
    before = _native.get_options()
    _native.set_options(
        before[0] if check is None else bool(check),
        before[1] if threads is None else threads,
        before[2] if timeout is None else timeout,
    )
    try:
        yield
    finally:
        _native.set_options(*before)


@contextmanager
def timeline(path: str | os.PathLike[str]) -> Iterator[None]:
    """Records the block's launches in a file that Perfetto opens."""
    try:
        _native.begin_timeline(os.fspath(path))
    except RuntimeError as error:
        raise OSError(str(error)) from None
    try:
        yield
    finally:
        _native.end_timeline()
