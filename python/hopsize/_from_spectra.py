"""Mels and cepstra of a spectrogram that the caller already has: the last stages of a plan."""

from typing import Any

from . import _options
from ._arrays import Array, Tensor
from ._core import Analysis, FromFrames
from ._frameworks import adopt
from ._options import Given
from ._plans import plan
from ._results import destination


def dct_over(bands: int, **terms: Any) -> Analysis:
    """A plan without filters takes its DCT over the bins."""
    return plan(Analysis.of_options, "cpu", n_fft=2 * bands - 1, spectrum="power", **terms)


def _spectrogram(given: Given) -> Array:
    source = adopt(given["S"], "S")
    source.require_axes(2, "[..., bins, frames]")
    if "float" not in source.dtype:
        raise ValueError(f"S has dtype {source.dtype}, but must be a real floating-point type")
    return source


def _finish(whole: Analysis, source: Array, given: Given) -> Tensor:
    rest = plan(FromFrames.of_plan, source.where(given["device"]), whole)
    shape = (*source.shape[:-2], rest.values, source.shape[-1])
    result, view = destination(source, shape, 2, source.real_dtype, given["out"], given["dtype"])
    rest.run(source.swapped().view(2), view, source.how(given["threads"]))
    return source.export(result)


def melspectrogram(given: Given) -> Tensor:
    source = _spectrogram(given)
    bins, n_fft = source.shape[-2], given["n_fft"]
    if n_fft is None or n_fft // 2 + 1 != bins:
        n_fft = 2 * (bins - 1)
    framing = {"n_fft": n_fft, "win_length": None, "window": "hann"}
    return _finish(_options.melspectrogram("cpu", {**given, **framing}), source, given)


def mfcc(given: Given) -> Tensor:
    source = _spectrogram(given)
    bands = source.shape[-2]
    return _finish(dct_over(bands, **_options.cepstrum(given, bands)), source, given)
