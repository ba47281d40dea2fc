"""setup_filter, the resampling helpers, the activation table and fused_act."""

import math

import torch
import torch.nn.functional as F
from gan_ops.bias_act import activation_funcs, bias_act
from gan_ops.fused_act import FusedLeakyReLU, fused_leaky_relu
from gan_ops.upfirdn2d import (
    _get_filter_size,
    _parse_padding,
    downsample2d,
    filter2d,
    setup_filter,
    upfirdn2d,
    upsample2d,
)
from support import Case, needs_gpu


class Helpers(Case):
    def test_a_short_filter_becomes_its_outer_product(self):
        f = setup_filter([1, 3], device=self.device)
        self.assert_same(f, torch.tensor([[1.0, 3], [3, 9]], device=self.device) / 16)
        self.assert_same(setup_filter(None), torch.ones(1, 1))
        self.assert_same(setup_filter(3, normalize=False), torch.tensor([[9.0]]))

    def test_a_filter_is_separable_from_eight_taps_or_when_asked(self):
        for taps, separable, shape in [(7, None, (7, 7)), (8, None, (8,)), (2, True, (2,)), (8, False, (8, 8))]:
            self.assertEqual(setup_filter([1] * taps, separable=separable).shape, shape)

    def test_flip_and_gain(self):
        f = setup_filter([1, 3], flip_filter=True, gain=4, separable=True)
        self.assert_same(f, torch.tensor([1.5, 0.5]))
        f = setup_filter(torch.tensor([[1, 2, 3], [4, 5, 6]]), normalize=False, flip_filter=True, gain=4)
        self.assert_same(f, torch.tensor([[24.0, 20, 16], [12, 8, 4]]))

    def test_padding_and_filter_size(self):
        self.assertEqual(_parse_padding(-2), (-2, -2, -2, -2))
        self.assertEqual(_parse_padding([1, 2]), (1, 1, 2, 2))
        self.assertEqual(_parse_padding((1, 2, 3, 4)), (1, 2, 3, 4))
        self.assertEqual(
            [_get_filter_size(f) for f in (None, torch.ones(5), torch.ones(2, 3))], [(1, 1), (5, 5), (3, 2)]
        )

    def test_resampling_pads_so_that_sizes_scale(self):
        x, extra = self.randn(2, 3, 12, 18), [1, 2, -1, 0]
        for fh, fw in [(4, 5), (5, 4), (1, 1)]:
            f = self.randn(fh, fw)
            cases = [
                (filter2d, {}, [fw // 2, (fw - 1) // 2, fh // 2, (fh - 1) // 2], 1, (12, 18)),
                (upsample2d, {"up": [2, 3]}, [(fw + 1) // 2, (fw - 2) // 2, (fh + 2) // 2, (fh - 3) // 2], 6, (36, 36)),
                (
                    downsample2d,
                    {"down": [3, 2]},
                    [(fw - 2) // 2, (fw - 3) // 2, (fh - 1) // 2, (fh - 2) // 2],
                    1,
                    (6, 6),
                ),
            ]
            for helper, factors, added, gain, size in cases:
                with self.subTest(helper=helper.__name__, filter=(fh, fw)):
                    self.assertEqual(helper(x, f, **factors).shape[2:], size)
                    padding = [a + b for a, b in zip(added, extra, strict=True)]
                    self.assert_same(
                        helper(x, f, **factors, padding=extra, flip_filter=True, gain=0.5),
                        upfirdn2d(x, f, **factors, padding=padding, flip_filter=True, gain=0.5 * gain),
                    )

    def test_a_box_filter_repeats_and_averages(self):
        x, box = self.randn(1, 2, 6, 4), setup_filter([1, 1], device=self.device)
        self.assert_close(upsample2d(x, box), F.interpolate(x, scale_factor=2))
        self.assert_close(downsample2d(x, box), F.avg_pool2d(x, 2))

    def test_the_table_holds_the_defaults_of_the_library(self):
        x = self.randn(4, 5)
        self.assertEqual(len(activation_funcs), 9)
        for act, entry in activation_funcs.items():
            with self.subTest(act):
                self.assert_same(bias_act(x, act=act), bias_act(x, act=act, alpha=entry.def_alpha, gain=entry.def_gain))

    def test_fused_leaky_relu(self):
        x, b = self.randn(2, 3, 4), self.randn(3)
        self.assert_close(fused_leaky_relu(x), F.leaky_relu(x, 0.2) * math.sqrt(2))
        self.assert_close(fused_leaky_relu(x, b, 0.4, 3), F.leaky_relu(x + b[:, None], 0.4) * 3)

    def test_the_module_trains_a_float32_bias_on_float16(self):
        module = FusedLeakyReLU(2, negative_slope=0.25, scale=2).to(self.device)
        self.assertEqual({name: value.tolist() for name, value in module.state_dict().items()}, {"bias": [0, 0]})
        y = module(torch.tensor([[-4, 1], [3, 2]], dtype=torch.float16, device=self.device))
        self.assert_same(y.cpu(), torch.tensor([[-2, 2], [6, 4]], dtype=torch.float16))
        y.sum().backward()
        self.assert_same(module.bias.grad.cpu(), torch.tensor([2.5, 4]))

    def test_the_module_without_a_bias(self):
        module, x = FusedLeakyReLU(3, bias=False), self.randn(2, 3)
        self.assertEqual(list(module.parameters()), [])
        self.assert_same(module(x), fused_leaky_relu(x))


@needs_gpu
class HelpersOnGpu(Helpers):
    device = "cuda"
