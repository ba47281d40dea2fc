"""Puts our operators in the place of an NVlabs/stylegan3 checkout's."""

import multiprocessing
import sys
from collections.abc import Callable, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from . import bias_act, filtered_lrelu, upfirdn2d
from ._old_calls import allow_old_calls

_REPLACEMENTS: dict[str, ModuleType] = {
    "torch_utils.ops.bias_act": bias_act,
    "torch_utils.ops.filtered_lrelu": filtered_lrelu,
    "torch_utils.ops.upfirdn2d": upfirdn2d,
}


def _exports(name: str) -> dict[str, object]:
    ours = _REPLACEMENTS[name]
    return {export: getattr(ours, export) for export in ours.__all__}


class _Importer(MetaPathFinder, Loader):
    """Answers later imports of the three modules, so that the checkout's own files never run."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, origin="gan_ops") if name in _REPLACEMENTS else None

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(_exports(module.__name__))


def _patch_imported() -> None:
    """Changes those of the three that are imported, and every global that `from ... import` took from them."""
    replaced: dict[int, tuple[object, object]] = {}  # The original is held so that its id stays its own.
    for name in _REPLACEMENTS:
        if (module := sys.modules.get(name)) is None:
            continue
        for export, ours in _exports(name).items():
            theirs = getattr(module, export, None)
            # Their table of activations stays: a function of theirs that somebody still holds needs all its fields.
            if callable(theirs) and theirs is not ours:
                replaced[id(theirs)] = theirs, ours
                setattr(module, export, ours)
    if not replaced:
        return
    for module in list(sys.modules.values()):
        if not issubclass(type(module), ModuleType):
            continue
        # Neither vars() nor getattr(): they would make a lazily loaded module load.
        names = object.__getattribute__(module, "__dict__")
        names.update({name: replaced[id(value)][1] for name, value in list(names.items()) if id(value) in replaced})


class _InstallOnArrival:
    """Unpickling one calls install()."""

    def __reduce__(self) -> tuple[Callable[[], None], tuple[()]]:
        return install, ()


def install() -> None:
    """Makes `torch_utils.ops.bias_act`, `.upfirdn2d` and `.filtered_lrelu` offer the functions of gan_ops.

    PyTorch then also takes `Sampler.__init__(dataset)` and whole numbers as Adam's `betas`, as that checkout needs.

    It may be called before or after the checkout is imported or networks are unpickled, and more than once. It also
    holds in the processes that `multiprocessing` or `torch.multiprocessing` starts afterwards.
    """
    if not any(isinstance(finder, _Importer) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Importer())
    _patch_imported()
    allow_old_calls()
    # Each new Process inherits this table, and a spawned child unpickles it before its target and arguments.
    multiprocessing.current_process()._config["gan_ops"] = _InstallOnArrival()  # type: ignore[attr-defined]
