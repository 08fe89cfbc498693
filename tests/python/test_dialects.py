"""TPC-C and XeTLA, and the options of compile. The example covers Ascend C."""

import shutil

import numpy as np
import pytest

import tilehost


def test_tpc_takes_the_last_axis_as_dimension_0(fixtures):
    module = tilehost.compile(fixtures / "affine.c", arch="gaudi2")
    x = np.arange(5 * 100, dtype=np.float32).reshape(5, 100)
    y = np.zeros_like(x)
    for _ in range(2):
        with pytest.raises(tilehost.CheckError, match="two index-space members"):
            module.main[2, 5](x, -3, y, 2, True)
        module.main[2, 5](x, -3, y, 2, False)
        np.testing.assert_array_equal(y, 2 * x - 3)
    with pytest.raises(TypeError, match=r"argument 3 of main\(tensor, char, tensor"):
        module.main[1](x, 1, 2.0, y, False)
    with pytest.raises(ValueError, match="8-byte elements"):
        module.main[1](x.astype(float), 1, y, 2.0, False)
    with pytest.raises(ValueError, match="1 to 5 sizes"):
        module.main[-1]


def test_xetla_through_a_wrapper(fixtures, press_ctrl_c):
    module = tilehost.compile(fixtures / "xetla_kernels.cpp")
    x = np.ones((8, 16), np.float32)
    with pytest.raises(tilehost.CheckError, match="out-of-bounds"):
        module.double_rows(x.ravel()[:-1], 8, False)
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c()
        module.double_rows(x, 8, True)
    x[:] = 3
    module.double_rows(x, 8, False)
    assert (x == 6).all()


def test_options_and_an_awkward_file(fixtures, tmp_path):
    folder = tmp_path / "my 内核"
    folder.mkdir()
    shutil.copy(fixtures / "pto_kernels.cpp", folder / "shared.hpp")
    source = tmp_path / "a kernel.cpp"
    source.write_bytes('\ufeff// 缩放\r\n#include "shared.hpp"\r\n'.encode())
    module = tilehost.compile(
        source, arch="a5", core="vec", defines={"OFFSET": 10}, include_dirs=[folder]
    )
    x = np.ones(64, np.float32)
    module.scale[1](x, x, 1, True)
    assert (x == 11).all()


def test_an_edit_is_seen_and_errors_raise(tmp_path):
    source, other = tmp_path / "k.cpp", tmp_path / "other.cpp"
    source.write_text('int number(); extern "C" int get() { return number(); }')
    for value in (1, 2):
        other.write_text(f"int number() {{ return {value}; }}")
        assert tilehost.compile(source, other).get() == value
    with pytest.raises(tilehost.CompileError, match="undefined reference"):
        tilehost.compile(source)
    with pytest.raises(tilehost.CompileError, match="unknown architecture 'a9'"):
        tilehost.compile(source, arch="a9")
    source.write_text("\n__global__ void kernel() { oops; }")
    with pytest.raises(tilehost.CompileError, match=r"k\.cpp:2:.*oops"):
        tilehost.compile(source)
    with pytest.raises(FileNotFoundError):
        tilehost.compile(tmp_path / "absent.cpp")
