"""StyleGAN's fused operators for PyTorch, from a prebuilt library."""

from . import bias_act, filtered_lrelu, fused_act, upfirdn2d
from ._install import install

__all__ = ["bias_act", "filtered_lrelu", "fused_act", "install", "upfirdn2d"]
