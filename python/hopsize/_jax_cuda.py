"""JAX arrays on a CUDA card.

They have no strided views, and JAX does not show its stream. So views are described here and not
made, and a call waits for its input and for its result.
"""

from __future__ import annotations

import copy
import sys
from typing import Any

from ._arrays import ITEM_SIZES, Array, Shape, Tensor, dense_strides, refuse_dtype
from ._plans import open_device


class _Unwritten:
    """A result that JAX must not touch until the kernels have run."""

    def __init__(self, array: Tensor) -> None:
        self.array = array
        self.swap: tuple[int, int] | None = None

    def swapaxes(self, first: int, second: int) -> _Unwritten:
        self.swap = first, second
        return self


def _major_to_minor(array: Tensor) -> list[int]:
    """JAX 0.6.2 renamed the outer attribute, and 0.7 the inner one."""
    placed = array.format if hasattr(array, "format") else array.layout
    layout = placed.layout if hasattr(placed, "layout") else placed.device_local_layout
    return list(layout.major_to_minor)


class JaxCudaArray(Array):
    __slots__ = ()
    framework = "JAX"
    has_views = False

    def __init__(self, native: Tensor, name: str) -> None:
        self.dtype = native.dtype.name
        if self.dtype not in ITEM_SIZES:
            raise refuse_dtype(name, native.dtype)
        self.native = native.block_until_ready()
        self.name = name
        self.address = native.unsafe_buffer_pointer()
        self.shape = native.shape
        # An array from DLPack can lie in any order.
        order = _major_to_minor(native)
        ordered = dense_strides(tuple(self.shape[axis] for axis in order))
        self.strides = tuple(ordered[order.index(axis)] for axis in range(len(order)))
        self.device = f"cuda:{native.__dlpack_device__()[1]}"

    def _seen_as(self, shape: Shape, strides: Shape) -> Array:
        twin = copy.copy(self)
        twin.shape, twin.strides = shape, strides
        return twin

    def swapped(self, first: int = -1, second: int = -2) -> Array:
        if (first, second) != (-1, -2):
            return super().swapped(first, second)
        *batch, rows, columns = self.shape
        return self._seen_as((*batch, columns, rows), (*self.strides[:-2], *self.strides[:-3:-1]))

    def reshaped(self, shape: Shape) -> Array:
        if self.strides == dense_strides(self.shape):
            return self._seen_as(shape, dense_strides(shape))
        if shape[1:] == self.shape[-2:] and self.strides[:-2] == dense_strides(self.shape)[:-2]:
            return self._seen_as(shape, (shape[1] * shape[2], *self.strides[-2:]))
        is_swapped = self.strides != self.sibling(self.native).strides
        dense = self.native.swapaxes(-1, -2) if is_swapped else self.native
        return self.sibling(dense.reshape(shape))

    def allocate(self, shape: Shape, dtype: str) -> tuple[Tensor, int]:
        result = sys.modules["jax"].numpy.zeros(shape, dtype, device=self.native.device)
        return _Unwritten(result), result.block_until_ready().unsafe_buffer_pointer()

    def clear(self, result: Tensor) -> None:
        """It is allocated as zeros."""

    def resized(self, size: int) -> Array:
        padding = [(0, 0)] * (len(self.shape) - 1) + [(0, size - self.shape[-1])]
        return self.sibling(sys.modules["jax"].numpy.pad(self.native, padding))

    def from_numpy(self, values: Any) -> Tensor:
        return sys.modules["jax"].device_put(values, self.native.device)

    def export(self, result: Tensor) -> Tensor:
        if not isinstance(result, _Unwritten):
            return result
        self.wait()
        return result.array if result.swap is None else result.array.swapaxes(*result.swap)

    def wait(self) -> None:
        open_device(self.device).wait()

    def require_writable(self) -> None:
        raise ValueError(f"{self.name} must be an array of NumPy, torch or CuPy")
