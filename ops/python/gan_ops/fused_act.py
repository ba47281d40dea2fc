"""bias_act under the names that StyleGAN2's PyTorch ports use."""

from typing import SupportsFloat, SupportsIndex

import torch

from ._arguments import integer, real
from .bias_act import bias_act

__all__ = ["FusedLeakyReLU", "fused_leaky_relu"]


def fused_leaky_relu(
    x: torch.Tensor,
    bias: torch.Tensor | None = None,
    negative_slope: SupportsFloat = 0.2,
    scale: SupportsFloat = 2**0.5,
) -> torch.Tensor:
    """scale * leaky_relu(x + bias, negative_slope), with `bias` laid along dimension 1 and used in x's dtype."""
    if isinstance(bias, torch.Tensor) and isinstance(x, torch.Tensor) and bias.dtype is not x.dtype:
        bias = bias.to(x.dtype)
    return bias_act(x, bias, 1, "lrelu", real("negative_slope", negative_slope), real("scale", scale))


class FusedLeakyReLU(torch.nn.Module):
    """fused_leaky_relu with a parameter `bias` that starts at zero."""

    bias: torch.nn.Parameter | None

    def __init__(
        self,
        channels: SupportsIndex,
        bias: bool = True,
        negative_slope: SupportsFloat = 0.2,
        scale: SupportsFloat = 2**0.5,
    ) -> None:
        super().__init__()
        self.channels = integer("channels", channels)
        if self.channels < 0:
            raise ValueError(f"channels must be at least 0, but is {channels!r}")
        self.negative_slope = real("negative_slope", negative_slope)
        self.scale = real("scale", scale)
        self.register_parameter("bias", torch.nn.Parameter(torch.zeros(self.channels)) if bias else None)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return fused_leaky_relu(x, self.bias, self.negative_slope, self.scale)

    def extra_repr(self) -> str:
        return (
            f"{self.channels}, bias={self.bias is not None}, negative_slope={self.negative_slope}, scale={self.scale}"
        )
