"""StyleGAN3 and StyleGAN2 generators for PyTorch, with NVIDIA's interface, on the kernels of gan-generate."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._generator import Generator, load
else:

    def __getattr__(name: str) -> object:
        # The command is part of this package, and must not wait for `import torch`.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import _generator

        return getattr(_generator, name)


__all__ = ["Generator", "load"]
