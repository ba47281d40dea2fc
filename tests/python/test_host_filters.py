"""The CPU copies of 2-D filters, which the fast kernels need."""

import weakref
from unittest import mock

import torch
from gan_ops._host_filters import on_host
from gan_ops._library import Operator
from gan_ops.filtered_lrelu import filtered_lrelu
from gan_ops.upfirdn2d import setup_filter
from support import Case, needs_gpu


class Copies(Case):
    def test_a_filter_is_copied_once(self):
        f = self.randn(4, 4)
        copy = on_host(f)
        self.assertIsNot(copy, f)
        self.assert_same(copy, f.cpu())
        self.assertIs(on_host(f), copy)

    def test_a_change_is_seen_and_spares_the_older_copy(self):
        f = self.randn(4, 4)
        first = on_host(f)
        f[0].mul_(2)
        self.assert_same(on_host(f), f.cpu())
        self.assert_same(first[0] * 2, f[0].cpu())
        # The second storage could take the address of the one that was copied.
        f.data = self.randn(4, 4)
        f.data = self.randn(4, 4)
        self.assert_same(on_host(f), f.cpu())

    def test_a_copy_dies_with_its_filter(self):
        f = self.randn(4, 4)
        copy = weakref.ref(on_host(f))
        self.assertIsNotNone(copy())
        del f
        self.assertIsNone(copy())

    def test_inference_tensors_and_large_filters_are_left_alone(self):
        with torch.inference_mode():
            unversioned = self.randn(4, 4)
        for f in (unversioned, self.randn(17, 16)):
            self.assertIs(on_host(f), f)

    def test_a_copy_made_for_inference_also_serves_training(self):
        f = self.randn(4, 4)
        with torch.inference_mode():
            copy = on_host(f)
        self.assertIs(on_host(f), copy)
        self.assertFalse(copy.is_inference())


@needs_gpu
class CopiesOnGpu(Copies):
    device = "cuda"


@needs_gpu
class RadialLayer(Case):
    device = "cuda"

    def setUp(self):
        super().setUp()
        self.x = self.randn(2, 8, 20, 20, dtype=torch.float16)
        self.fu = setup_filter(torch.hann_window(14, periodic=False)[1:-1], device="cuda")
        squares = (torch.arange(12) - 5.5) ** 2
        self.fd = setup_filter(torch.exp(-(squares[:, None] + squares).sqrt()), device="cuda")

    def layer(self, x, fd, impl="cuda"):
        return filtered_lrelu(x, self.fu, fd, up=2, down=2, padding=[11, 10, 11, 10], impl=impl)

    def test_only_a_2d_filter_of_a_fast_kernel_moves(self):
        def devices(*arguments):
            with mock.patch.object(Operator, "pick") as pick:
                self.layer(*arguments)
            return [f.device.type for f in pick.return_value.call_args.args[1:3]]

        self.assertEqual(devices(self.x, self.fd), ["cuda", "cpu"])
        for arguments in [(self.x, self.fu), (self.x.double(), self.fd), (self.x, self.fd, "ref")]:
            self.assertEqual(devices(*arguments), ["cuda", "cuda"])

    def test_it_matches_the_decomposition(self):
        self.assert_close(self.layer(self.x, self.fd), self.layer(self.x.double(), self.fd, "ref"), 5e-3)

    def test_a_graph_can_be_captured_with_or_without_a_copy(self):
        expected = self.layer(self.x, self.fd)
        for fd in (self.fd, self.fd.clone()):
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                y = self.layer(self.x, fd)
            graph.replay()
            self.assert_close(y, expected, 5e-3)
