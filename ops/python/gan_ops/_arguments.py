"""Turns Python's and NumPy's numbers and sequences into what the operators' schemas take."""

from collections.abc import Iterable
from operator import index
from typing import Any, SupportsFloat, SupportsIndex

Integers = SupportsIndex | Iterable[SupportsIndex]


def real(name: str, value: SupportsFloat) -> float:
    try:
        return value.__float__()
    except (AttributeError, TypeError, ValueError, RuntimeError):
        raise TypeError(f"{name} must be a number, but is {value!r}") from None


def integer(name: str, value: SupportsIndex) -> int:
    try:
        return index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, but is {value!r}") from None


def _integers(value: Any) -> tuple[int, ...]:
    """One integer twice, or the integers of a sequence. Empty for anything else."""
    try:
        if isinstance(value, (list, tuple)) or getattr(value, "ndim", 0) > 0:
            return tuple(map(index, value))
        return (index(value),) * 2
    except TypeError:
        return ()


def factors(name: str, value: Integers) -> tuple[int, int]:
    """Gives x and y."""
    pair = (value, value) if type(value) is int else _integers(value)
    if len(pair) != 2 or pair[0] < 1 or pair[1] < 1:
        raise ValueError(f"{name} must be an integer or [x, y], of at least 1, but is {value!r}")
    return pair


def sides(padding: Integers) -> tuple[int, int, int, int]:
    """Gives left, right, top and bottom."""
    values = _integers(padding)
    if len(values) == 4:
        return values
    if len(values) == 2:
        return values[0], values[0], values[1], values[1]
    raise ValueError(f"padding must be an integer, [x, y] or [left, right, top, bottom], but is {padding!r}")
