"""Batches of clips of different lengths, in any framework's own operations."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Array, Tensor
from ._frameworks import adopt
from ._host_values import is_a

Finish: TypeAlias = Callable[[Callable[..., Tensor], Callable[[Tensor], Tensor], Tensor], Tensor]
"""A model's steps that depend on a clip's length. It is given the function from samples, a `pad_to`
and overrides to features; one that fits clips to the caller's `pad_to`; and clips of one length at
the model's rate."""


def library_of(x: Tensor) -> Any:
    if isinstance(x, np.ndarray):
        return np
    if is_a(x, "torch", "Tensor"):
        return sys.modules["torch"]
    return sys.modules["cupy"] if is_a(x, "cupy", "ndarray") else x.__array_namespace__()


def filled(x: Tensor, axis: int, size: int, value: float = 0) -> Tensor:
    """Extended to `size` along one of the last two axes."""
    more = size - x.shape[axis]
    if is_a(x, "torch", "Tensor"):
        pad = sys.modules["torch"].nn.functional.pad
        return pad(x, (0, more) if axis == -1 else (0, 0, 0, more), value=value)
    sides = [(0, 0)] * x.ndim
    sides[axis] = (0, more)
    return library_of(x).pad(x, sides, constant_values=value)


def is_list_of_clips(y: Any) -> bool:
    if type(y) not in (list, tuple) or not y:
        return False
    return all(isinstance(clip, (list, tuple)) or getattr(clip, "ndim", 0) > 0 for clip in y)


def padded(clips: Sequence[Any]) -> tuple[Array, list[int]]:
    """One array, in which what follows a clip's end is undefined, and the lengths."""
    parts = [adopt(clip, f"y[{index}]") for index, clip in enumerate(clips)]
    for part in parts:
        part.require_beside(parts[0])
        if len(part.shape) != 1:
            raise ValueError(
                f"{part.name} has shape {part.shape}, but a clip of a list must be [samples]"
            )
    dtypes = {part.dtype for part in parts}
    dtype = dtypes.pop() if len(dtypes) == 1 else "float64" if "float64" in dtypes else "float32"
    rows = [
        part.native / np.float32(32768) if part.dtype == "int16" != dtype else part.native
        for part in parts
    ]
    lengths = [part.shape[0] for part in parts]
    first = parts[0]
    if first.has_views:
        batch = first.allocate((len(rows), max(lengths)), dtype)[0]
        for index, row in enumerate(rows):
            batch[index, : len(row)] = row
    else:
        batch = library_of(rows[0]).stack([filled(row, -1, max(lengths)) for row in rows])
    return adopt(first.export(batch), "y"), lengths


def finished(
    finish: Finish,
    resample: Callable[[Tensor], Tensor],
    compute: Callable[..., Tensor],
    y: Tensor,
    lengths: Sequence[int],
    pad_to: int | None,
    frame_axis: int,
) -> Tensor:
    """`lengths` may be empty."""

    def fit(clips: Tensor) -> Tensor:
        return clips if pad_to is None else filled(clips[..., :pad_to], -1, pad_to)

    def of_clips(clips: Tensor) -> Tensor:
        return finish(compute, fit, resample(clips))

    if not lengths:
        return of_clips(y)
    rows = y.reshape(len(lengths), y.shape[-1])
    parts = [of_clips(rows[index, :length]) for index, length in enumerate(lengths)]
    frames = max(part.shape[frame_axis] for part in parts)
    batch = library_of(y).stack([filled(part, frame_axis, frames) for part in parts])
    return batch.reshape(*y.shape[:-1], *batch.shape[1:])
