"""librosa's conversions between units."""

from math import isfinite, log, log1p
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Tensor
from ._checks import count, flag
from ._host_values import numpy_of

# Slaney's scale is linear up to a knee, then takes 27 mels for each factor of 6.4.
_KNEE_HERTZ, _KNEE_MELS, _LOG_STEP = 1000, 15, log(6.4) / 27


def _number(name: str, value: Any, *, may_be_zero: bool = False) -> float:
    number: Any = value.item() if getattr(value, "shape", None) == () else value
    is_finite = isinstance(number, Real) and isfinite(number)
    if not is_finite or number < 0 or (number == 0 and not may_be_zero):
        rule = "a finite number that is not negative" if may_be_zero else "a positive number"
        raise ValueError(f"{name}={value!r} must be {rule}")
    return float(number)


def _from_decibels(S_db: Tensor, per_decade: int, ref: float) -> Tensor:
    levels = S_db if hasattr(S_db, "dtype") else np.asarray(S_db)
    return ref * 10.0 ** (levels / per_decade)


def db_to_power(S_db: Tensor, *, ref: float = 1.0) -> Tensor:
    """ref * 10 ** (S_db / 10), by the array's own library."""
    return _from_decibels(S_db, 10, ref)


def db_to_amplitude(S_db: Tensor, *, ref: float = 1.0) -> Tensor:
    """abs(ref) * 10 ** (S_db / 20), by the array's own library."""
    return _from_decibels(S_db, 20, abs(ref))


def fft_frequencies(
    *, sr: float = 22050, n_fft: int = 2048, dtype: Any = np.float64
) -> NDArray[Any]:
    """The frequency of each bin of `stft`, in hertz."""
    size = count("n_fft", n_fft, 1, 2**28)
    return (np.arange(size // 2 + 1) * (_number("sr", sr) / size)).astype(dtype)


def mel_frequencies(
    n_mels: int = 128,
    *,
    fmin: float = 0.0,
    fmax: float = 11025.0,
    htk: bool = False,
    dtype: Any = np.float64,
) -> NDArray[Any]:
    """From `fmin` to `fmax` in equal steps of Slaney's scale, or with `htk` of HTK's, in hertz."""
    ends = _number("fmin", fmin, may_be_zero=True), _number("fmax", fmax, may_be_zero=True)
    size = count("n_mels", n_mels, 0, 2**28)
    if flag("htk", htk):
        low, high = (log1p(end / 700) for end in ends)
        hertz = 700 * np.expm1(np.linspace(low, high, size))
    else:
        low, high = (
            end * _KNEE_MELS / _KNEE_HERTZ
            if end < _KNEE_HERTZ
            else _KNEE_MELS + log(end / _KNEE_HERTZ) / _LOG_STEP
            for end in ends
        )
        mels = np.linspace(low, high, size)
        above = np.exp((mels - _KNEE_MELS) * _LOG_STEP)
        hertz = _KNEE_HERTZ * np.where(mels < _KNEE_MELS, mels / _KNEE_MELS, above)
    return np.asarray(hertz, dtype)


def _widened(values: ArrayLike, name: str) -> Any:
    """A product in a short integer type would wrap around."""
    numbers = numpy_of(values, name)
    return numbers.astype(np.int64) if numbers.dtype.kind in "biu" else numbers


def _offset(n_fft: int | None) -> int:
    return 0 if n_fft is None else count("n_fft", n_fft) // 2


def frames_to_time(
    frames: ArrayLike, *, sr: float = 22050, hop_length: int = 512, n_fft: int | None = None
) -> Any:
    """Seconds, in NumPy. `n_fft` is for frames that were not centred: it adds half of one."""
    samples = _widened(frames, "frames") * count("hop_length", hop_length, 1) + _offset(n_fft)
    return np.trunc(samples, dtype=np.float64) / _number("sr", sr)


def time_to_frames(
    times: ArrayLike, *, sr: float = 22050, hop_length: int = 512, n_fft: int | None = None
) -> Any:
    """The number of the last frame at or before each time; see `frames_to_time`."""
    seconds = _widened(times, "times")
    if not np.isfinite(seconds).all():
        raise ValueError("times holds a NaN or an infinity, but must be finite")
    samples = (seconds * _number("sr", sr)).astype(np.int64)
    return (samples - _offset(n_fft)) // count("hop_length", hop_length, 1)
