"""Plans, cached by device and options."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from . import _core
from ._checks import count, warn

Window: TypeAlias = Any
"""A name, ("kaiser", beta), a Kaiser beta alone, an array, or a function of the length."""

_Plan = TypeVar("_Plan")

_CACHED_PLANS = 128
_WINDOW_ALIASES = {"ones": "boxcar", "rect": "boxcar", "rectangular": "boxcar"}


class Table(NamedTuple):
    """An array of doubles that can be part of a cache key."""

    shape: tuple[int, ...]
    data: bytes

    def tolist(self) -> Any:
        return np.frombuffer(self.data).reshape(self.shape).tolist()


def table(name: str, values: Any, axes: int) -> Table:
    # tolist reads the arrays of every framework and device.
    if not isinstance(values, np.ndarray) and hasattr(values, "tolist"):
        values = values.tolist()
    array = np.asarray(values)
    if array.dtype.kind not in "fiu" or array.ndim != axes or array.size == 0:
        raise ValueError(
            f"{name} has shape {array.shape} and dtype {array.dtype}, "
            f"but must be a {axes}-D array of real numbers"
        )
    return Table(array.shape, array.astype(np.float64).tobytes())


def window_key(window: Window, length: int | None) -> Any:
    """A window in a form that can be hashed."""
    if isinstance(window, (str, Table)) or (isinstance(window, tuple) and _is_named(window)):
        return window
    if isinstance(window, (int, float)):
        return ("kaiser", window)
    if callable(window):
        window = window(count("win_length", length, 1, 2**16))
    return table("window", window, 1)


def _is_named(window: tuple[Any, ...]) -> bool:
    return bool(window) and isinstance(window[0], str)


def _window_fields(window: Any) -> tuple[str, bool, float, list[float]]:
    if isinstance(window, Table):
        return "boxcar", True, 0.0, window.tolist()
    name, *parameters = (window,) if isinstance(window, str) else window
    shape = name.removesuffix("_periodic").removesuffix("_symmetric")
    if len(parameters) != (shape == "kaiser"):
        raise ValueError(
            f"window={window!r} is not supported: only ('kaiser', beta) has a parameter, and any "
            "other window can be passed as an array"
        )
    beta = parameters[0] if parameters else 0.0
    return _WINDOW_ALIASES.get(shape, shape), not name.endswith("_symmetric"), beta, []


open_device = lru_cache(maxsize=32)(_core.Device)


# Typed, so that n_fft=400.0 is refused whether or not n_fft=400 came first.
@lru_cache(maxsize=_CACHED_PLANS, typed=True)
def cached(make: Callable[..., Any], device: str, /, *preset: str, **options: Any) -> Any:
    if "window" in options:
        options["window"] = _window_fields(options["window"])
    options = {
        name: value.tolist() if isinstance(value, (Table, np.generic)) else value
        for name, value in options.items()
    }
    made = make(open_device(device), options, *preset)
    if isinstance(made, _core.Analysis):
        for message in made.warnings():
            warn(message)
    return made


def plan(make: Callable[..., _Plan], device: str, /, *preset: str, **options: Any) -> _Plan:
    """The plan that `make` builds from these options, built once."""
    try:
        made: _Plan = cached(make, device, *preset, **options)
    except TypeError:
        for name, value in options.items():
            try:
                hash(value)
            except TypeError:
                raise ValueError(f"{name}={value!r} must be a single value") from None
        raise
    return made
