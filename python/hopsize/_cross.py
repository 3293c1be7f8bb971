"""Cross-spectra and coherence."""

from math import prod
from typing import Any

import numpy as np

from ._arrays import Array, Shape, Tensor, View
from ._clips import library_of
from ._estimator import bins_of, frequencies, is_iq, side_options
from ._face_value import adopt_for_welch
from ._frameworks import adopt_beside
from ._plans import Plan, Window, plan
from ._results import checked_out, fresh
from ._tracing import uncompiled
from ._welch import Segmented, estimate, segment_options, welch


def _common_dtype(x: Array, y: Array) -> str:
    if x.dtype == y.dtype:
        return x.dtype
    wider = x if x.real_dtype == "float64" else y
    return wider.complex_dtype if is_iq(x) or is_iq(y) else wider.real_dtype


def _fitted(rows: Array, batch: Shape, samples: int) -> View:
    if rows.shape[-1] < samples:
        rows = rows.resized(samples)
    if rows.shape[:-1] != batch:
        rows = rows.sibling(library_of(rows.native).broadcast_to(rows.native, (*batch, samples)))
    return rows.view(1)


def _pair(x: Tensor, y: Tensor, axis: int, device: Any) -> Segmented:
    """As SciPy takes them: of one type, broadcast, and the shorter extended with zeros."""
    dtype = _common_dtype(adopt_for_welch(x, "x", device), adopt_for_welch(y, "y", device))
    first = adopt_beside(x, "x", y, lambda *_: dtype)
    second = adopt_beside(y, "y", x, lambda *_: dtype)
    second.require_beside(first)
    (rows, swap), (others, other_swap) = first.along(axis), second.along(axis)
    shapes = f"x has shape {first.shape} and y has shape {second.shape}"
    if swap != other_swap or (swap is not None and len(rows.shape) != len(others.shape)):
        raise ValueError(f"{shapes}, but with axis={axis} they must have as many axes")
    try:
        batch = np.broadcast_shapes(rows.shape[:-1], others.shape[:-1])
    except ValueError:
        raise ValueError(f"{shapes}, but their other axes must broadcast") from None
    samples = max(rows.shape[-1], others.shape[-1])
    views = tuple(_fitted(each, batch, samples) for each in (rows, others))
    return Segmented(first, views, batch, swap, samples)


def _plan(source: Segmented, device: Any, return_onesided: bool, **options: Any) -> Plan:
    sides = side_options(is_iq(source.like), return_onesided)
    return plan("estimate", source.like.where(device), **sides, **options)


@uncompiled
def csd(
    x: Tensor,
    y: Tensor,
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
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """The cross-spectral density, as `scipy.signal.csd`: the average of conj(X) * Y, in one pass.

    x and y are [..., samples], real or complex. Their other axes broadcast, and the shorter is
    extended with zeros. The other arguments are those of `welch`.

    Returns
    -------
    The frequencies, [bins], and the density, [..., bins]: complex, or real if y is x.
    """
    if y is x:
        segments = window, nperseg, noverlap, nfft, detrend, return_onesided, scaling
        return welch(x, fs, *segments, axis, average, device=device, threads=threads, out=out)
    source = _pair(x, y, axis, device)
    options = segment_options(window, nperseg, noverlap, nfft, detrend, source)
    options |= {"estimate": "csd", "fs": fs, "scaling": scaling, "average": average}
    return estimate(source, _plan(source, device, return_onesided, **options), threads, out)


@uncompiled
def coherence(
    x: Tensor,
    y: Tensor,
    fs: float = 1.0,
    window: Window = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: str | bool = "constant",
    axis: int = -1,
    *,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """As `scipy.signal.coherence`: abs(Pxy) ** 2 / (Pxx * Pyy), from one transform of each signal.

    It is NaN where a signal has no power, as in SciPy. The arguments are those of `csd`.
    """
    both = adopt_for_welch(x, "x", device), adopt_for_welch(y, "y", device)
    if len({each.along(axis)[0].shape[-1] for each in both}) > 1:
        # Each signal's power is of its own segments, without those of the zeros that extend it.
        shared: Any = fs, window, nperseg, noverlap, nfft, detrend
        how: dict[str, Any] = {"axis": axis, "device": device, "threads": threads}
        hertz, cross = csd(x, y, *shared, **how)
        how["return_onesided"] = not any(map(is_iq, both))
        powers = [welch(each, *shared, **how)[1] for each in (x, y)]
        if any(power.shape[axis] != cross.shape[axis] for power in powers):
            raise ValueError(f"nperseg={nperseg} must be at most the length of the shorter signal")
        ratio = abs(cross) ** 2 / powers[0] / powers[1]
        if out is not None:
            like = adopt_for_welch(ratio, "x", device)
            checked_out(out, like, like.shape).native[...] = ratio
        return hertz, ratio if out is None else out
    source = _pair(x, y, axis, device)
    options = segment_options(window, nperseg, noverlap, nfft, detrend, source)
    estimator = _plan(source, device, True, estimate="coherence", fs=fs, **options)
    return estimate(source, estimator, threads, out)


def _dense_view(target: Array, shape: Shape) -> View:
    flat = target.reshaped(shape)
    if flat.address != target.address and 0 not in shape:
        raise ValueError(f"out has strides {target.strides}, but must be C-ordered")
    return flat.view(1)


@uncompiled
def csd_matrix(
    x: Tensor,
    fs: float = 1.0,
    window: Window = "hann",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: str | bool = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    *,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """`csd` of every pair of channels, from one transform of each.

    x is [..., channels, samples], real or complex. The other arguments are those of `welch`.

    Returns
    -------
    The frequencies, [bins], and a complex [..., channels, channels, bins], whose [..., i, j, :] is
    `csd(x[..., i, :], x[..., j, :])`.
    """
    like = adopt_for_welch(x, "x", device)
    like.require_axes(2, "[..., channels, samples]")
    *batch, channels, samples = like.shape
    source = Segmented(like, (like.view(1),), tuple(batch), samples=samples)
    options = segment_options(window, nperseg, noverlap, nfft, detrend, source)
    options |= {"estimate": "matrix", "channels": channels, "fs": fs, "scaling": scaling}
    estimator = _plan(source, device, return_onesided, **options)
    shape, flat = (*batch, channels, channels, bins_of(estimator)), (prod(batch), estimator.values)
    if out is None:
        result, view = fresh(like, flat, 1, like.complex_dtype)
    else:
        result, view = out, _dense_view(checked_out(out, like, shape), flat)
    like.run(estimator, source.views, (view,), threads)
    return frequencies(like, estimator), like.export(result).reshape(shape) if out is None else out
