"""Keeps the gradients of a float16 network within float16's range, whatever the size of the loss."""

from collections.abc import Callable
from typing import Any

import torch

# Each image's gradient is scaled to this root mean square, far from float16's underflow and overflow.
_IMAGE_GRADIENT = 2.0**-7


class _Scaled(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, draw: Callable[[torch.Tensor], torch.Tensor], ws: torch.Tensor) -> torch.Tensor:
        with torch.enable_grad():
            leaf = ws.detach().requires_grad_()
            image = draw(leaf)
        context.save_for_backward(leaf, image)
        return image.detach().clone()

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[None, torch.Tensor]:
        if torch.is_grad_enabled():
            raise RuntimeError("In float16, synthesis has only a first gradient. Pass force_fp32=True for more.")
        leaf, image = context.saved_tensors
        size = gradients[0].square().mean((1, 2, 3), keepdim=True).sqrt()
        scale = _IMAGE_GRADIENT / size.clamp_min(1e-20)
        (gradient,) = torch.autograd.grad(image, leaf, gradients[0] * scale, retain_graph=True)
        return None, gradient / scale[..., 0]


def with_loss_scaling(draw: Callable[[torch.Tensor], torch.Tensor], ws: torch.Tensor) -> torch.Tensor:
    """Gives `draw(ws)`. On the way back, each picture's gradient is scaled before the network and unscaled after it."""
    image: torch.Tensor = _Scaled.apply(draw, ws)  # type: ignore[no-untyped-call]
    return image
