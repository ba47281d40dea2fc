"""Reaches the operators by every form of import."""

import torch_utils.ops.filtered_lrelu
import torch_utils.ops.upfirdn2d as resampling
from torch_utils.ops import bias_act, neighbour
from torch_utils.ops.bias_act import bias_act as activate


def providers():
    functions = [
        torch_utils.ops.filtered_lrelu.filtered_lrelu,
        resampling.upsample2d,
        bias_act.bias_act,
        activate,
        neighbour.upfirdn2d.setup_filter,
    ]
    return {function.__module__ for function in functions}


def forward(x):
    x = activate(x, gain=bias_act.activation_funcs["linear"].def_gain)
    return torch_utils.ops.filtered_lrelu.filtered_lrelu(neighbour.enlarge(x), gain=2)
