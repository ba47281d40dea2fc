"""A module beside the three, which must stay the checkout's own."""

from . import upfirdn2d
from .upfirdn2d import _parse_padding


def enlarge(x):
    return upfirdn2d.upsample2d(x, upfirdn2d.setup_filter([1, 1]), padding=_parse_padding(0))
