"""Audio files."""

import errno
import math
import os
from typing import Any

import numpy as np

from . import _core
from ._checks import dtype_name, flag, unsupported, warn


def _number(name: str, value: Any) -> float:
    if not isinstance(value, (int, float, np.integer, np.floating)) or not 0 <= value < math.inf:
        raise ValueError(f"{name}={value!r} must be a finite number that is not negative")
    return float(value)


def load(
    path: str | bytes | os.PathLike[str],
    *,
    sr: float | None = 22050,
    mono: bool = True,
    offset: float = 0.0,
    duration: float | None = None,
    dtype: Any = np.float32,
    res_type: str = "soxr_hq",
) -> tuple[np.ndarray[Any, Any], int]:
    """Decodes a local audio or video file, as `librosa.load`.

    Parameters
    ----------
    sr
        The rate to resample to; None keeps the file's own.
    mono
        Takes the mean of the channels.
    offset, duration
        The part to keep, in seconds.

    Returns
    -------
    The samples, [samples] or [channels, samples], and their rate.

    Raises `OSError`, naming the cause, for a file that is missing, is not audio or is truncated.
    Sound that is missing or damaged becomes silence, with a warning.
    """
    if not hasattr(_core, "load"):
        raise RuntimeError(
            "this hopsize was built without its audio reader: install the headers of libsndfile, "
            "FFmpeg and fmt, and pkg-config, then install hopsize again"
        )
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise ValueError(f"path={path!r} must be a file's name")
    if res_type != "soxr_hq":
        unsupported("res_type", res_type, "the resampler is soxr_hq")
    if dtype_name(dtype) not in ("float32", "float64"):
        unsupported("dtype", dtype, "use float32 or float64")
    if not os.path.exists(path):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path))
    name = os.fsencode(path)
    samples, rate, warnings = _core.load(
        b"./-" if name == b"-" else name,
        None if sr is None else _number("sr", sr),
        flag("mono", mono),
        _number("offset", offset),
        None if duration is None else _number("duration", duration),
        dtype_name(dtype) == "float64",
    )
    for message in warnings:
        warn(message)
    return (samples[:, 0] if samples.shape[1] == 1 else samples.T), round(rate)
