"""Welch's power spectral density, and its peaks."""

import math
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array, Shape, Tensor, View
from ._checks import count, flag, unsupported, warn
from ._face_value import adopt_for_welch
from ._plans import Table, Window, plan, window_key
from ._results import destination
from ._tracing import uncompiled
from ._transposed import refuse_transposed

_DEFAULT_NPERSEG = 256


class _Input(NamedTuple):
    like: Array
    views: tuple[View, ...]
    """One, or the real and the imaginary parts."""
    batch: Shape
    swap: int | None = None
    samples: int | None = None
    bins: int | None = None


def _signal(x: Tensor, axis: int, device: Any) -> _Input:
    source = adopt_for_welch(x, "x", device)
    if source.dtype.startswith("complex"):
        raise ValueError(
            "x is complex, but the signal must be real; for spectra pass spectra='interleaved'"
        )
    rows, swap = source.along(axis)
    return _Input(source, (rows.view(1),), rows.shape[:-1], swap, samples=rows.shape[-1])


def _halves(x: Tensor, device: Any) -> tuple[Array, Array, Array]:
    """The array whose kind the result takes, the real parts and the imaginary parts."""
    if isinstance(x, tuple) and len(x) == 2:
        real, imaginary = (adopt_for_welch(x[part], f"x[{part}]", device) for part in (0, 1))
        imaginary.require_beside(real)
        if real.shape != imaginary.shape:
            raise ValueError(f"x[0] has shape {real.shape}, but x[1] has shape {imaginary.shape}")
        return real, real, imaginary
    both = adopt_for_welch(x, "x", device)
    if len(both.shape) < 2 or both.shape[-2] % 2:
        raise ValueError(f"x has shape {both.shape}, but must be [..., 2 * bins, frames]")
    bins = both.shape[-2] // 2
    return both, both.sibling(both.native[..., :bins, :]), both.sibling(both.native[..., bins:, :])


def _read(x: Tensor, axis: int, spectra: str | None, device: Any) -> _Input:
    if spectra is None:
        return _signal(x, axis, device)
    if axis != -1:
        unsupported("axis", axis, "spectra are [..., bins, frames]")
    if spectra == "interleaved":
        like = adopt_for_welch(x, "x", device)
        if not like.dtype.startswith("complex"):
            raise ValueError(f"x has dtype {like.dtype}, but interleaved spectra must be complex")
        parts = [like]
    elif spectra == "split":
        like, *parts = _halves(x, device)
    else:
        raise ValueError(f"spectra={spectra!r} must be None, 'interleaved' or 'split'")
    like.require_axes(2, "[..., bins, frames]")
    views = tuple(part.swapped().view(2) for part in parts)
    return _Input(like, views, like.shape[:-2], bins=parts[0].shape[-2])


def _whole(size: Any) -> Any:
    """SciPy rounds a size down, and calls often compute one, as in `nperseg=4 * fs`."""
    return int(size) if isinstance(size, (float, np.floating)) and math.isfinite(size) else size


def _segment_length(
    window: Any, nperseg: int | None, nfft: int | None, source: _Input | None
) -> int:
    samples, bins = (None, None) if source is None else (source.samples, source.bins)
    if nperseg is not None:
        nperseg = count("nperseg", nperseg)
    elif isinstance(window, Table):
        nperseg = window.shape[0]
    elif bins is not None:
        nperseg = nfft or 2 * (bins - 1)
    wanted = _DEFAULT_NPERSEG if nperseg is None else nperseg
    if source is not None and samples is not None and source.swap is None:
        refuse_transposed(source.like, wanted)
    if samples is None or isinstance(window, Table) or not 2 <= samples < wanted:
        return wanted
    warn(f"nperseg={wanted} is more than the signal's length, so {samples} is used")
    return samples


def segment_options(
    window: Window,
    nperseg: int | None,
    noverlap: int | None,
    nfft: int | None,
    detrend: str | bool,
    source: _Input | None = None,
) -> dict[str, Any]:
    """SciPy's arguments as a plan's. The input's size, where it is known, can set `nperseg`."""
    nperseg, nfft = _whole(nperseg), _whole(nfft)
    key = window_key(window, _DEFAULT_NPERSEG if nperseg is None else nperseg)
    if isinstance(detrend, str):
        detrend = {"c": "constant", "l": "linear"}.get(detrend, detrend)
    return {
        "window": key,
        "nperseg": _segment_length(key, nperseg, nfft, source),
        "noverlap": _whole(noverlap),
        "nfft": nfft,
        "detrend": "none" if detrend is False else detrend,
    }


