"""Welch's power spectral density, and its peaks."""

import math
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array, Shape, Tensor, View
from ._checks import count, flag, unsupported, warn
from ._estimator import frequencies, is_iq, side_options
from ._face_value import adopt_for_welch
from ._plans import Plan, Table, Window, plan, window_key
from ._results import destination
from ._tracing import uncompiled
from ._transposed import refuse_transposed

_DEFAULT_NPERSEG = 256
_LARGEST = 2**20


class Segmented(NamedTuple):
    """What segments are cut from, or their spectra."""

    like: Array
    views: tuple[View, ...]
    """One, or the real and the imaginary parts, or a pair of signals."""
    batch: Shape
    swap: int | None = None
    samples: int | None = None
    bins: int | None = None


def _signal(x: Tensor, axis: int, device: Any, most_samples: int | None = None) -> Segmented:
    source = adopt_for_welch(x, "x", device)
    rows, swap = source.along(axis)
    if most_samples is not None and most_samples < rows.shape[-1]:
        rows = rows.sibling(rows.native[..., :most_samples])
    return Segmented(source, (rows.view(1),), rows.shape[:-1], swap, samples=rows.shape[-1])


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


def _read(x: Tensor, axis: int, spectra: str | None, device: Any) -> Segmented:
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
    return Segmented(like, views, like.shape[:-2], bins=parts[0].shape[-2])


def _whole(size: Any) -> Any:
    """SciPy rounds a size down, and calls often compute one, as in `nperseg=4 * fs`."""
    return int(size) if isinstance(size, (float, np.floating)) and math.isfinite(size) else size


def _segment_length(
    window: Any, nperseg: int | None, nfft: int | None, source: Segmented | None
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
    source: Segmented | None = None,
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


def _plan(
    source: Segmented, device: Any, return_onesided: bool, average: str, **options: Any
) -> Plan:
    sides = side_options(source.samples is not None and is_iq(source.like), return_onesided)
    where, gives_peaks = source.like.where(device), "mode" in options
    if sides["sides"] == "one" and average == "mean":
        return plan("peaks" if gives_peaks else "welch", where, **options)
    if source.samples is None:
        name, value = ("return_onesided", False) if average == "mean" else ("average", average)
        unsupported(name, value, "spectra give their one-sided mean; pass the signal")
    kind = "estimate_peaks" if gives_peaks else "estimate"
    return plan(kind, where, average=average, **sides, **options)


def estimate(
    source: Segmented, estimator: Plan, threads: int | None, out: Tensor | None
) -> tuple[Tensor, Tensor]:
    """The frequencies, and one value for each."""
    like = source.like
    dtype = like.complex_dtype if estimator.is_complex else like.real_dtype
    shape = (*source.batch, estimator.values)
    result, view = destination(like, shape, 1, dtype, out, swap=source.swap)
    like.run(estimator, source.views, (view,), threads)
    return frequencies(like, estimator), like.export(result)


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
    """The power spectral density, as `scipy.signal.welch`, in one pass.

    Parameters
    ----------
    x : [..., samples], real or complex
        Integers are taken at face value, int16 too.
    nperseg
        Default: 256, or the length of a window given as an array.
    noverlap, nfft
        Defaults: nperseg // 2 and nperseg.
    detrend
        "constant", "linear" or False.
    scaling
        "density", "spectrum", or "raw" for the mean of abs(X) ** 2. One side's bins are doubled,
        but for DC and an even size's Nyquist.
    return_onesided
        False, or a complex x, gives all nfft bins, in the order of `numpy.fft.fftfreq`.
    average
        "mean", or "median", which keeps every segment's spectrum in memory.
    spectra
        Averages spectra that the caller already has. "interleaved": x is complex,
        [..., bins, frames]. "split": x is [..., 2 * bins, frames], the real parts first, or a
        tuple (real, imaginary). `window` and `nperseg` then only set the scale.
    out
        Receives the PSD.

    Returns
    -------
    The frequencies, [bins], and the PSD, [..., bins]. One side has nfft // 2 + 1 bins.
    """
    source = _read(x, axis, spectra, device)
    options = segment_options(window, nperseg, noverlap, nfft, detrend, source)
    estimator = _plan(source, device, return_onesided, average, fs=fs, scaling=scaling, **options)
    return estimate(source, estimator, threads, out)


@uncompiled
def periodogram(
    x: Tensor,
    fs: float = 1.0,
    window: Window | None = "boxcar",
    nfft: int | None = None,
    detrend: str | bool = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    *,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """As `scipy.signal.periodogram`: `welch` with the whole signal as its one segment.

    `nfft`, from 2 to 2**20, cuts the signal or extends it with zeros. The default is its length.
    """
    size = None if nfft is None else count("nfft", _whole(nfft), 2, _LARGEST)
    source = _signal(x, axis, device, size)
    if source.swap is None:
        refuse_transposed(source.like, _DEFAULT_NPERSEG, most_channels=2)
    samples = count("len(x)", source.samples, 1 if size else 2, _LARGEST)
    options = segment_options("boxcar" if window is None else window, samples, 0, size, detrend)
    estimator = _plan(source, device, return_onesided, "mean", fs=fs, scaling=scaling, **options)
    return estimate(source, estimator, threads, out)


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
    average: str = "mean",
    spectra: str | None = None,
    device: Any = None,
    threads: int | None = None,
    out: tuple[Tensor, Tensor] | None = None,
) -> tuple[Tensor, Tensor]:
    """The k largest peaks of `welch`, largest first, the lower bin first on a tie.

    Parameters
    ----------
    x : [..., samples], real or complex
        A complex signal's peaks may have negative frequencies.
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
    estimator = _plan(source, device, True, average, fs=fs, scaling=scaling, **options)
    shape = (*source.batch, count("k", k, 1))
    (hertz, hertz_view), (powers, power_view) = (
        destination(like, shape, 1, like.real_dtype, target, swap=source.swap)
        for target in out or (None, None)
    )
    like.run(estimator, source.views, (hertz_view, power_view), threads)
    return like.export(hertz), like.export(powers)
