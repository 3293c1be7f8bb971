"""The transform alone, and the analytic signal."""

import os
from typing import Any

from ._arrays import Array, Tensor
from ._checks import count
from ._face_value import adopt_as_complex, adopt_numbers
from ._plans import Plan, plan
from ._results import destination
from ._tracing import uncompiled
from ._transposed import refuse_transposed

_LARGEST = 2**20
_LARGEST_SMALL = 32


def _fitted(rows: Array, size: int) -> Array:
    """Cut, or extended with zeros, along the last axis."""
    stored = rows.shape[-1]
    if size == stored:
        return rows
    if size < stored:
        return rows.sibling(rows.native[..., :size])
    return rows.resized(size)


def _plan(kind: str, source: Array, n: int, norm: str | None, device: Any) -> Plan:
    if norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(f"norm={norm!r} must be None, 'backward', 'ortho' or 'forward'")
    size = count("n", n, 2, _LARGEST)
    return plan(kind, source.where(device), n_fft=size, norm=norm or "backward")


def _threads(threads: int | None, workers: int | None) -> int | None:
    """SciPy counts negative workers back from the number of cores."""
    if threads is not None or workers is None:
        return threads
    cores = os.cpu_count() or 1
    workers = count("workers", workers, -cores)
    return workers if workers >= 0 else cores + 1 + workers


@uncompiled
def rfft(
    x: Tensor,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """As `scipy.fft.rfft`: from [..., n] to [..., n // 2 + 1], complex.

    `n`, from 2 to 2**20, cuts each row or extends it with zeros. Dense rows run fastest.
    `workers` stands in for `threads`. `x` is never written to, whatever `overwrite_x` allows.
    Integers are taken at face value, int16 too.
    """
    source = adopt_numbers(x, "x", device)
    rows, swap = source.along(axis)
    size = rows.shape[-1] if n is None else n
    fft = _plan("rfft", source, size, norm, device)
    # Short rows are an ordinary batch here, and so are filters' taps that `n` extends.
    if swap is None and size > _LARGEST_SMALL:
        refuse_transposed(source, size, most_channels=2)
    shape = (*rows.shape[:-1], int(size) // 2 + 1)
    result, view = destination(source, shape, 1, source.complex_dtype, out, swap=swap)
    fitted = _fitted(rows, size).view(1)
    source.run(fft, (fitted,), (view,), _threads(threads, workers))
    return source.export(result)


@uncompiled
def irfft(
    x: Tensor,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """As `scipy.fft.irfft`: from [..., n // 2 + 1] to [..., n].

    The default `n` is 2 * (bins - 1), so an odd size must be given.
    """
    source = adopt_as_complex(x, "x", device)
    rows, swap = source.along(axis)
    size = 2 * (rows.shape[-1] - 1) if n is None else n
    fft = _plan("irfft", source, size, norm, device)
    shape = (*rows.shape[:-1], int(size))
    result, view = destination(source, shape, 1, source.real_dtype, out, swap=swap)
    fitted = _fitted(rows, size // 2 + 1).view(1)
    source.run(fft, (fitted,), (view,), _threads(threads, workers))
    return source.export(result)


@uncompiled
def hilbert(
    x: Tensor,
    N: int | None = None,
    axis: int = -1,
    *,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The analytic signal, as `scipy.signal.hilbert`: from real [..., N] to complex [..., N].

    `N`, from 2 to 2**20, cuts each row or extends it with zeros.
    """
    source = adopt_numbers(x, "x", device)
    if source.dtype.startswith("complex"):
        raise ValueError(f"x has dtype {source.dtype}, but must be real")
    rows, swap = source.along(axis)
    if swap is None:
        refuse_transposed(source, _LARGEST, most_channels=2)
    size = count("N", rows.shape[-1] if N is None else N, 2, _LARGEST)
    transform = plan("hilbert", source.where(device), n_fft=size)
    shape = (*rows.shape[:-1], size)
    result, view = destination(source, shape, 1, source.complex_dtype, out, swap=swap)
    source.run(transform, (_fitted(rows, size).view(1),), (view,), threads)
    return source.export(result)
