"""The example kernels, checked against NumPy: pytest examples/test_kernels.py"""

from pathlib import Path

import numpy as np
import pytest

import tilehost

HERE = Path(__file__).parent
random = np.random.default_rng(0)


@pytest.fixture(scope="module")
def add_bias():
    return tilehost.compile(HERE / "ascendc_add_bias.asc").add_bias


@pytest.mark.parametrize("blocks", [1, 8])
def test_add_bias(add_bias, blocks):
    x = random.standard_normal((4096, 50), np.float32)
    bias = random.standard_normal(50, np.float32)
    y = np.empty_like(x)
    add_bias[blocks](x, bias, y)
    np.testing.assert_array_equal(y, np.maximum(x + bias, 0))


def test_a_short_array_is_caught(add_bias):
    x = np.zeros((4096, 50), np.float32)
    with pytest.raises(tilehost.CheckError) as raised:
        add_bias[8](x, np.zeros(49, np.float32), np.empty_like(x))
    assert raised.value.findings[0].kind == "out-of-bounds"


def test_stochastic_rounding_is_unbiased():
    quantize = tilehost.compile(HERE / "stochastic_quantize.c", arch="gaudi2").main
    x = np.full((64, 1024), 0.13, np.float32)
    q = np.empty(x.shape, np.int8)
    quantize[1024 // 256, 64](x, q, 10.0)
    assert set(q.flat) == {1, 2}
    assert q.mean() == pytest.approx(1.3, abs=0.02)
