"""Mels and cepstra of a spectrogram that the caller already has: the last stages of a plan."""

from typing import Any

from . import _options
from ._arrays import Array, Tensor
from ._frameworks import adopt
from ._options import Given
from ._plans import Plan, plan
from ._results import destination


def dct_over(bands: int, **terms: Any) -> Plan:
    """A plan without filters takes its DCT over the bins."""
    terms |= {"n_fft": 2 * bands - 1, "spectrum": "power", "layout": "frames_last"}
    return plan("analysis", "cpu", **terms)


def require_real(source: Array) -> Array:
    source.require_axes(2, "[..., bins, frames]")
    if "float" not in source.dtype:
        raise ValueError(
            f"{source.name} has dtype {source.dtype}, but must be a real floating-point type"
        )
    return source


def spectrogram_of(given: Given) -> Array:
    return require_real(adopt(given["S"], "S"))


def transform_size(source: Array, n_fft: int | None) -> int:
    """`n_fft` if that fits the bins, and else the even size that does."""
    bins = source.shape[-2]
    return n_fft if n_fft is not None and n_fft // 2 + 1 == bins else 2 * (bins - 1)


def _finish(whole: Plan, source: Array, given: Given) -> Tensor:
    rest = plan("of_frames", source.where(given["device"]), **whole.options)
    return run_on_frames(rest, source, given)


def run_on_frames(rest: Plan, source: Array, given: Given) -> Tensor:
    """Between two arrays of [..., values, frames]."""
    shape = (*source.shape[:-2], rest.values, source.shape[-1])
    result, view = destination(source, shape, 2, source.real_dtype, given["out"], given["dtype"])
    source.run(rest, (source.swapped().view(2),), (view,), given["threads"])
    return source.export(result)


def melspectrogram(given: Given) -> Tensor:
    source = spectrogram_of(given)
    n_fft = transform_size(source, given["n_fft"])
    framing = {"n_fft": n_fft, "win_length": None, "window": "hann"}
    return _finish(_options.melspectrogram("cpu", {**given, **framing}), source, given)


def mfcc(given: Given) -> Tensor:
    source = spectrogram_of(given)
    bands = source.shape[-2]
    return _finish(dct_over(bands, **_options.cepstrum(given, bands)), source, given)
