"""CPU copies of filters that live on a GPU. Making one waits for the GPU, so each is kept as long as its filter."""

import weakref
from typing import NamedTuple

import torch

_MOST_TAPS = 256  # The library sends a larger CPU filter back to the GPU in every call.


class _Entry(NamedTuple):
    state: tuple[int, int]
    copy: torch.Tensor
    storage: torch.UntypedStorage  # Held, so that no later storage of the filter can have the same address.
    owner: weakref.ref[torch.Tensor]  # Its callback removes the entry.


_entries: dict[int, _Entry] = {}


def on_host(f: torch.Tensor) -> torch.Tensor:
    """A CPU copy of `f`, or `f` itself where a copy could go stale, cannot be made now, or would not help."""
    if f.is_inference() or f.requires_grad or f.numel() > _MOST_TAPS:
        return f
    key, state = id(f), (f._version, f.data_ptr())
    entry = _entries.get(key)
    if entry is not None and entry.state == state:
        return entry.copy
    if f.is_cuda and torch.cuda.is_current_stream_capturing():
        return f
    # A later call may have to save the copy for its backward pass.
    with torch.inference_mode(False):
        copy = f.to("cpu", copy=True, memory_format=torch.contiguous_format)
    forget = _entries.pop
    _entries[key] = _Entry(state, copy, f.untyped_storage(), weakref.ref(f, lambda _: forget(key, None)))
    return copy
