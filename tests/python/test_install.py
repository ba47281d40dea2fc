"""install() and `python -m gan_ops`, on the mock in checkout/."""

import contextlib
import importlib
import io
import json
import multiprocessing
import sys
from types import ModuleType
from unittest import mock

import gan_ops
import torch
from gan_ops.__main__ import main
from support import HERE, Case, run_python

CHECKOUT = HERE / "checkout"
OURS = {"gan_ops.bias_act", "gan_ops.filtered_lrelu", "gan_ops.upfirdn2d"}
THEIRS = {name.replace("gan_ops", "torch_utils.ops") for name in OURS}


class Install(Case):
    def setUp(self):
        super().setUp()
        for patch in (
            mock.patch.object(sys, "path", list(sys.path)),
            mock.patch.object(sys, "meta_path", list(sys.meta_path)),
            mock.patch.dict(multiprocessing.current_process()._config),
        ):
            patch.start()
            self.addCleanup(patch.stop)

    def tearDown(self):
        for name in [name for name in sys.modules if name.startswith(("torch_utils", "mock_network"))]:
            del sys.modules[name]

    def import_network(self):
        sys.path.insert(0, str(CHECKOUT))
        return importlib.import_module("mock_network")

    def assert_ours(self, network):
        self.assertEqual(network.providers(), OURS)
        self.assertEqual(network.forward(torch.ones(1, 1, 2, 2)).tolist(), [[[[2, 2, 2, 2]] * 4]])

    def test_before_the_checkout_is_on_the_path(self):
        gan_ops.install()
        self.assert_ours(self.import_network())

    def test_the_trainers_old_calls_are_taken(self):
        class Endless(torch.utils.data.Sampler):
            def __init__(self, dataset):
                super().__init__(dataset)

            def __iter__(self):
                return iter([2, 0])

        gan_ops.install()
        data = [5, 6, 7]
        self.assertEqual(next(iter(torch.utils.data.DataLoader(data, 2, sampler=Endless(data)))).tolist(), [7, 5])
        weight = torch.nn.Parameter(torch.ones(1))
        optimiser = torch.optim.Adam(params=[weight], lr=0.25, betas=[0, 0.99])
        weight.sum().backward()
        optimiser.step()
        self.assertAlmostEqual(weight.item(), 0.75, places=5)

    def test_after_the_checkout_is_imported(self):
        network = self.import_network()
        self.assertEqual(network.providers(), THEIRS)
        gan_ops.install()
        self.assert_ours(network)

    def test_between_two_imports_and_twice(self):
        sys.path.insert(0, str(CHECKOUT))
        importlib.import_module("torch_utils.ops.upfirdn2d")
        finders = len(sys.meta_path)
        gan_ops.install()
        gan_ops.install()
        self.assertEqual(len(sys.meta_path), finders + 1)
        self.assert_ours(self.import_network())

    def test_networks_whose_source_comes_from_a_pickle(self):
        def revive(name):
            module = sys.modules[name] = ModuleType(name)
            exec((CHECKOUT / "mock_network.py").read_text(), vars(module))
            return module

        sys.path.insert(0, str(CHECKOUT))
        earlier = revive("mock_network_earlier")
        gan_ops.install()
        self.assert_ours(earlier)
        self.assert_ours(revive("mock_network_later"))

    def test_it_does_not_make_up_a_checkout(self):
        gan_ops.install()
        with self.assertRaisesRegex(ModuleNotFoundError, "'torch_utils'"):
            importlib.import_module("torch_utils.ops.bias_act")


class Launcher(Case):
    def test_a_script_and_its_spawned_child(self):
        result = run_python("-m", "gan_ops", CHECKOUT / "mock_train.py", "--help", "a b; $c")
        self.assertEqual(result.returncode, 7, result.stderr)
        expected = {"arguments": ["--help", "a b; $c"], "providers": sorted(OURS)}
        reports = [json.loads(line) for line in result.stdout.splitlines()]
        self.assertEqual(reports, [{"who": "parent", **expected}, {"who": "child", **expected}])

    def test_usage(self):
        for arguments, status, words in [
            ([], 2, "usage:"),
            (["-h"], 0, "usage:"),
            (["gone.py"], 2, "script 'gone.py'"),
        ]:
            output = io.StringIO()
            with (contextlib.redirect_stderr if status else contextlib.redirect_stdout)(output):
                self.assertEqual(main(arguments), status)
            self.assertIn(words, output.getvalue())
