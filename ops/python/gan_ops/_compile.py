"""Keeps the operators out of torch.compile's graphs, whose symbolic shapes their Meta kernels cannot take."""

from collections.abc import Callable

import torch
from torch._compile import _disable_dynamo
from torch.compiler import is_dynamo_compiling

__all__ = ["is_dynamo_compiling", "outside_the_graph"]


# Unlike torch.compiler.disable, this does not import the compiler, which takes seconds, until it is called.
@_disable_dynamo
def outside_the_graph(function: Callable[..., torch.Tensor], *arguments: object) -> torch.Tensor:
    return function(*arguments)
