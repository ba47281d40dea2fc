import os
import subprocess
import sys
import unittest
from pathlib import Path

import gan_ops
import torch

HERE = Path(__file__).resolve().parent
PACKAGE = Path(gan_ops.__file__).resolve().parent

needs_gpu = unittest.skipUnless(torch.cuda.is_available(), "no GPU")


def relative_error(actual, expected):
    assert actual.shape == expected.shape, f"{actual.shape} is not {expected.shape}"
    actual, expected = actual.detach().cpu().double(), expected.detach().cpu().double()
    return ((actual - expected).abs().max() / expected.abs().max().clamp_min(1e-30)).item()


def run_python(*arguments):
    """Runs another Python, which can import what this one can."""
    paths = [str(PACKAGE.parent), *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


class Case(unittest.TestCase):
    device = "cpu"

    def setUp(self):
        torch.manual_seed(0)

    def randn(self, *shape, dtype=torch.float32):
        return torch.randn(*shape).to(self.device, dtype)

    def assert_close(self, actual, expected, tolerance=1e-5):
        self.assertLess(relative_error(actual, expected), tolerance)

    def assert_same(self, actual, expected):
        torch.testing.assert_close(actual, expected, rtol=0, atol=0)
