"""Audio files."""

import contextlib
import errno
import math
import os
import reprlib
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np

from . import _core
from ._checks import dtype_name, flag, unsupported, warn
from ._plans import plan

_Source = str | bytes | bytearray | memoryview | os.PathLike[str] | IO[bytes]
_LONGEST_PATH = 4096


class Info(NamedTuple):
    """What `info` tells of a file. `samples` counts those of one channel."""

    sr: int
    channels: int
    samples: int

    @property
    def duration(self) -> float:
        """In seconds."""
        return self.samples / self.sr


def _number(name: str, value: Any, signed: bool = False) -> float:
    is_finite = (
        isinstance(value, (int, float, np.integer, np.floating)) and -math.inf < value < math.inf
    )
    if not is_finite or (value < 0 and not signed):
        rule = "" if signed else " that is not negative"
        raise ValueError(f"{name}={reprlib.repr(value)} must be a finite number{rule}")
    return float(value)


def _is_path(source: Any) -> bool:
    if isinstance(source, bytes):
        # No name holds a zero byte, and audio does. Other content is not to fill an error message.
        could_be = 0 < len(source) <= _LONGEST_PATH and b"\0" not in source
        return could_be and (len(source) < 256 or os.path.exists(source))
    return isinstance(source, (str, os.PathLike))


def _existing(path: Any) -> bytes:
    name = os.fsencode(path)
    if len(name) > _LONGEST_PATH:
        raise ValueError(f"path={reprlib.repr(path)} is too long for a name; pass audio as bytes")
    if not os.path.exists(name):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path))
    return b"./-" if name == b"-" else name


@contextlib.contextmanager
def _opened(source: Any) -> Iterator[tuple[bytes, Any]]:
    """A name and its content: bytes, a file object that can seek, or None if the name is a path."""
    if not hasattr(_core, "load"):
        raise RuntimeError(
            "this hopsize was built with HOPSIZE_AUDIO off: install it again with the reader"
        )
    if _is_path(source):
        yield _existing(source), None
        return
    if isinstance(source, (bytes, bytearray, memoryview)):
        yield b"<bytes>", bytes(source)
        return
    try:
        is_binary = isinstance(source.read(0), bytes)
    except (AttributeError, TypeError):
        is_binary = False
    if not is_binary:
        raise ValueError(
            f"path is of type {type(source).__name__}, but must be a file's name, its bytes, "
            "or a file object in binary mode"
        )
    name: Any = getattr(source, "name", None)
    name = os.fsencode(name) if _is_path(name) else f"<{type(source).__name__}>".encode()
    if not (hasattr(source, "seekable") and source.seekable()):
        yield name, source.read()
        return
    start = source.tell()
    if start > 0 and not source.read(1):
        raise OSError(f"{os.fsdecode(name)}: is at its end; call seek(0) first")
    source.seek(start)
    try:
        yield name, source
    finally:
        source.seek(start)


def info(path: _Source) -> Info:
    """The rate, channels and length that `load(path, sr=None, mono=False)` would give.

    WAV, FLAC and their kin are measured by seeking, and MP3, AAC and Ogg by their packets. Only
    other formats, such as WebM, have to be decoded. Raises as `load` does.
    """
    with _opened(path) as (name, content):
        rate, channels, samples = _core.info(name, content)
    return Info(round(rate), channels, samples)


def load(
    path: _Source,
    *,
    sr: float | None = 22050,
    mono: bool = True,
    offset: float = 0.0,
    duration: float | None = None,
    dtype: Any = np.float32,
    res_type: str = "soxr_hq",
    device: Any = "cpu",
) -> tuple[np.ndarray[Any, Any], int]:
    """Decodes an audio or video file, as `librosa.load`.

    Parameters
    ----------
    path
        A local file's name, a file's bytes, or a binary file object. That is read from its
        position on, and left there if it can seek.
    sr
        The rate to resample to; None keeps the file's own.
    mono
        Takes the mean of the channels.
    offset, duration
        The part to read, in seconds, which is cut out before it is resampled. A negative offset
        counts from the end. Flaws outside the part may go unnoticed.
    res_type, device
        As in `resample`. The result is on the host.

    Returns
    -------
    The samples, [samples] or [channels, samples], and their rate.

    Raises `OSError`, naming the cause, for a file that is missing, is not audio or is truncated.
    Sound that is missing or damaged becomes silence, with a warning.
    """
    if dtype_name(dtype) not in ("float32", "float64"):
        unsupported("dtype", dtype, "use float32 or float64")
    device = "cpu" if device is None else device
    resampler = None
    if sr is not None:
        sr = _number("sr", sr)
        _core.check_rates("sr", sr, "sr", sr)
        rates = {"orig_sr": sr, "target_sr": sr}
        resampler = plan("resample", str(device), res_type=res_type, **rates)
    if dtype_name(dtype) == "float64" and str(device) != "cpu":
        raise ValueError(f"dtype='float64' needs the CPU, not device={device!r}")
    with _opened(path) as (name, content):
        samples, rate, warnings = _core.load(
            name,
            content,
            resampler,
            flag("mono", mono),
            _number("offset", offset, signed=True),
            None if duration is None else _number("duration", duration),
            dtype_name(dtype) == "float64",
        )
    for message in warnings:
        warn(message)
    return (samples[:, 0] if samples.shape[1] == 1 else samples.T), round(rate)
