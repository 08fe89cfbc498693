"""Starts the commands. It is apart from `tilehost` so that they need not import NumPy."""

import os
import signal
import sys


def _become(name: str) -> None:
    packages = os.path.dirname(os.path.dirname(__file__))
    command = os.path.join(packages, "tilehost", "bin", name)
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(command, [command, *sys.argv[1:]])


def tilehost() -> None:
    _become("tilehost")


def compiler() -> None:
    _become("tilehost-c++")
