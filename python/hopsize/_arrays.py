"""Arrays of any framework as the views that plans run on.

A short clip on a GPU takes microseconds, so this code is on the critical path: it reads each
attribute once, and calls a framework only to allocate.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from math import prod
from typing import Any, ClassVar, TypeAlias

import numpy as np

from ._checks import count
from ._host_values import numpy_of, refuse_capture
from ._plans import Plan

Tensor: TypeAlias = Any
"""An array of NumPy, torch, CuPy or JAX, or a host array that supports DLPack."""

Shape: TypeAlias = tuple[int, ...]

View: TypeAlias = tuple[int, str, Shape, Shape | None, bool, Tensor]
"""Address, dtype, up to three axes, strides or None if dense, whether on a GPU, and the owner."""

How: TypeAlias = tuple[int, int]
"""Threads and CUDA stream."""

Retype: TypeAlias = Callable[[str, bool], str]
"""From an argument's dtype, and whether it is on the host, to the dtype to convert it to."""

ITEM_SIZES = {
    "float32": 4,
    "float64": 8,
    "float16": 2,
    "bfloat16": 2,
    "int16": 2,
    "complex64": 8,
    "complex128": 16,
}


class Array(ABC):
    """A caller's array. Each framework has a subclass."""

    __slots__ = ("address", "device", "dtype", "name", "native", "shape", "strides")

    framework: ClassVar[str]
    has_views: ClassVar[bool] = True
    """Whether swapping the axes of a result costs no copy."""
    native: Tensor
    name: str
    address: int
    dtype: str
    shape: Shape
    strides: Shape
    """In elements."""
    device: str

    @abstractmethod
    def __init__(self, native: Tensor, name: str) -> None: ...

    @abstractmethod
    def allocate(self, shape: Shape, dtype: str) -> tuple[Tensor, int]:
        """An empty dense array of this kind on this device, and its address."""

    @abstractmethod
    def from_numpy(self, values: Any) -> Tensor:
        """A NumPy array's values, of this kind on this device."""

    def ramp(self, size: int, step: float) -> Tensor:
        """arange(size) * step in float64, of this kind on this device."""
        return self.from_numpy(np.arange(size) * step)

    def lengths(self, lengths: Any) -> Any:
        """One for each clip of [..., samples], as `run` takes them."""
        refuse_capture(self.native, "lengths are given, whose counts come from the host")
        return clip_lengths(lengths, self.shape[:-1])

    def counts(self, values: list[int], batch: Shape) -> Tensor:
        """One integer for each clip, as the caller gets them."""
        return self.export(self.from_numpy(np.array(values, np.int64).reshape(batch)))

    def own_results(self, plan: Plan, lengths: Any, pad_to: int | None = None) -> Tensor:
        return self.counts([plan.own_results(size, pad_to) for size in lengths], self.shape[:-1])

    def run(
        self,
        plan: Plan,
        inputs: Sequence[View],
        results: Sequence[View],
        threads: int | None,
        lengths: Any = (),
        pad_to: int | None = None,
        seed: int | None = None,
    ) -> None:
        """The arrays are of this one's kind, and on its device."""
        plan.run(inputs, results, lengths, pad_to, seed, self.how(threads))

    def addressable(self) -> Array:
        """With memory that a stream can read at once."""
        return self

    def clear(self, result: Tensor) -> None:
        result[...] = 0

    def resized(self, size: int) -> Array:
        """A dense copy, with zeros added up to `size` along the last axis."""
        longer, _ = self.allocate((*self.shape[:-1], size), self.dtype)
        longer[..., : self.shape[-1]] = self.native
        longer[..., self.shape[-1] :] = 0
        return self.sibling(longer)

    def reshaped(self, shape: Shape) -> Array:
        """A copy only if the strides need one."""
        return self.sibling(self.native.reshape(shape))

    def stream(self) -> int:
        return 0

    def export(self, result: Tensor) -> Tensor:
        """A result as the caller gets it."""
        return result

    def sibling(self, native: Tensor) -> Array:
        """Another array of the same kind, such as a slice of this one."""
        return type(self)(native, self.name)

    @property
    def real_dtype(self) -> str:
        """What this array is computed in."""
        return "float64" if self.dtype in ("float64", "complex128") else "float32"

    @property
    def complex_dtype(self) -> str:
        return "complex128" if self.dtype in ("float64", "complex128") else "complex64"

    def swapped(self, first: int = -1, second: int = -2) -> Array:
        return self.sibling(self.native.swapaxes(first, second))

    def along(self, axis: int) -> tuple[Array, int | None]:
        """This array with `axis` last, and the axis to swap back in a result, if any."""
        self.require_axes(1, "[..., samples]")
        axes = len(self.shape)
        axis = count("axis", axis, -axes, axes - 1) % axes
        return (self, None) if axis == axes - 1 else (self.swapped(axis, -1), axis)

    def view(self, axes: int) -> View:
        """As [batch, the last `axes` axes]; a copy only if the leading axes have no one stride."""
        flat = self if len(self.shape) <= axes + 1 else self.reshaped(batched(self.shape, axes))
        on_gpu = flat.device != "cpu"
        return flat.address, flat.dtype, flat.shape, flat.strides, on_gpu, flat.native

    def how(self, threads: int | None) -> How:
        return 0 if threads is None else count("threads", threads, 0, 2**31 - 1), self.stream()

    def where(self, device: Any) -> str:
        """The device to run on."""
        if device is None:
            return self.device
        wanted = str(device)
        if self.device == "cpu":
            return wanted
        if wanted not in ("cuda", self.device):
            raise ValueError(
                f"device={wanted!r} cannot read {self.name}, which is on {self.device}: "
                "move the array first"
            )
        return self.device

    def require_axes(self, axes: int, layout: str) -> None:
        if len(self.shape) < axes:
            raise ValueError(f"{self.name} has shape {self.shape}, but must be {layout}")

    def require_beside(self, other: Array) -> None:
        if self.framework != other.framework or self.device != other.device:
            raise ValueError(
                f"{self.name} ({self.framework} on {self.device}) must be of the kind and on the "
                f"device of {other.name} ({other.framework} on {other.device})"
            )

    def require_writable(self) -> None:  # noqa: B027
        """Raises if this array cannot be `out`."""

    def mark_written(self) -> None:  # noqa: B027
        """Tells the framework that this array's values change."""


def clip_lengths(lengths: Any, batch: Shape) -> list[int]:
    values = numpy_of(lengths, "lengths")
    require_lengths(values, batch)
    flat: list[int] = values.ravel().tolist()
    return flat


def require_lengths(values: Tensor, batch: Shape) -> None:
    if values.shape != batch or (values.size and values.dtype.kind not in "iu"):
        raise ValueError(
            f"lengths has shape {values.shape} and dtype {values.dtype}, but must be integers "
            f"of shape {batch}, one for each clip"
        )


def batched(shape: Shape, axes: int) -> Shape:
    return (prod(shape[:-axes]), *shape[-axes:])


def dense_strides(shape: Shape) -> Shape:
    return tuple(prod(shape[axis + 1 :]) for axis in range(len(shape)))


def refuse_dtype(name: str, dtype: object) -> ValueError:
    return ValueError(f"{name} has dtype {dtype}, but must be one of: {', '.join(ITEM_SIZES)}")
