"""gan_generate: the generator against the program, whose own tests hold it to the original, and the command."""

import copy
import pickle
import tempfile
from pathlib import Path

import gan_generate
import numpy
import torch
from gan_generate._loss_scaling import with_loss_scaling
from support import HERE, Case, needs_gpu, run_python

CHECKPOINTS = HERE.parent / "data" / "checkpoints"


def z_of(generator, seeds):
    rows = [numpy.random.RandomState(seed).randn(generator.z_dim) for seed in seeds]
    return torch.from_numpy(numpy.stack(rows)).to(generator.device)


def as_bytes(image):
    return (image.permute(0, 2, 3, 1) * 127.5 + 128).clamp(0, 255).to(torch.uint8)


class Generator(Case):
    def load(self, name):
        return gan_generate.load(CHECKPOINTS / name, device=self.device)

    def program(self, name, *flags):
        with tempfile.TemporaryDirectory() as folder:
            flags = ["--network", CHECKPOINTS / name, "--device", "cpu", "--format", "npz", "-o", folder, *flags]
            result = run_python("-m", "gan_generate", *flags)
            self.assertEqual(result.returncode, 0, result.stderr)
            return torch.from_numpy(numpy.load(Path(folder) / "samples.npz")["arr_0"])

    def assert_looks_like(self, actual, expected):
        self.assertEqual((actual.dtype, actual.shape, actual.device.type), (torch.uint8, expected.shape, self.device))
        self.assertLessEqual((actual.cpu().int() - expected.cpu().int()).abs().max(), 1 if self.device == "cpu" else 3)

    def test_both_routes_give_the_programs_pictures(self):
        for name, label in [("sg3_t.pkl", None), ("sg3_r_cond.pkl", 3), ("sg3_tall.pkl", None), ("sg2.pkl", None)]:
            with self.subTest(name):
                classes = [] if label is None else ["--class", label]
                expected = self.program(name, "--seeds", "1-5", "--trunc", 0.7, *classes)
                G = self.load(name)
                self.assertEqual((G.img_resolution, G.img_channels), (expected.shape[1], expected.shape[3]))
                for count in (5, 1, 5):
                    self.assert_looks_like(G.render(numpy.arange(count) + 1, 0.7, class_idx=label), expected[:count])
                c = torch.zeros(5, G.c_dim, device=self.device)
                if label is not None:
                    c[:, label] = 1
                image = G(z_of(G, range(1, 6)), c, truncation_psi=0.7, noise_mode="const")
                self.assert_looks_like(as_bytes(image), expected)

    def test_truncation_moves_the_first_rows_towards_the_mean(self):
        G = self.load("sg2.pkl")
        ws, cut = (G.mapping(z_of(G, [1]), None, *how) for how in [(), (0.25, 2)])
        self.assertEqual(ws.shape, (1, G.num_ws, G.w_dim))
        self.assert_close(cut[:, :2], G.mapping.w_avg.lerp(ws[:, :2], 0.25))
        self.assert_close(cut[:, 2:], ws[:, 2:])

    def test_a_copy_has_a_transform_of_its_own(self):
        G = self.load("sg3_t.pkl")
        moved = copy.deepcopy(G).eval().requires_grad_(False).to(self.device)
        moved.synthesis.input.transform[0, 2] = -0.25
        z = z_of(G, [3])
        self.assert_looks_like(as_bytes(moved(z)), self.program("sg3_t.pkl", "--seed", 3, "--translate", "0.25,0"))
        self.assert_looks_like(as_bytes(G(z)), G.render([3]))
        self.assertRaisesRegex(ValueError, "transform", moved.render, [3])
        self.assertFalse(hasattr(self.load("sg2.pkl").synthesis, "input"))

    def test_random_noise_follows_torchs_seed(self):
        G = self.load("sg2.pkl")
        z = z_of(G, [1])
        first, second = G(z), G(z)
        torch.manual_seed(0)
        self.assert_same(G(z), first)
        self.assertFalse(first.equal(second))

    def test_the_gradient_of_a_tiny_loss_is_that_of_finite_differences(self):
        for name in ("sg3_t.pkl", "sg2.pkl"):
            with self.subTest(name):
                G = self.load(name)
                ws = G.mapping(z_of(G, [1, 2])).requires_grad_()

                def loss(ws, G=G, **options):
                    return 1e-6 * G.synthesis(ws, noise_mode="const", **options).double().square().mean()

                (gradient,) = torch.autograd.grad(loss(ws), ws)
                step = 0.01 * gradient / gradient.norm()
                with torch.no_grad():
                    slope = (loss(ws + step, force_fp32=True) - loss(ws - step, force_fp32=True)) / 0.02
                self.assertAlmostEqual(slope.item() / gradient.norm().item(), 1, delta=0.03)

    def test_loss_scaling_saves_a_gradient_that_float16_would_lose(self):
        def draw(ws):
            return (ws.half() * 3).float()[..., None]

        ws = self.randn(2, 3, 4).requires_grad_()
        self.assertEqual(torch.autograd.grad(draw(ws).sum() * 1e-10, ws)[0].abs().max(), 0)
        (gradient,) = torch.autograd.grad(with_loss_scaling(draw, ws).mul_(1e-10).sum(), ws)
        self.assert_close(gradient, torch.full_like(ws, 3e-10))
        with self.assertRaisesRegex(RuntimeError, "force_fp32"):
            torch.autograd.grad(with_loss_scaling(draw, ws).sum(), ws, create_graph=True)

    def test_the_callers_settings_neither_change_nor_count(self):
        def settings():
            return torch.get_num_threads(), torch.backends.cudnn.allow_tf32, torch.backends.cudnn.benchmark

        before = settings()
        G = self.load("sg2.pkl")
        with torch.autocast(self.device), torch.inference_mode():
            expected = [G.render([1]) for _ in range(3)][-1]
            self.assert_looks_like(as_bytes(G(z_of(G, [1]), noise_mode="const")), expected)
        self.assert_looks_like(G.render([1]), expected)
        self.assertEqual(settings(), before)
        self.assertTrue(G(z_of(G, [1]).requires_grad_()).requires_grad)

    def test_mistakes_are_named(self):
        G = self.load("sg3_r_cond.pkl")
        for pattern, call in [
            ("class_idx", lambda: G.render([1])),
            ("99", lambda: G.render([1], class_idx=99)),
            ("seed .* -1", lambda: G.render([-1], class_idx=0)),
            ("noise_mode", lambda: G.render([1], class_idx=0, noise_mode="off")),
            ("label", lambda: G(z_of(G, [1]))),
            ("missing.pkl", lambda: self.load("missing.pkl")),
        ]:
            with self.subTest(pattern), self.assertRaisesRegex(RuntimeError, pattern):
                call()
        self.assertEqual(len(G.render([], class_idx=0)), 0)


@needs_gpu
class GeneratorOnGpu(Generator):
    device = "cuda"


class Package(Case):
    def test_nothing_in_a_pickle_runs(self):
        with tempfile.TemporaryDirectory() as folder:
            trace, file = Path(folder) / "trace", Path(folder) / "model.pkl"

            class Trap:
                def __reduce__(self):
                    return open, (str(trace), "w")

            file.write_bytes(pickle.dumps({"G_ema": Trap()}))
            with self.assertRaisesRegex(RuntimeError, "model.pkl"):
                gan_generate.load(file)
            self.assertFalse(trace.exists())

    def test_the_command_keeps_the_programs_status_and_never_imports_torch(self):
        result = run_python("-X", "importtime", "-m", "gan_generate", "--sedes", "1")
        self.assertEqual(result.returncode, 2)
        self.assertIn("--seeds", result.stderr)
        self.assertNotRegex(result.stderr, r"\| +torch\b")
