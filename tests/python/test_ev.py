"""tilehost.ev against NumPy."""

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tilehost import ev

X = np.random.default_rng(1).normal(size=(5, 7, 20)).astype(np.float32)
SCALES = np.linspace(10, 90, 7, dtype=np.float32)
ZEROS = np.arange(7) - 3


@pytest.mark.parametrize(
    ("rounding", "function"),
    [("even", np.rint), ("zero", np.trunc), ("up", np.ceil), ("down", np.floor)],
)
def test_quantize_a_strided_view(rounding, function):
    x = X[::-1, :, ::3].T
    expected = np.clip(function(x * np.float32(80)) + 5, -127, 127)
    q = ev.quantize(x, 80, 5, rounding=rounding, saturation="symmetric")
    assert q.dtype == np.int8
    assert_array_equal(q, expected)


def test_parameters_along_an_axis():
    q = ev.quantize(X, SCALES, ZEROS, axis=-2, dtype=np.int16)
    assert_array_equal(q, np.rint(X * SCALES[:, None]) + ZEROS[:, None])
    expected = (q - ZEROS[:, None]).astype(np.float32) / SCALES[:, None]
    assert_array_equal(ev.dequantize(q, SCALES, ZEROS, axis=1), expected)


def test_cast():
    assert_array_equal(ev.cast(X, ml_dtypes.bfloat16), X.astype(ml_dtypes.bfloat16))
    assert ev.cast(X[:0], np.float16).shape == (0, 7, 20)


def test_tiles_go_by_channel_first():
    x = np.arange(12, dtype=np.int8).reshape(3, 4)
    tiled = ev.tessellate(x, ev.Tiling((2, 2), alignment=4))
    assert tiled.data.tolist() == [0, 1, 4, 5, 8, 9, 0, 0, 2, 3, 6, 7, 10, 11, 0, 0]
    assert_array_equal(ev.detessellate(tiled), x)


@pytest.mark.parametrize("channels", ["compact", "padded_c16", "cblock16"])
def test_fused_forms_equal_their_parts(channels):
    tiling = ev.Tiling((2, 4, 3), channels=channels, channel_axis=1)
    q = ev.quantize(X, SCALES, 1, axis=1)
    tiled = ev.quantize_tessellate(X, tiling, SCALES, 1, axis=1)
    assert_array_equal(tiled.data, ev.tessellate(q, tiling).data)
    assert_array_equal(
        ev.dequantize(tiled, 3, dtype=np.float16), ev.dequantize(q, 3, dtype=np.float16)
    )


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (lambda: ev.quantize(X, 0), "scale: must be finite and positive"),
        (lambda: ev.quantize(X, SCALES), "needs an axis"),
        (lambda: ev.quantize(X, SCALES, axis=0), "broadcast"),
        (lambda: ev.quantize(X, 1, 0.5), "32-bit integer"),
        (lambda: ev.quantize(X, 1, axis=3), "no axis 3"),
        (lambda: ev.quantize(X.astype(float), 1), "not float64"),
        (lambda: ev.tessellate(X, ev.Tiling((2, 2))), "rank"),
        (
            lambda: ev.detessellate(
                ev.Tiled(np.zeros(3, np.uint8), (4,), np.int8, ev.Tiling((2,)))
            ),
            "nbytes: is 3",
        ),
    ],
)
def test_refusals(request_, message):
    with pytest.raises(ValueError, match=message):
        request_()
