"""Conversions to decibels."""

from collections.abc import Callable
from math import inf, prod
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Array, Tensor, View
from ._checks import count, unsupported, warn
from ._face_value import adopt_numbers
from ._plans import Plan, plan
from ._results import checked_out
from ._tracing import uncompiled

Axes: TypeAlias = str | int | tuple[int, ...] | None


def _clip_axes(axes: Axes, rank: int) -> int:
    """How many trailing axes share one maximum."""
    if axes is None:
        return rank
    if axes == "auto":
        return min(rank, 2)
    listed = axes if isinstance(axes, (tuple, list)) else (axes,)
    chosen = sorted(count("axes", axis, -rank, rank - 1) % rank for axis in listed)
    if chosen != list(range(rank - len(chosen), rank)):
        unsupported("axes", axes, "they must be the last axes")
    return len(chosen)


def _reference(ref: Any, source: Array, clip_axes: int, absolute: bool) -> float | None:
    """None stands for each clip's maximum."""
    if getattr(ref, "__name__", None) in ("max", "amax"):
        return None
    if callable(ref) and prod(source.shape[: len(source.shape) - clip_axes]) == 1:
        ref = ref(abs(source.native) if absolute else source.native)
    try:
        return abs(float(ref))
    except (TypeError, ValueError):
        unsupported("ref", ref, "use one number, numpy.max, or for one clip any function")


def _rows(array: Array, axes: int) -> Array:
    split = len(array.shape) - axes
    shape = prod(array.shape[:split]), prod(array.shape[split:])
    return array.reshaped(shape)


def _has_dense_rows(rows: Array) -> bool:
    return rows.shape[-1] <= 1 or rows.strides[-1] == 1 or rows.shape[0] == 0


def _convert(
    S: Tensor, axes: Axes, device: Any, threads: int | None, out: Tensor | None, **options: Any
) -> Tensor:
    source = adopt_numbers(S, "S", device)
    if source.dtype.startswith("complex"):
        warn("S is complex, so its phase is discarded: pass abs(S), squared for a power")
    clip_axes = _clip_axes(axes, len(source.shape))
    absolute = options.get("absolute", False) or source.dtype.startswith("complex")
    given, options["ref"] = options["ref"], _reference(options["ref"], source, clip_axes, absolute)
    is_found = options["ref"] is not None and type(given) not in (int, float)
    if options["top_db"] == inf:
        options["top_db"] = None
    target = None if out is None else checked_out(out, source, source.shape)
    # Spectra lie frame by frame. Working in that order spares a copy.
    layout = target or source
    transposed = clip_axes >= 2 and layout.strides[-2] == 1 and layout.strides[-1] != 1
    ordered = source.swapped() if transposed else source

    values = _rows(ordered, clip_axes)
    if not _has_dense_rows(values):
        values = values.resized(values.shape[-1])

    if target is None:
        result, address = source.allocate(ordered.shape, source.real_dtype)
        view: View = address, source.real_dtype, values.shape, None, source.device != "cpu", result
        result = result.swapaxes(-1, -2) if transposed else result
    else:
        flat = _rows(target.swapped() if transposed else target, clip_axes)
        if (flat.address != target.address and 0 not in flat.shape) or not _has_dense_rows(flat):
            raise ValueError(f"out has strides {target.strides}, but each clip must be contiguous")
        result, view = out, flat.view(1)

    where = source.where(device)
    # A reference that a function has found would push other plans out of the cache.
    conversion = (
        Plan("decibels", where, options) if is_found else plan("decibels", where, **options)
    )
    source.run(conversion, (values.view(1),), (view,), threads)
    is_scalar = out is None and not source.shape and isinstance(result, np.ndarray)
    return source.export(result[()] if is_scalar else result)


@uncompiled
def power_to_db(
    S: Tensor,
    *,
    ref: float | Callable[..., Any] = 1.0,
    amin: float = 1e-10,
    top_db: float | None = 80.0,
    axes: Axes = "auto",
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """10 log10(max(S, amin) / ref), as `librosa.power_to_db`. The result has the shape of S.

    Parameters
    ----------
    ref
        The power that reads 0 dB: a number, or `numpy.max` for each clip's maximum. A single
        clip takes any function of its values, such as `numpy.median`.
    top_db
        Raises every value to its clip's maximum less this, unless None.
    axes
        The trailing axes that make one clip: the last two by default, and all with None.
    """
    return _convert(S, axes, device, threads, out, ref=ref, amin=amin, top_db=top_db)


@uncompiled
def amplitude_to_db(
    S: Tensor,
    *,
    ref: float | Callable[..., Any] = 1.0,
    amin: float = 1e-5,
    top_db: float | None = 80.0,
    axes: Axes = "auto",
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """20 log10(max(abs(S), amin) / ref), as `librosa.amplitude_to_db`; see `power_to_db`."""
    return _convert(
        S,
        axes,
        device,
        threads,
        out,
        ref=ref,
        amin=amin,
        top_db=top_db,
        multiplier=20.0,
        absolute=True,
    )
