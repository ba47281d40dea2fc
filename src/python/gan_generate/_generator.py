"""NVIDIA's Generator, as modules that hold no weights and call the C++ model."""

import operator
import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, SupportsIndex

import torch
from gan_ops._library import HAS_CUDA_KERNELS  # It checks torch, and loads the operators that our library links.

from ._loss_scaling import with_loss_scaling

torch.classes.load_library(str(Path(__file__).with_name("libgan_generate.so")))

NoiseMode = Literal["const", "random", "none"]


class _Model:
    """The C++ model. It never changes, so copies of a Generator share it."""

    def __init__(self, network: str) -> None:
        self.native: Any = torch.classes.gan_generate.Model(network)
        self.sizes: dict[str, int] = self.native.sizes()

    def __deepcopy__(self, memo: object) -> "_Model":
        return self


class Mapping(torch.nn.Module):
    w_avg: torch.Tensor | None

    def __init__(self, model: _Model) -> None:
        super().__init__()
        self._model = model
        self.z_dim, self.c_dim = model.sizes["z_dim"], model.sizes["c_dim"]
        self.w_dim, self.num_ws = model.sizes["w_dim"], model.sizes["num_ws"]
        self.register_buffer("w_avg", model.native.w_avg())

    def forward(
        self,
        z: torch.Tensor,
        c: torch.Tensor | None = None,
        truncation_psi: float = 1,
        truncation_cutoff: int | None = None,
    ) -> torch.Tensor:
        """Maps z, [N, z_dim], and a one-hot c, [N, c_dim], to ws, [N, num_ws, w_dim]."""
        label = c.float() if c is not None and self.c_dim > 0 else None
        ws: torch.Tensor = self._model.native.mapping(z.float(), label, float(truncation_psi), truncation_cutoff)
        return ws


class Input(torch.nn.Module):
    """StyleGAN3's input, whose `transform` moves and turns the picture."""

    transform: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("transform", torch.eye(3))


class Synthesis(torch.nn.Module):
    def __init__(self, model: _Model) -> None:
        super().__init__()
        self._model = model
        self.w_dim, self.num_ws = model.sizes["w_dim"], model.sizes["num_ws"]
        self.img_resolution, self.img_channels = model.sizes["img_resolution"], model.sizes["img_channels"]
        if model.sizes["has_transform"]:
            self.input = Input()

    def forward(self, ws: torch.Tensor, noise_mode: NoiseMode = "random", force_fp32: bool = False) -> torch.Tensor:
        """Draws ws as float32 [N, C, H, W], from about -1 to 1. It is differentiable in ws."""
        transform = self.input.transform.float().expand(len(ws), 3, 3).contiguous() if hasattr(self, "input") else None

        def draw(ws: torch.Tensor) -> torch.Tensor:
            image: torch.Tensor = self._model.native.synthesis(ws.float(), transform, noise_mode, force_fp32)
            return image

        needs_scaling = ws.is_cuda and not force_fp32 and ws.requires_grad and torch.is_grad_enabled()
        return with_loss_scaling(draw, ws) if needs_scaling else draw(ws)


class Generator(torch.nn.Module):
    """What `load` returns. Its weights are constants, so it has no parameters."""

    _place: torch.Tensor

    def __init__(self, network: str) -> None:
        super().__init__()
        self._model = _Model(network)
        self.mapping = Mapping(self._model)
        self.synthesis = Synthesis(self._model)
        self.z_dim, self.c_dim = self.mapping.z_dim, self.mapping.c_dim
        self.w_dim, self.num_ws = self.mapping.w_dim, self.mapping.num_ws
        self.img_resolution, self.img_channels = self.synthesis.img_resolution, self.synthesis.img_channels
        self.register_buffer("_place", torch.empty(0), persistent=False)

    @property
    def device(self) -> torch.device:
        return self._place.device

    def forward(
        self,
        z: torch.Tensor,
        c: torch.Tensor | None = None,
        truncation_psi: float = 1,
        truncation_cutoff: int | None = None,
        noise_mode: NoiseMode = "random",
        force_fp32: bool = False,
    ) -> torch.Tensor:
        ws = self.mapping(z, c, truncation_psi, truncation_cutoff)
        image: torch.Tensor = self.synthesis(ws, noise_mode, force_fp32)
        return image

    def render(
        self,
        seeds: Iterable[SupportsIndex],
        truncation_psi: float = 1,
        truncation_cutoff: int | None = None,
        class_idx: int | None = None,
        noise_mode: NoiseMode = "const",
        force_fp32: bool = False,
    ) -> torch.Tensor:
        """The pictures that the program makes of these seeds, as uint8 [N, H, W, C] on this module's device."""
        if hasattr(self.synthesis, "input") and self.synthesis.input.transform.tolist() != torch.eye(3).tolist():
            raise ValueError("render does not apply synthesis.input.transform. Call G(z) instead.")
        numbers = [operator.index(seed) for seed in seeds]
        pictures: torch.Tensor = self._model.native.render(
            self.device, numbers, float(truncation_psi), truncation_cutoff, class_idx, noise_mode, force_fp32
        )
        return pictures


def load(name_or_path: str | os.PathLike[str] = "demo", device: torch.device | str | int | None = None) -> Generator:
    """Opens whatever `--network` does, and runs nothing in it. The default device is the GPU, if there is one."""
    if device is None:
        device = "cuda" if HAS_CUDA_KERNELS and torch.cuda.is_available() else "cpu"
        if torch.cuda.is_available() and not HAS_CUDA_KERNELS:
            warnings.warn("gan_generate was built without CUDA. `pip install -v .` says why.", stacklevel=2)
    return Generator(os.fspath(name_or_path)).to(torch.device(device)).eval()
