"""The kernel of tiles.cpp, launched from Python on NumPy arrays."""

import sys
import timeit
from pathlib import Path

import numpy as np

import tilehost

HERE = Path(__file__).parent
name = sys.argv[1]
rows, columns, tiles, blocks, launches = {
    "python_blocks": (16, 256, 3000, 1000, 1),
    "python_launches": (1, 64, 8, 8, 1000),
}[name]

module = tilehost.compile(HERE / "tiles.cpp", flags=["-std=c++20"])
layer = module.kernel(f"Layer<{rows}, {columns}, {columns}>")
x, z = np.random.default_rng(1).standard_normal((2, tiles * rows * columns), np.float32)
y = np.empty_like(x)
seconds = min(
    timeit.repeat(lambda: layer[blocks](y, x, z, tiles), number=launches, repeat=20)
)
np.testing.assert_array_equal(y, np.maximum(2 * x + z, 0))
print(name, seconds, module.CopySeconds(3 * y.nbytes * launches) / seconds, "of-floor")