@uncompiled
def welch(
    x: Tensor,
    fs: float = 1.0,
    window: Window = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: str | bool = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
    *,
    spectra: str | None = None,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """The one-sided power spectral density, as `scipy.signal.welch`, in one pass.

    Parameters
    ----------
    x : [..., samples], real
        Integers are taken at face value, int16 too.
    nperseg
        Default: 256, or the length of a window given as an array.
    noverlap, nfft
        Defaults: nperseg // 2 and nperseg.
    detrend
        "constant", "linear" or False.
    scaling
        "density", "spectrum", or "raw" for the mean of abs(X) ** 2. All three double every bin
        but DC and an even size's Nyquist.
    return_onesided, average
        Only the defaults are supported.
    spectra
        Averages spectra that the caller already has. "interleaved": x is complex,
        [..., bins, frames]. "split": x is [..., 2 * bins, frames], the real parts first, or a
        tuple (real, imaginary). `window` and `nperseg` then only set the scale.
    out
        Receives the PSD.

    Returns
    -------
    The frequencies, [nfft // 2 + 1], and the PSD, [..., nfft // 2 + 1].
    """
    if not flag("return_onesided", return_onesided):
        unsupported("return_onesided", return_onesided, "the PSD is one-sided")
    if average != "mean":
        unsupported("average", average, "segments are never stored, so only their mean is known")
    source = _read(x, axis, spectra, device)
    like = source.like
    options = segment_options(window, nperseg, noverlap, nfft, detrend, source)
    estimator = plan("welch", like.where(device), fs=fs, scaling=scaling, **options)
    shape = (*source.batch, estimator.values)
    psd, view = destination(like, shape, 1, like.real_dtype, out, swap=source.swap)
    like.run(estimator, source.views, (view,), threads)
    return like.export(like.ramp(estimator.values, estimator.bin_hertz)), like.export(psd)


@uncompiled
def welch_peaks(
    x: Tensor,
    *,
    k: int = 1,
    mode: str = "maxima",
    interpolate: bool = False,
    fs: float = 1.0,
    window: Window = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: str | bool = "constant",
    scaling: str = "density",
    axis: int = -1,
    spectra: str | None = None,
    device: Any = None,
    threads: int | None = None,
    out: tuple[Tensor, Tensor] | None = None,
) -> tuple[Tensor, Tensor]:
    """The k largest peaks of `welch`, largest first, the lower bin first on a tie.

    Parameters
    ----------
    x : [..., samples], real
    mode
        "maxima" ranks local maxima, so that one tone fills one place; "bins" ranks every bin.
    interpolate
        Refines each maximum by a parabola through the logarithms of its three bins.
    spectra
        None or "interleaved".
    out
        A pair, for the frequencies and the powers.

    The other arguments are those of `welch`.

    Returns
    -------
    The frequencies and the powers, both [..., k]. Places left over hold NaN and 0.
    """
    if spectra == "split":
        unsupported("spectra", spectra, "peaks are taken from a signal or from complex spectra")
    if out is not None and not (isinstance(out, (tuple, list)) and len(out) == 2):
        raise ValueError("out must be a pair of arrays: (frequencies, powers)")
    source = _read(x, axis, spectra, device)
    like = source.like
    options = segment_options(window, nperseg, noverlap, nfft, detrend, source)
    options |= {"mode": mode, "interpolate": flag("interpolate", interpolate)}
    estimator = plan("peaks", like.where(device), fs=fs, scaling=scaling, **options)
    shape = (*source.batch, count("k", k, 1))
    (frequencies, frequency_view), (powers, power_view) = (
        destination(like, shape, 1, like.real_dtype, target, swap=source.swap)
        for target in out or (None, None)
    )
    like.run(estimator, source.views, (frequency_view, power_view), threads)
    return like.export(frequencies), like.export(powers)
