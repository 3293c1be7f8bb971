"""The functions that librosa keeps in `librosa.filters`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _options
from ._checks import dtype_name

__all__ = ["mel"]


def mel(
    *,
    sr: float,
    n_fft: int,
    n_mels: int = 128,
    fmin: float = 0.0,
    fmax: float | None = None,
    htk: bool = False,
    norm: str | float | None = "slaney",
    dtype: Any = np.float32,
) -> NDArray[Any]:
    """As `librosa.filters.mel`: the [n_mels, n_fft // 2 + 1] weights of `melspectrogram`."""
    bank = {"n_mels": n_mels, "fmin": fmin, "fmax": fmax, "htk": htk, "norm": norm}
    analysis = _options.melspectrogram("cpu", {"sr": sr, "n_fft": n_fft, "center": True} | bank)
    weights = np.frombuffer(analysis.filter_matrix()).reshape(analysis.values, -1)
    return weights.astype(dtype_name(dtype))
