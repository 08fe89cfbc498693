"""Calls that succeed, and arguments that are refused."""

import ctypes
import json
import struct
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest

import tilehost


def rows(count, dtype=np.float32):
    return np.arange(count * 64).reshape(count, 64).astype(dtype)


def test_arrays_are_used_in_place(pto):
    x, y = rows(100), np.zeros((100, 64), np.float32)
    pto.scale[100](y, x, 3, True)
    np.testing.assert_array_equal(y, 3 * x)


def test_arguments_may_overlap(pto):
    x = rows(3)
    pto.scale[1](x[2], x, 2, True)
    pto.scale[2](x[:2], x[:2], -1, True)
    np.testing.assert_array_equal(x, [-rows(3)[0], -rows(3)[1], 2 * rows(3)[0]])


class Tiling(ctypes.Structure):
    _fields_ = (("rows", ctypes.c_int), ("weight", ctypes.c_float))


@pytest.mark.parametrize(
    "tiling",
    [Tiling(7, 0.5), struct.pack("if", 7, 0.5), np.array((7, 0.5), "i4,f4")],
    ids=["ctypes", "bytes", "numpy"],
)
def test_every_kind_of_parameter_arrives(pto, tiling):
    out, narrow = np.zeros(7), np.array([1.5], ml_dtypes.bfloat16)
    narrow.flags.writeable = False
    pto.echo[1](out, narrow, -128, 2**63, 0.1, tiling, np.int64(-3))
    assert out.tolist() == [1.5, -128, 2**63, float(np.float16(0.1)), 7, 0.5, -3]


def test_template_kernels_and_wrappers(pto):
    x = rows(1, np.float16)
    pto.kernel("scale_as<half, 2>")[1](x, x, 1.5)
    np.testing.assert_array_equal(x, 3 * rows(1))
    y = rows(1, np.int32)
    assert pto.kernel("launch_scale<int>")(y, -2) is None
    np.testing.assert_array_equal(y, -2 * rows(1))
    z = rows(5)
    assert pto.scale_twice(z, 5, 2, None) == 10
    np.testing.assert_array_equal(z, 4 * rows(5))
    assert repr(pto.kernel("inner::nothing")) == "inner::nothing()"
    with pytest.raises(RuntimeError, match="a negative count"):
        pto.scale_twice(z, -1, 2, None)


def test_threads_take_turns(pto):
    def work(factor):
        x = rows(8)
        for _ in range(50):
            pto.scale[8](x, rows(8), factor, True)
        return x

    with ThreadPoolExecutor(4) as pool:
        for factor, x in enumerate(pool.map(work, range(8))):
            np.testing.assert_array_equal(x, factor * rows(8))


def test_pytorch_tensors(pto):
    torch = pytest.importorskip("torch")
    x, y = torch.arange(192.0).reshape(3, 64), torch.zeros(2, 64)
    pto.scale[2](y, x[1:], 2, True)
    assert torch.equal(y, 2 * x[1:])
    out = torch.zeros(7, dtype=torch.float64)
    pto.echo[1](out, torch.tensor([2.5]).bfloat16(), 0, 0, 0, bytes(8), 0)
    assert out[0] == 2.5
    with pytest.raises(tilehost.CheckError, match="out-of-bounds"):
        pto.scale[1](y, x[0, :63], 2, True)
    with pytest.raises(ValueError, match="not contiguous"):
        pto.scale[1](y, x.T, 2, True)


X = rows(1)
BF16 = np.zeros(1, ml_dtypes.bfloat16)
OUT = np.zeros(7)


@pytest.mark.parametrize(
    ("name", "arguments", "error", "message"),
    [
        ("scale", (X, X, 1), TypeError, "takes 4 arguments, not 3"),
        ("scale", (X, OUT, 1, True), TypeError, "argument 2 of .* not float64"),
        ("scale", (X, [1.0], 1, True), TypeError, "an array or a tensor, not list"),
        ("scale", (X, X[:, ::2], 1, True), ValueError, "not C-contiguous"),
        ("scale", (X, X.astype(">f4"), 1, True), TypeError, "array of >f4"),
        ("scale", (np.frombuffer(bytes(256), "f"), X, 1, 1), ValueError, "read-only"),
        ("scale", (X, X, "1", True), TypeError, "argument 3 .* a number"),
        ("scale", (X, X, 1, 0.5), TypeError, "a bool, not float"),
        ("echo", (OUT, BF16, 128, 0, 0, bytes(8), 0), OverflowError, "128 is out of"),
        ("echo", (OUT, BF16, 0, -1, 0, bytes(8), 0), OverflowError, "argument 4"),
        ("echo", (OUT, BF16, 0.5, 0, 0, bytes(8), 0), TypeError, "integer"),
        ("echo", (OUT, BF16, 0, 0, 0, bytes(4), 0), ValueError, "8 bytes, not 4"),
    ],
)
def test_wrong_arguments(pto, name, arguments, error, message):
    with pytest.raises(error, match=message):
        getattr(pto, name)[1](*arguments)


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda m: m.scale[0], ValueError, "1 to 65535 blocks"),
        (lambda m: m.scale[1, 2], ValueError, "1 to 65535 blocks"),
        (lambda m: m.scale(X, X, 1, True), TypeError, r"scale\[grid\]"),
        (lambda m: m.scale_twice[1], TypeError, "not a kernel"),
        (lambda m: m.scale_as, TypeError, r'kernel\("scale_as<...>"\)'),
        (lambda m: m.takes_callback, TypeError, "no value for void"),
        (lambda m: m.scale_row, AttributeError, "it has divide, echo"),
        (lambda m: m.kernel("absent<1>"), tilehost.CompileError, "absent"),
    ],
)
def test_wrong_calls(pto, misuse, error, message):
    with pytest.raises(error, match=message):
        misuse(pto)


def test_timeline(pto, tmp_path):
    with tilehost.timeline(tmp_path / "t.json"):
        pto.scale[2](rows(2), rows(2), 1, True)
    pto.scale[2](rows(2), rows(2), 1, True)
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    assert [event["name"] for event in events].count("TMULS") == 2
    with pytest.raises(OSError, match="cannot write"), tilehost.timeline(tmp_path):
        pass
