"""Arguments that are numbers and not audio, so that int16 is no PCM."""

from typing import Any

from ._arrays import Array, Tensor
from ._frameworks import adopt

_SHORT_INTEGERS = frozenset(("bool", "int8", "uint8", "int16", "uint16"))
_INTEGERS = _SHORT_INTEGERS | {"int32", "uint32", "int64", "uint64"}


def _as_float(dtype: str, on_host: bool, device: Any) -> str:
    if dtype not in _INTEGERS:
        return dtype
    # Only the CPU has float64.
    return "float64" if on_host and (device is None or str(device) == "cpu") else "float32"


def adopt_numbers(value: Tensor, name: str, device: Any) -> Array:
    """Integers become float64, as in `scipy.fft` and librosa's decibels; float32 for a GPU."""
    return adopt(value, name, lambda dtype, on_host: _as_float(dtype, on_host, device))


def adopt_for_welch(value: Tensor, name: str, device: Any) -> Array:
    """The same, but `scipy.signal` keeps to float32 where that holds every value."""

    def retype(dtype: str, on_host: bool) -> str:
        return "float32" if dtype in _SHORT_INTEGERS else _as_float(dtype, on_host, device)

    return adopt(value, name, retype)


def adopt_as_complex(value: Tensor, name: str, device: Any) -> Array:
    """Real numbers get imaginary parts of zero, as in `scipy.fft.irfft`."""

    def retype(dtype: str, on_host: bool) -> str:
        real = _as_float(dtype, on_host, device)
        if real in ("float16", "bfloat16", "float32"):
            return "complex64"
        return "complex128" if real == "float64" else dtype

    return adopt(value, name, retype)
