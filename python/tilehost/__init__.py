"""Runs accelerator kernels on NumPy arrays and PyTorch tensors, and checks them."""

from . import _native, ev
from ._findings import CheckError, CheckWarning, Finding, Frame, Note
from ._functions import Function
from ._module import CompileError, CompileWarning, Module, compile
from ._options import options, timeline

__version__ = _native.version

__all__ = [
    "CheckError",
    "CheckWarning",
    "CompileError",
    "CompileWarning",
    "Finding",
    "Frame",
    "Function",
    "Module",
    "Note",
    "compile",
    "ev",
    "options",
    "timeline",
]
