"""Loading the library, and what is said when it does not suit this torch."""

import json
import re
import tempfile
import warnings
from pathlib import Path
from unittest import mock

import torch
from gan_ops import _library
from gan_ops.bias_act import bias_act
from support import PACKAGE, Case


class SeemsToBeOnAGpu(torch.Tensor):
    is_cuda = True


class Loading(Case):
    def refusal(self, library=b"", **built):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "build.json").write_text(json.dumps({"torch": torch.__version__, "cuda": "", **built}))
            if library is not None:
                (folder / "libgan_ops.so").write_bytes(library)
            with self.assertRaises(ImportError) as caught:
                _library.load(folder)
        self.assertIn(f"make python LIBTORCH={Path(torch.__file__).parent}", str(caught.exception))
        return str(caught.exception)

    def test_a_missing_library(self):
        self.assertRegex(self.refusal(library=None), "there is no .*/libgan_ops.so")

    def test_a_damaged_library(self):
        self.assertRegex(self.refusal(library=b"\0" * 100), "cannot load.*libgan_ops.so: invalid ELF header")

    def test_another_torch(self):
        self.assertIn(f"built for torch 2.1.0, but this is {torch.__version__}", self.refusal(torch="2.1.0"))

    def test_another_cuda(self):
        for version, words in [("12.8", "CUDA 12.8"), (None, "no CUDA")]:
            with mock.patch.object(torch.version, "cuda", version):
                self.assertIn(f"built for CUDA 13, but this torch has {words}", self.refusal(cuda="13"))

    def test_the_record_of_the_build_is_true(self):
        has_kernels = torch._C._dispatch_has_kernel_for_dispatch_key("gan::bias_act", "CUDA")
        self.assertEqual(_library.HAS_CUDA_KERNELS, has_kernels)

    def test_the_only_libtorch_is_that_of_python(self):
        mapped = set(re.findall(r"/.*/libtorch_cpu\.so", Path("/proc/self/maps").read_text()))
        self.assertEqual(mapped, {str((Path(torch.__file__).parent / "lib" / "libtorch_cpu.so").resolve())})

    def test_the_package_is_marked_as_typed(self):
        self.assertTrue((PACKAGE / "py.typed").is_file())

    def test_a_build_without_cuda_warns_once_of_cuda_tensors(self):
        x = self.randn(2, 3)
        with mock.patch.object(_library, "_warn_on_cuda", True), warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            bias_act(x)
            bias_act(x.as_subclass(SeemsToBeOnAGpu), impl="ref")
            self.assertEqual(caught, [])
            for _ in range(2):
                self.assert_same(bias_act(x.as_subclass(SeemsToBeOnAGpu), gain=2).as_subclass(torch.Tensor), x * 2)
        self.assertEqual([warning.filename for warning in caught], [__file__])
        self.assertRegex(str(caught[0].message), "built without CUDA.*make python")
