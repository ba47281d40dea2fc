"""Which arguments the functions take, and what they say of the others."""

import re
import unittest

import torch
from gan_ops.bias_act import bias_act
from gan_ops.filtered_lrelu import filtered_lrelu
from gan_ops.fused_act import FusedLeakyReLU, fused_leaky_relu
from gan_ops.upfirdn2d import downsample2d, filter2d, setup_filter, upfirdn2d, upsample2d
from support import Case

try:
    import numpy as np
except ImportError:
    np = None


class Recorder(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, function, types, arguments=(), options=None):
        self.last = str(function)
        return function(*arguments, **(options or {}))


class Arguments(Case):
    def setUp(self):
        super().setUp()
        self.x, self.f, self.b = self.randn(2, 3, 6, 6), self.randn(4), self.randn(3)

    def test_impl_picks_the_operator(self):
        x, f = self.x, self.f
        calls = [
            ("bias_act", lambda **impl: bias_act(x, **impl)),
            ("filtered_lrelu", lambda **impl: filtered_lrelu(x, f, **impl)),
            *[
                ("upfirdn2d", lambda g=g, **impl: g(x, f, **impl))
                for g in (upfirdn2d, filter2d, upsample2d, downsample2d)
            ],
        ]
        for name, call in calls:
            for impl, space in [({}, "gan"), ({"impl": "cuda"}, "gan"), ({"impl": "ref"}, "gan_reference")]:
                with Recorder() as recorder:
                    call(**impl)
                self.assertEqual(recorder.last, f"{space}.{name}.default")

    def test_positional_order(self):
        x, f, b = self.x, self.f, self.b
        self.assert_same(
            bias_act(x, b, -3, "lrelu", 0.3, 2, 1, "cuda"), bias_act(x, b=b, act="lrelu", alpha=0.3, gain=2, clamp=1)
        )
        self.assert_same(
            upfirdn2d(x, f, 3, 2, 1, True, 4, "cuda"),
            upfirdn2d(x, f, up=(3, 3), down=[2, 2], padding=(1, 1), flip_filter=True, gain=4),
        )
        self.assert_same(
            filtered_lrelu(x, f, f[:2], b, 3, 2, 1, 4, 0.3, 5, True, "cuda"),
            filtered_lrelu(
                x, fu=f, fd=f[:2], b=b, up=3, down=2, padding=1, gain=4, slope=0.3, clamp=5, flip_filter=True
            ),
        )

    @unittest.skipIf(np is None, "no NumPy")
    def test_numpy_numbers_and_arrays(self):
        x, f, b = self.x, self.f, self.b
        self.assert_same(
            bias_act(x, b, np.int32(1), "lrelu", np.float32(0.5), np.sqrt(4), np.int64(1)),
            bias_act(x, b, 1, "lrelu", 0.5, 2, 1),
        )
        self.assert_same(
            upfirdn2d(x, f, np.int64(2), [np.int32(1), 2], np.array([1, 2, 3, -1]), np.True_, np.float16(2)),
            upfirdn2d(x, f, 2, [1, 2], [1, 2, 3, -1], True, 2),
        )
        self.assert_same(
            filtered_lrelu(
                x, f, f, b, np.int64(2), np.uint8(2), np.int64(3), np.float32(2), np.float64(0.1), np.int8(4)
            ),
            filtered_lrelu(x, f, f, b, 2, 2, 3, 2, 0.1, 4),
        )
        self.assert_same(setup_filter(np.array([1.0, 3.0]), gain=np.float32(2)), setup_filter([1, 3], gain=2))
        with self.assertRaisesRegex(TypeError, "gain must be a number"):
            bias_act(x, gain=np.str_("high"))

    def test_a_broken_contract_names_the_argument_and_its_value(self):
        x, f = self.x, self.f
        cases = [
            ("x", "[1, 2]", lambda: bias_act([1, 2])),
            ("x", "Long", lambda: bias_act(x.long())),
            ("x", "[3, 6, 6]", lambda: upfirdn2d(x[0], f)),
            ("b", "[4]", lambda: bias_act(x, f)),
            ("b", "Double", lambda: filtered_lrelu(x, b=self.b.double())),
            ("b", "0.5", lambda: bias_act(x, 0.5)),
            ("dim", "1.5", lambda: bias_act(x, dim=1.5)),
            ("act", "gelu", lambda: bias_act(x, act="gelu")),
            ("alpha", "'0.2'", lambda: bias_act(x, alpha="0.2")),
            ("clamp", "-1", lambda: bias_act(x, clamp=-1)),
            ("impl", "'fast'", lambda: bias_act(x, impl="fast")),
            ("up", "2.0", lambda: upfirdn2d(x, f, up=2.0)),
            ("up", "0", lambda: upsample2d(x, f, up=0)),
            ("up", "[2, 2]", lambda: filtered_lrelu(x, up=[2, 2])),
            ("down", "[1, 2, 3]", lambda: downsample2d(x, f, down=[1, 2, 3])),
            ("padding", "[1, 2, 3]", lambda: filter2d(x, f, padding=[1, 2, 3])),
            ("padding", "[1, 0.5]", lambda: filtered_lrelu(x, padding=[1, 0.5])),
            ("gain", "None", lambda: upfirdn2d(x, f, gain=None)),
            ("slope", "-0.5", lambda: filtered_lrelu(x, slope=-0.5)),
            ("fd", "Double", lambda: filtered_lrelu(x, fd=f.double())),
            ("f", "[1, 3]", lambda: filter2d(x, [1, 3])),
            ("f", "[0]", lambda: setup_filter([])),
            ("f", "'box'", lambda: setup_filter("box")),
            ("f", "[1, 1, 2]", lambda: setup_filter([[[1, 2]]])),
            ("separable", "True", lambda: setup_filter([[1, 2]], separable=True)),
            ("gain", "-1", lambda: setup_filter([1] * 8, gain=-1)),
            ("scale", "None", lambda: fused_leaky_relu(x, scale=None)),
            ("channels", "-3", lambda: FusedLeakyReLU(-3)),
        ]
        for name, value, call in cases:
            with self.subTest(name=name, value=value):
                pattern = rf"(?s)\b{name}\b.*{re.escape(value)}"
                self.assertRaisesRegex((TypeError, ValueError, RuntimeError), pattern, call)
