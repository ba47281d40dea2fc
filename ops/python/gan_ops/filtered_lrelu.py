"""StyleGAN3's leaky ReLU, which is applied at a higher sampling rate so that it adds no aliasing."""

from typing import SupportsFloat, SupportsIndex

import torch

from ._arguments import Integers, integer, real, sides
from ._compile import is_dynamo_compiling, outside_the_graph
from ._host_filters import on_host
from ._library import Operator

__all__ = ["filtered_lrelu"]

_OPERATOR = Operator("filtered_lrelu")


def filtered_lrelu(
    x: torch.Tensor,
    fu: torch.Tensor | None = None,
    fd: torch.Tensor | None = None,
    b: torch.Tensor | None = None,
    up: SupportsIndex = 1,
    down: SupportsIndex = 1,
    padding: Integers = 0,
    gain: SupportsFloat = 2**0.5,
    slope: SupportsFloat = 0.2,
    clamp: SupportsFloat | None = None,
    flip_filter: bool = False,
    impl: str = "cuda",
) -> torch.Tensor:
    """Computes this without storing `t`:

        t = upfirdn2d(x + b[c], fu, up=up, padding=padding, gain=up * up)
        y = upfirdn2d(clamp(gain * lrelu(t, slope), ±clamp), fd, down=down)

    `b` has x's dtype. The filters, `padding` and `flip_filter` are as for upfirdn2d, and `impl` as for bias_act.
    """
    if is_dynamo_compiling():
        return outside_the_graph(filtered_lrelu, x, fu, fd, b, up, down, padding, gain, slope, clamp, flip_filter, impl)
    operator = _OPERATOR.pick(impl, x)
    # The fast kernels take a 2-D filter with their launch, so they need its values on the host.
    if x.dtype is not torch.float64 and type(fd) is torch.Tensor and fd.ndim == 2 and fd.is_cuda and impl == "cuda":
        fd = on_host(fd) if fd.device == x.device else fd
    return operator(
        x,
        fu,
        fd,
        b,
        integer("up", up),
        integer("down", down),
        sides(padding),
        real("gain", gain),
        real("slope", slope),
        None if clamp is None else real("clamp", clamp),
        bool(flip_filter),
    )
