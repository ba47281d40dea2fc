"""Writes the latent files in this folder with NumPy and PyTorch, for a model whose w has 6 rows of 7."""

from pathlib import Path

import numpy as np
import torch

here = Path(__file__).parent
# Latent n, row r, column c holds (42 n + 7 r + c) / 64, which float16 keeps exactly.
w = np.arange(2 * 6 * 7, dtype=np.float32).reshape(2, 6, 7) / 64

np.save(here / "vector.npy", w[0, 0])
np.save(here / "row_float64.npy", w[0, :1].astype(np.float64))
np.save(here / "rows_column_major.npy", np.asfortranarray(w[0]))
np.save(here / "several_float16.npy", w.astype(np.float16))
np.save(here / "several_vectors.npy", w[:, :1])
np.save(here / "four_rows.npy", w[0, :4])
np.savez_compressed(here / "compressed.npz", steps=np.arange(3), w=w)
np.savez(here / "unnamed.npz", w[0])
np.savez(here / "ambiguous.npz", first=w[0], second=w[1])
torch.save(torch.from_numpy(w).requires_grad_(), here / "tensor.pt")
torch.save({"me.png": {"img": torch.zeros(3), "latent": torch.from_numpy(w[0])}}, here / "projector.pt")
