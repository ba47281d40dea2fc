"""Writes the latent files in this folder with NumPy and PyTorch, for a model whose w has 6 rows of 7."""

import pickle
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

# Banks of directions. Direction k is row k of the first latent.
bank = w[0, :4]
ones = np.ones(4, np.float32)
torch.save({"ckpt": "model.pt", "eigvec": torch.from_numpy(bank.T.copy())}, here / "factor.pt")
torch.save(
    {"mean": torch.zeros(1, 7), "comp": torch.from_numpy(bank[:, None].copy()), "std": torch.ones(4)}, here / "e4e.pt"
)
np.savez_compressed(here / "ganspace_w.npz", act_comp=-bank[:, None], lat_comp=bank[:, None], lat_stdev=2 * ones)
np.savez_compressed(here / "ganspace_z.npz", act_comp=bank[:, None], lat_comp=-bank[:, None], lat_stdev=ones)
np.savez_compressed(here / "ganspace_z_conv.npz", act_comp=w, lat_comp=bank[:, None], lat_stdev=ones)
named = {
    "name": "smile",
    "lat_comp": bank[:1],
    "latent_space": "W",
    "edit_type": "latent",
    "edit_start": 2,
    "edit_end": 4,
}
named["sigma_range"] = np.float64(2)
(here / "named.pkl").write_bytes(pickle.dumps(named, protocol=3))
(here / "named_z.pkl").write_bytes(pickle.dumps(named | {"latent_space": "Z"}, protocol=3))
(here / "named_activation.pkl").write_bytes(pickle.dumps(named | {"edit_type": "activation"}, protocol=3))
