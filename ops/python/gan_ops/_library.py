"""Loads libgan_ops.so into this process's PyTorch, and hands out its operators."""

import json
import warnings
from collections.abc import Callable
from pathlib import Path

import torch

Overload = Callable[..., torch.Tensor]


def _cure() -> str:
    if (Path(__file__).parent.parent / "gan_generate").is_dir():
        return "Run `pip check`, and install the torch that gan-generate was built for."
    return (
        f"In a checkout of gan-generate, run `make python LIBTORCH={Path(torch.__file__).parent}` "
        "and then `pip install --force-reinstall --no-deps build/python`."
    )


def load(folder: Path) -> bool:
    """Loads the library in `folder`, and tells whether it has CUDA kernels."""
    library, record = folder / "libgan_ops.so", folder / "build.json"
    for file in (library, record):
        if not file.is_file():
            raise ImportError(f"gan_ops lacks its built library: there is no {file}. {_cure()}")

    # libtorch's ABI changes with each minor release, and a mismatch may load well and crash later.
    built = json.loads(record.read_text())
    if built["torch"].split(".")[:2] != torch.__version__.split(".")[:2]:
        raise ImportError(f"gan_ops was built for torch {built['torch']}, but this is {torch.__version__}. {_cure()}")
    if built["cuda"] and built["cuda"] != (torch.version.cuda or "").split(".")[0]:
        has = f"CUDA {torch.version.cuda}" if torch.version.cuda else "no CUDA"
        raise ImportError(f"gan_ops was built for CUDA {built['cuda']}, but this torch has {has}. {_cure()}")

    try:
        torch.ops.load_library(str(library))  # type: ignore[no-untyped-call]
    except OSError as error:
        raise ImportError(f"gan_ops cannot load its library: {error.__cause__ or error}. {_cure()}") from error
    return bool(built["cuda"])


HAS_CUDA_KERNELS = load(Path(__file__).parent)
_warn_on_cuda = not HAS_CUDA_KERNELS


def _warn_once() -> None:
    global _warn_on_cuda
    _warn_on_cuda = False
    warnings.warn(
        "gan_ops was built without CUDA, so CUDA tensors go through stock operators, which are slower and take more "
        f"memory. Its build needs an nvcc of torch's CUDA {torch.version.cuda}, and says why it took none. {_cure()}",
        RuntimeWarning,
        stacklevel=4,
    )


class Operator:
    """An operator's fused form and its decomposition."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._fused: Overload = getattr(torch.ops.gan, name).default
        self._reference: Overload = getattr(torch.ops.gan_reference, name).default

    def pick(self, impl: str, x: torch.Tensor) -> Overload:
        if not isinstance(x, torch.Tensor):
            raise TypeError(f"{self._name}: x must be a tensor, but is {x!r}")
        if impl == "cuda":
            if _warn_on_cuda and x.is_cuda:
                _warn_once()
            return self._fused
        if impl == "ref":
            return self._reference
        raise ValueError(f"{self._name}: impl must be 'cuda' or 'ref', but is {impl!r}")
