"""The functions that librosa keeps in `librosa.filters`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._checks import count, dtype_name, flag
from ._plans import plan

__all__ = ["mel"]


def mel(
    *,
    sr: float,
    n_fft: int,
    n_mels: int = 128,
    fmin: float = 0.0,
    fmax: float | None = None,
    htk: bool = False,
    norm: str | None = "slaney",
    dtype: Any = np.float32,
) -> NDArray[Any]:
    """As `librosa.filters.mel`: the [n_mels, n_fft // 2 + 1] weights of `melspectrogram`."""
    analysis = plan(
        "analysis",
        "cpu",
        sr=sr,
        n_fft=n_fft,
        spectrum="power",
        n_mels=count("n_mels", n_mels),
        fmin=fmin,
        fmax=fmax,
        mel_scale="htk" if flag("htk", htk) else "slaney",
        mel_norm=norm,
    )
    weights = np.frombuffer(analysis.filter_matrix()).reshape(analysis.values, -1)
    return weights.astype(dtype_name(dtype))
