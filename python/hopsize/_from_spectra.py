"""Mels and cepstra of a spectrogram that the caller already has: one matrix product."""

from typing import Any

import numpy as np

from . import _options
from ._arrays import Array, Tensor
from ._checks import unsupported
from ._core import Analysis
from ._frameworks import adopt
from ._options import Given
from ._plans import plan


def dct_over(bands: int, **terms: Any) -> bytes:
    """[n_mfcc][bands] doubles. A plan without filters takes its DCT over the bins."""
    n_fft = 2 * bands - 1
    return plan(Analysis.of_options, "cpu", n_fft=n_fft, spectrum="power", **terms).dct_matrix()


def _spectrogram(given: Given) -> Array:
    source = adopt(given["S"], "S")
    source.require_axes(2, "[..., bins, frames]")
    if source.dtype not in ("float32", "float64"):
        raise ValueError(f"S has dtype {source.dtype}, but must be float32 or float64")
    if source.where(given["device"]) != source.device:
        unsupported("device", given["device"], "S is multiplied where it lies")
    for name in ("out", "dtype"):
        if given[name] is not None:
            unsupported(name, given[name], "it cannot be combined with S")
    return source


def _product(matrix: bytes, source: Array) -> Tensor:
    return source.export(source.weighted(np.frombuffer(matrix).reshape(-1, source.shape[-2])))


def melspectrogram(given: Given) -> Tensor:
    source = _spectrogram(given)
    bins, n_fft = source.shape[-2], given["n_fft"]
    if n_fft is None or n_fft // 2 + 1 != bins:
        n_fft = 2 * (bins - 1)
    framing = {"n_fft": n_fft, "win_length": None, "window": "hann"}
    return _product(_options.melspectrogram("cpu", {**given, **framing}).filter_matrix(), source)


def mfcc(given: Given) -> Tensor:
    source = _spectrogram(given)
    bands = source.shape[-2]
    return _product(dct_over(bands, **_options.cepstrum(given, bands)), source)
