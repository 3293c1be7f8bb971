"""Checks of the arguments that never reach a plan."""

import inspect
import operator
import warnings
from typing import Any, NoReturn

import numpy as np


def count(name: str, value: Any, minimum: int = 0, maximum: int = 2**48) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise ValueError(f"{name}={value!r} must be an integer") from None
    if not minimum <= number <= maximum:
        raise ValueError(f"{name}={number} must be from {minimum} to {maximum}")
    return number


def flag(name: str, value: Any) -> bool:
    if isinstance(value, (int, np.bool_)) and value in (0, 1):
        return bool(value)
    raise ValueError(f"{name}={value!r} must be True or False")


def unsupported(name: str, value: Any, remedy: str) -> NoReturn:
    raise ValueError(f"{name}={value!r} is not supported: {remedy}")


def dtype_name(dtype: Any) -> str:
    """The name of a string, a NumPy dtype or type, or a torch dtype."""
    name = str(dtype).removeprefix("torch.")
    try:
        name = name if name == "bfloat16" or name != str(dtype) else np.dtype(dtype).name
    except TypeError:
        raise ValueError(f"dtype={dtype!r} is not a data type") from None
    return name


def warn(message: str) -> None:
    """Warns at the first caller outside the package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)
