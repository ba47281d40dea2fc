"""torch.compile. The backend traces both passes as the default one does, but generates no code."""

import torch
from gan_ops.bias_act import bias_act
from gan_ops.filtered_lrelu import filtered_lrelu
from gan_ops.fused_act import fused_leaky_relu
from gan_ops.upfirdn2d import upsample2d
from support import Case, needs_gpu


def network(x, b, f):
    x = bias_act(x.sin(), act="tanh")
    x = upsample2d(fused_leaky_relu(x, b), f)
    return filtered_lrelu(x * 2, f, f, b, up=2, down=2, padding=3).square()


class Compile(Case):
    dtype, tolerance = torch.float32, 1e-5

    def test_values_and_gradients_as_shapes_change(self):
        torch.compiler.reset()
        compiled = torch.compile(network, backend="aot_eager")
        b, f = self.randn(3, dtype=self.dtype).requires_grad_(), self.randn(4, 4) / 8
        for batch, size in [(2, 5), (4, 6), (5, 7)]:
            x = self.randn(batch, 3, size, size, dtype=self.dtype).requires_grad_()
            results = [(y, *torch.autograd.grad(y.sum(), [x, b])) for y in (compiled(x, b, f), network(x, b, f))]
            for actual, expected in zip(*results, strict=True):
                self.assert_close(actual, expected, self.tolerance)


@needs_gpu
class CompileOnGpu(Compile):
    device, dtype, tolerance = "cuda", torch.float16, 5e-3
