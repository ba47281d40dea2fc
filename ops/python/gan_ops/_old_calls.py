"""Restores what NVIDIA's training code needs of PyTorch 1.x: Sampler(dataset), and integers in Adam's betas."""

import functools
from typing import Any

import torch

_adam_init = torch.optim.Adam.__init__


def _sampler_init(self: object, data_source: object = None) -> None:
    """The data source was always ignored."""


@functools.wraps(_adam_init)
def _adam_with_whole_betas(self: torch.optim.Adam, *arguments: Any, **options: Any) -> None:
    if "betas" in options:
        options["betas"] = tuple(float(beta) if isinstance(beta, int) else beta for beta in options["betas"])
    _adam_init(self, *arguments, **options)


def allow_old_calls() -> None:
    torch.utils.data.Sampler.__init__ = _sampler_init  # type: ignore[method-assign]
    torch.optim.Adam.__init__ = _adam_with_whole_betas  # type: ignore[method-assign]
