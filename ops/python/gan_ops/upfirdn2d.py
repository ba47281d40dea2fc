"""Upsampling, padding, filtering and downsampling in one pass, and the usual ways to call it."""

from typing import SupportsFloat

import torch

from ._arguments import Integers, factors, real, sides
from ._compile import is_dynamo_compiling, outside_the_graph
from ._library import Operator

__all__ = ["_get_filter_size", "_parse_padding", "downsample2d", "filter2d", "setup_filter", "upfirdn2d", "upsample2d"]

_OPERATOR = Operator("upfirdn2d")
_SEPARABLE_FROM_TAPS = 8

_parse_padding = sides


def _get_filter_size(f: torch.Tensor | None) -> tuple[int, int]:
    """Gives the width and the height."""
    if f is None:
        return 1, 1
    if not isinstance(f, torch.Tensor):
        raise TypeError(f"f must be a tensor, such as setup_filter gives, or None, but is {f!r}")
    shape = f.shape
    if len(shape) not in (1, 2) or 0 in shape:
        raise ValueError(f"f must be [taps] or [height, width] and not empty, but has shape {list(shape)}")
    return shape[-1], shape[0]


def setup_filter(
    f: object,
    device: torch.device | str | int = "cpu",
    normalize: bool = True,
    flip_filter: bool = False,
    gain: SupportsFloat = 1,
    separable: bool | None = None,
) -> torch.Tensor:
    """Makes a float32 filter from a number, a sequence, an array or a tensor. None is [1].

    A 1-D `f` stays 1-D if `separable`, by default from 8 taps on, and otherwise becomes its outer product. It is then
    divided by its sum if `normalize`, reversed if `flip_filter`, and scaled so that it multiplies a picture by `gain`.
    """
    try:
        taps = torch.as_tensor(1 if f is None else f, dtype=torch.float32)
    except (TypeError, ValueError) as error:
        raise TypeError(f"f must be a number, or a vector or matrix of numbers, but is {f!r}") from error
    if taps.ndim == 0:
        taps = taps.reshape(1)
    width, _ = _get_filter_size(taps)
    if separable and taps.ndim == 2:
        raise ValueError(f"separable is {separable!r}, so f must be 1-D, but it has shape {list(taps.shape)}")
    if taps.ndim == 1 and not (width >= _SEPARABLE_FROM_TAPS if separable is None else separable):
        taps = torch.outer(taps, taps)
    if normalize:
        taps = taps / taps.sum()
    if flip_filter:
        taps = taps.flip(tuple(range(taps.ndim)))
    scale = real("gain", gain)
    if scale < 0 and taps.ndim == 1:
        raise ValueError(f"gain must be at least 0 for a separable filter, but is {gain!r}")
    return taps.mul(scale ** (taps.ndim / 2)).to(device)


def upfirdn2d(
    x: torch.Tensor,
    f: torch.Tensor | None,
    up: Integers = 1,
    down: Integers = 1,
    padding: Integers = 0,
    flip_filter: bool = False,
    gain: SupportsFloat = 1,
    impl: str = "cuda",
) -> torch.Tensor:
    """Upsamples the [N,C,H,W] `x` by inserting zeros, pads it, convolves it with `f`, and keeps every down-th pixel.

    `f` is float32 [height, width], or [taps] for its outer product with itself, or None for [[1]]. `up` and `down` are
    an integer or [x, y]. `padding` is an integer, [x, y] or [left, right, top, bottom], counts upsampled pixels, and
    crops where negative. `flip_filter` correlates instead. `impl` is as for bias_act.
    """
    if is_dynamo_compiling():
        return outside_the_graph(upfirdn2d, x, f, up, down, padding, flip_filter, gain, impl)
    return _OPERATOR.pick(impl, x)(
        x, f, factors("up", up), factors("down", down), sides(padding), bool(flip_filter), real("gain", gain)
    )


def _centred(padding: Integers, f: torch.Tensor | None, step_x: int, step_y: int) -> tuple[int, int, int, int]:
    """`padding`, and what keeps the picture in place. A step is up - 1 or 1 - down."""
    left, right, top, bottom = sides(padding)
    width, height = _get_filter_size(f)
    return (
        left + (width + step_x) // 2,
        right + (width - 1 - abs(step_x)) // 2,
        top + (height + step_y) // 2,
        bottom + (height - 1 - abs(step_y)) // 2,
    )


def filter2d(
    x: torch.Tensor,
    f: torch.Tensor | None,
    padding: Integers = 0,
    flip_filter: bool = False,
    gain: SupportsFloat = 1,
    impl: str = "cuda",
) -> torch.Tensor:
    """Filters `x` and keeps its size, apart from `padding`."""
    return upfirdn2d(x, f, 1, 1, _centred(padding, f, 0, 0), flip_filter, gain, impl)


def upsample2d(
    x: torch.Tensor,
    f: torch.Tensor | None,
    up: Integers = 2,
    padding: Integers = 0,
    flip_filter: bool = False,
    gain: SupportsFloat = 1,
    impl: str = "cuda",
) -> torch.Tensor:
    """Multiplies the size of `x` by `up` and keeps its brightness. `padding` counts pixels of the result."""
    up_x, up_y = factors("up", up)
    padding = _centred(padding, f, up_x - 1, up_y - 1)
    return upfirdn2d(x, f, up, 1, padding, flip_filter, real("gain", gain) * up_x * up_y, impl)


def downsample2d(
    x: torch.Tensor,
    f: torch.Tensor | None,
    down: Integers = 2,
    padding: Integers = 0,
    flip_filter: bool = False,
    gain: SupportsFloat = 1,
    impl: str = "cuda",
) -> torch.Tensor:
    """Divides the size of `x` by `down`. `padding` counts pixels of `x`."""
    down_x, down_y = factors("down", down)
    return upfirdn2d(x, f, 1, down, _centred(padding, f, 1 - down_x, 1 - down_y), flip_filter, gain, impl)
