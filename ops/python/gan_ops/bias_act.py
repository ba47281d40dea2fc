"""A bias, an activation, a gain and a clamp in one pass."""

import math
from typing import NamedTuple, SupportsFloat, SupportsIndex

import torch

from ._arguments import integer, real
from ._compile import is_dynamo_compiling, outside_the_graph
from ._library import Operator

__all__ = ["activation_funcs", "bias_act"]

_OPERATOR = Operator("bias_act")


class Activation(NamedTuple):
    """What bias_act takes for an `alpha` or a `gain` of None."""

    def_alpha: float = 0.0
    def_gain: float = 1.0


activation_funcs = {
    "linear": Activation(),
    "relu": Activation(def_gain=math.sqrt(2)),
    "lrelu": Activation(def_alpha=0.2, def_gain=math.sqrt(2)),
    "tanh": Activation(),
    "sigmoid": Activation(),
    "elu": Activation(),
    "selu": Activation(),
    "softplus": Activation(),
    "swish": Activation(def_gain=math.sqrt(2)),
}


def bias_act(
    x: torch.Tensor,
    b: torch.Tensor | None = None,
    dim: SupportsIndex = 1,
    act: str = "linear",
    alpha: SupportsFloat | None = None,
    gain: SupportsFloat | None = None,
    clamp: SupportsFloat | None = None,
    impl: str = "cuda",
) -> torch.Tensor:
    """clamp(gain * act(x + b), ±clamp), with the vector `b`, of x's dtype, laid along dimension `dim`.

    `act` is a key of `activation_funcs`, and `alpha` is lrelu's slope. `impl` is "cuda" for the fused kernel of x's
    device, the CPU included, or "ref" for stock operators.
    """
    if is_dynamo_compiling():
        return outside_the_graph(bias_act, x, b, dim, act, alpha, gain, clamp, impl)
    return _OPERATOR.pick(impl, x)(
        x,
        b,
        integer("dim", dim),
        act,
        None if alpha is None else real("alpha", alpha),
        None if gain is None else real("gain", gain),
        None if clamp is None else real("clamp", clamp),
    )
