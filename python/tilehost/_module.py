"""Compiling a kernel file, and finding what it defines."""

import hashlib
import os
import subprocess
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from . import _native
from ._functions import Function

_Path = str | os.PathLike[str]
_COMPILER = Path(_native.__file__).parent / "bin" / "tilehost-c++"

# By content. A library is never unloaded, so each is loaded once.
_libraries: dict[bytes, tuple[bytes, dict[str, _native.Function]]] = {}


class CompileError(Exception):
    """The compiler refused the source or the options. The message is all that it said."""


class CompileWarning(UserWarning):
    """What the compiler said of a source that it accepted."""


def _build(
    arguments: list[str], folder: str
) -> tuple[bytes, dict[str, _native.Function]]:
    with subprocess.Popen(
        [_COMPILER, *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as compiler:
        library, errors = compiler.communicate()
    said = errors.decode(errors="replace").rstrip()
    if compiler.returncode != 0:
        raise CompileError(said or f"the compiler's status is {compiler.returncode}")
    if said:
        warnings.warn(said, CompileWarning, stacklevel=4)
    key = hashlib.sha256(library).digest()
    if key not in _libraries:
        _libraries[key] = library, {each.name: each for each in _native.load(library)}
    return _libraries[key]


class Module:
    """A compiled file. Its kernels and `extern "C"` functions are its attributes."""

    def __init__(self, arguments: list[str]) -> None:
        self._arguments = arguments
        self._folder = os.getcwd()
        self._library, self._exports = _build(["--module", *arguments], self._folder)
        self._functions: dict[str, Function] = {}

    def kernel(self, name: str) -> Function:
        """Any kernel or host function, by its C++ name, such as "scale<float, 64>".

        One that is not an attribute costs another compile of the file.
        """
        if name not in self._functions:
            library, exports = self._library, self._exports
            if name not in exports:
                if any(each.calling == "index space" for each in exports.values()):
                    raise ValueError(f"a TPC-C kernel is named main, not {name}")
                if not name.strip():
                    raise ValueError("the name is empty")
                arguments = [f"--module={name}", *self._arguments]
                library, exports = _build(arguments, self._folder)
            self._functions[name] = Function(exports[name], library)
        return self._functions[name]

    def __getattr__(self, name: str) -> Function:
        exports = vars(self).get("_exports", {})
        if name not in exports:
            raise AttributeError(
                f"the module has no kernel or extern \"C\" function '{name}'; "
                f"it has {', '.join(exports) or 'none'}"
            )
        function = vars(self)[name] = self.kernel(name)
        return function

    def __dir__(self) -> list[str]:
        return ["kernel", *filter(str.isidentifier, self._exports)]


def compile(
    path: _Path,
    *others: _Path,
    arch: str | None = None,
    core: Literal["vec", "cube", "mix"] | None = None,
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[_Path] = (),
    flags: Iterable[str] = (),
) -> Module:
    """Compiles a PTO, Ascend C, TPC-C or XeTLA file, or takes it from the cache.

    `others` are further sources, objects and libraries to link. A macro whose value is
    None is defined with none. `flags` are any other options of tilehost-c++.
    """
    for name, words in ("include_dirs", include_dirs), ("flags", flags):
        if isinstance(words, str):
            raise TypeError(f"{name} takes a list, not one string")
    files = [os.path.abspath(file) for file in (path, *others)]
    for file in files:
        os.stat(file)
    arguments = [f"--arch={arch}"] if arch else []
    arguments += [f"--core={core}"] if core else []
    for name, value in (defines or {}).items():
        text = int(value) if isinstance(value, bool) else value
        arguments.append(f"-D{name}" if value is None else f"-D{name}={text}")
    arguments += [f"-I{os.path.abspath(folder)}" for folder in include_dirs]
    # A language applies to the files after it, and a library to those before it.
    options = list(flags)
    libraries = [flag for flag in options if flag.startswith("-l")]
    arguments += [flag for flag in options if flag not in libraries]
    return Module([*arguments, *files, *libraries])
