"""Plans, cached by device and options."""

import reprlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _core
from ._checks import count, warn
from ._host_values import numpy_of

Window: TypeAlias = Any
"""A name, (name, *parameters), a Kaiser beta alone, an array, or a function of the length."""

_SCRATCH_WORDS = 32 << 20
_CACHED_PLANS = 128
# A plan's tables take up to 150 bytes for each point of its transform.
_CACHED_POINTS = 2**22
# The plans' own limits, which they check only after the values have been copied.
_LONGEST_WINDOW = 2**20
_MOST_WEIGHTS = 2**24


class Table(NamedTuple):
    """An array of doubles that can be part of a cache key."""

    shape: tuple[int, ...]
    data: bytes

    def tolist(self) -> Any:
        return np.frombuffer(self.data).reshape(self.shape).tolist()

    def __repr__(self) -> str:
        return repr(np.frombuffer(self.data).reshape(self.shape))


_IMMUTABLE = frozenset((type(None), bool, int, float, str, Table))


def _claimed_size(values: Any) -> int:
    """How many values there are, without reading them."""
    if hasattr(values, "shape"):
        return prod(values.shape)
    if isinstance(values, Sequence) and not isinstance(values, str) and values:
        return len(values) * _claimed_size(values[0])
    return 1


def table(name: str, values: Any, axes: int) -> Table:
    """A copy of the values as they are now. Nothing tells when an array changes in place."""
    if isinstance(values, Table):
        return values
    most = _MOST_WEIGHTS if axes == 2 else _LONGEST_WINDOW
    if (size := _claimed_size(values)) > most:
        raise ValueError(f"{name} has {size} values, but must have at most {most}")
    array = numpy_of(values, name)
    # dtype.name takes microseconds.
    if array.dtype.type.__name__ == "bfloat16":
        array = array.astype(np.float32)
    if array.dtype.kind not in "fiu" or array.ndim != axes or array.size == 0:
        raise ValueError(
            f"{name} has shape {array.shape} and dtype {array.dtype}, "
            f"but must be a {axes}-D array of real numbers"
        )
    return Table(array.shape, array.astype(np.float64, copy=False).tobytes())


def single_value(name: str, value: Any) -> Any:
    """What a 0-d array holds now. A tensor is hashed by its identity, whatever it holds."""
    if type(value) in _IMMUTABLE:
        return value
    if hasattr(value, "item") and _claimed_size(value) == 1:
        return numpy_of(value, name).item()
    if isinstance(value, tuple):
        return tuple(single_value(name, part) for part in value)
    if hasattr(value, "item") or not isinstance(value, Hashable):
        raise ValueError(f"{name}={reprlib.repr(value)} must be a single value")
    return value


def window_key(window: Window, length: int | None) -> Any:
    """A window in a form that can be hashed, and that never changes."""
    if isinstance(window, (str, Table)):
        return window
    if isinstance(window, tuple) and window and isinstance(window[0], str):
        # general_cosine has its weights in a sequence.
        if isinstance(window[-1], list) or _claimed_size(window[-1]) > 1:
            window = (*window[:-1], *table("window", window[-1], 1).tolist())
        return single_value("window", window if window[1:] else window[0])
    if isinstance(window, (int, float)) or getattr(window, "shape", None) == ():
        return ("kaiser", single_value("window", window))
    if callable(window):
        window = window(count("win_length", length, 1, _LONGEST_WINDOW))
    return table("window", window, 1)


def _named_window(name: str, *parameters: Any) -> dict[str, Any]:
    if name.startswith(("kaiser", "ksr", "kbd")) and len(parameters) == 1:
        return {"window": name, "kaiser_beta": parameters[0]}
    if not all(each is None or isinstance(each, (int, float)) for each in parameters):
        raise ValueError(f"window={(name, *parameters)!r} must be a name and then numbers")
    # An exponential window's centre may be None.
    numbers = [np.nan if each is None else float(each) for each in parameters]
    return {"window": name, "window_parameters": table("window", numbers, 1)}


def _has_axes(value: Any) -> bool:
    return getattr(value, "shape", None) != ()


def snapshot(options: Mapping[str, Any]) -> dict[str, Any]:
    """Options to keep for later, which no change to the caller's arrays can reach."""

    def copied(name: str, value: Any) -> Any:
        if name == "window":
            return value if callable(value) else window_key(value, None)
        if name in _core.array_axes and _has_axes(value):
            return table(name, value, _core.array_axes[name])
        return single_value(name, value)

    return {
        name: value if type(value) in _IMMUTABLE and name != "window" else copied(name, value)
        for name, value in options.items()
    }


open_device = lru_cache(maxsize=32)(_core.Device)


_points_cached = 0


def _make_room(options: Mapping[str, Any]) -> None:
    """Counts only when a plan is made, so that a repeated call pays nothing."""
    global _points_cached
    points = int(options.get("n_fft") or options.get("nfft") or options.get("nperseg") or 0)
    _points_cached += points
    if _points_cached > _CACHED_POINTS:
        cached.cache_clear()
        _points_cached = points


class Plan(_core.Operation):
    """An operation that remembers what it was made from. The options cannot change."""

    def __init__(self, kind: str, device: str, options: Mapping[str, Any]) -> None:
        self.kind = kind
        self.options = options
        super().__init__(kind, self.keywords(Table.tolist), open_device(device))

    def keywords(self, read_table: Callable[[Table], Any]) -> dict[str, Any]:
        keywords = dict(self.options)
        if "window" in keywords:
            keywords["window"] = window = window_key(keywords["window"], None)
            if type(window) is tuple:
                keywords |= _named_window(*window)
        return {
            name: read_table(value) if isinstance(value, Table) else value
            for name, value in keywords.items()
        }


def result_shape(operation: _core.Operation, items: Any) -> tuple[Any, ...]:
    """Of one clip whose result has this many items."""
    if operation.result_axes == 1:
        return (items,)
    return (operation.values, items) if operation.frames_last else (items, operation.values)


def scratch_words(
    operation: _core.Operation, clips: int, items: int, is_ragged: bool, pad_to: int | None
) -> int:
    """For a gradient. More costs memory, and less costs launches."""
    words = operation.scratch(items, is_ragged, pad_to)
    return words * max(min(_SCRATCH_WORDS // max(words, 1), clips), 1)


# Typed, so that n_fft=400.0 is refused whether or not n_fft=400 came first.
@lru_cache(maxsize=_CACHED_PLANS, typed=True)
def cached(kind: str, device: str, /, **options: Any) -> Plan:
    made = Plan(kind, device, options)
    _make_room(options)
    for message in made.warnings():
        warn(message)
    return made


def plan(kind: str, device: str, /, **options: Any) -> Plan:
    """The operation of this kind with these options, built once."""
    if not _IMMUTABLE.issuperset(map(type, options.values())):
        if callable(window := options.get("window")):
            length = options.get("win_length")
            options["window"] = window_key(
                window, options.get("n_fft") if length is None else length
            )
        options = snapshot(options)
    return cached(kind, device, **options)
