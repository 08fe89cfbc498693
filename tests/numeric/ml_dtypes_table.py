"""Prints what ml_dtypes and en_dtypes make of the narrow formats, for ml_dtypes_test.cpp.

    ml_dtypes_table.py PACKAGE FORMAT BITS

The output is the f32 bits of every code, then the code of every bf16 pattern. Exits 3 if the package is missing.
"""

import importlib
import sys

try:
    import numpy as np

    dtype = getattr(importlib.import_module(sys.argv[1]), sys.argv[2])
except (ImportError, AttributeError):
    sys.exit(3)

bits = int(sys.argv[3])
code_type = np.uint16 if bits == 16 else np.uint8
with np.errstate(all="ignore"):
    values = np.arange(1 << bits).astype(code_type).view(dtype).astype(np.float32)
    inputs = (np.arange(1 << 16, dtype=np.uint32) << 16).view(np.float32)
    codes = inputs.astype(dtype).view(code_type)
print(*values.view(np.uint32), *codes)
