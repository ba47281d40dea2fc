"""Writes the samples beside this file. Every array of numbers counts up from 0 in row-major order."""

from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
COUNTING = np.arange(24).reshape(2, 3, 4)

for version in 1, 2, 3:
    with open(HERE / f"version{version}.npy", "wb") as file:
        np.lib.format.write_array(file, COUNTING.astype("<f4"), version=(version, 0))

CODES = ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
np.savez_compressed(
    HERE / "types.npz",
    **{f"little_{code}": COUNTING.astype("<" + code) for code in CODES},
    **{f"big_column_major_{code}": np.asfortranarray(COUNTING.astype(">" + code)) for code in CODES},
)
np.savez(
    HERE / "mixed.npz",
    w=COUNTING.astype("<f4"),
    scalar=np.float64(0),
    empty=np.zeros((0, 3)),
    flags=np.array([False, True]),
    objects=np.array({"w": 1}),
    records=np.zeros(1, dtype=[("w", "<f4")]),
    text=np.array(["w"]),
)
