import os
import signal
import threading
from pathlib import Path

import pytest

import tilehost

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(scope="session")
def fixtures():
    return FIXTURES


@pytest.fixture(scope="session")
def pto():
    return tilehost.compile(FIXTURES / "pto_kernels.cpp")


@pytest.fixture
def press_ctrl_c():
    """Sends this process SIGINT shortly, from a thread that needs the GIL to do so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    signal.signal(signal.SIGINT, before)
