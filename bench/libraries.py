"""The steps that workloads are written in, each in a library's fastest form.

Spectra are [clips, frames, bins] throughout, which spares every peer a transpose.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Tensor: TypeAlias = Any
Function: TypeAlias = Callable[[Tensor], Any]


class Numpy:
    """In float64 this is the reference."""

    xp: Any = np
    fft: Any = np.fft

    def __init__(self, dtype: type = np.float32) -> None:
        self.dtype = dtype

    def constant(self, values: Tensor) -> Tensor:
        return self.xp.asarray(np.ascontiguousarray(values, self.dtype))

    def pad(self, x: Tensor, width: int, mode: str) -> Tensor:
        return self.xp.pad(x, ((0, 0), (width, width)), mode)

    def frames(self, x: Tensor, size: int, hop: int) -> Tensor:
        shape = (x.shape[0], 1 + (x.shape[1] - size) // hop, size)
        strides = (x.strides[0], hop * x.strides[1], x.strides[1])
        return self.xp.lib.stride_tricks.as_strided(x, shape, strides)

    def power(self, z: Tensor) -> Tensor:
        return z.real * z.real + z.imag * z.imag

    def magnitude(self, z: Tensor) -> Tensor:
        return abs(z)

    def from_polar(self, magnitude: Tensor, phase: Tensor) -> Tensor:
        return magnitude * self.xp.cos(phase) + 1j * (magnitude * self.xp.sin(phase))

    def project(self, x: Tensor, matrix: Tensor) -> Tensor:
        """x @ matrix as one product, not one for each clip."""
        return (x.reshape(-1, x.shape[-1]) @ matrix).reshape(*x.shape[:-1], -1)

    def clip_maximum(self, x: Tensor) -> Tensor:
        return x.max(axis=(1, 2), keepdims=True)

    def largest(self, x: Tensor, k: int) -> tuple[Tensor, Tensor]:
        """Indices and values."""
        indices = self.xp.argsort(-x, axis=-1)[:, :k]
        return indices, self.xp.take_along_axis(x, indices, axis=-1)

    def zeros(self, like: Tensor, shape: tuple[int, ...]) -> Tensor:
        return self.xp.zeros(shape, like.dtype)

    def overlap_add(self, frames: Tensor, hop: int) -> Tensor:
        """From [rows, frames, size] to [rows, samples], which fill whole hops."""
        rows, count, size = frames.shape
        parts = -(-size // hop)
        total = self.zeros(frames, (rows, count + parts - 1, hop))
        for part in range(parts):
            piece = frames[:, :, part * hop : (part + 1) * hop]
            reached = total[:, part : part + count, : piece.shape[2]]
            reached += piece
        return total.reshape(rows, -1)

    def shifted(self, x: Tensor, before: int, after: int, width: int) -> Tensor:
        return self.xp.pad(x, ((0, 0), (before, after), (0, width - x.shape[2])))

    def overlap_add_purely(self, frames: Tensor, hop: int) -> Tensor:
        """The form that a compiler turns into one pass."""
        parts = -(-frames.shape[2] // hop)
        total = self.shifted(frames[:, :, :hop], 0, parts - 1, hop)
        for part in range(1, parts):
            piece = frames[:, :, part * hop : (part + 1) * hop]
            total = total + self.shifted(piece, part, parts - 1 - part, hop)
        return total.reshape(frames.shape[0], -1)


class Scipy(Numpy):
    def __init__(self) -> None:
        import scipy.fft

        super().__init__()
        self.fft = scipy.fft


class Cupy(Numpy):
    def __init__(self) -> None:
        import cupy

        super().__init__()
        self.xp = cupy
        self.fft = cupy.fft
        self._power = cupy.ElementwiseKernel(
            "complex64 z", "float32 p", "p = z.real() * z.real() + z.imag() * z.imag()", "power"
        )

    def power(self, z: Tensor) -> Tensor:
        return self._power(z)

    def clip_maximum(self, x: Tensor) -> Tensor:
        # In two steps, since CuPy gives each result of a reduction one block.
        return x.max(axis=1, keepdims=True).max(axis=2, keepdims=True)


class Jax(Numpy):
    def __init__(self) -> None:
        import jax

        super().__init__()
        self.xp = jax.numpy
        self.fft = jax.numpy.fft
        self._top_k = jax.lax.top_k

    def frames(self, x: Tensor, size: int, hop: int) -> Tensor:
        # Slices fuse with the window, where a gather would read a table of indices.
        count, parts = 1 + (x.shape[1] - size) // hop, -(-size // hop)
        needed = (count + parts - 1) * hop
        x = self.xp.pad(x, ((0, 0), (0, max(0, needed - x.shape[1]))))[:, :needed]
        hops = x.reshape(x.shape[0], -1, hop)
        pieces = [hops[:, part : part + count] for part in range(parts)]
        return self.xp.concatenate(pieces, axis=-1)[..., :size]

    def magnitude(self, z: Tensor) -> Tensor:
        return self.xp.sqrt(self.power(z))

    def largest(self, x: Tensor, k: int) -> tuple[Tensor, Tensor]:
        values, indices = self._top_k(x, k)
        return indices, values

    def overlap_add(self, frames: Tensor, hop: int) -> Tensor:
        return self.overlap_add_purely(frames, hop)


class Torch(Numpy):
    def __init__(self, device: str) -> None:
        import torch

        super().__init__()
        self.xp = torch
        self.fft = torch.fft
        self.device = device

    def constant(self, values: Tensor) -> Tensor:
        return self.xp.from_numpy(np.ascontiguousarray(values, self.dtype)).to(self.device)

    def pad(self, x: Tensor, width: int, mode: str) -> Tensor:
        return self.xp.nn.functional.pad(x, (width, width), mode)

    def frames(self, x: Tensor, size: int, hop: int) -> Tensor:
        return x.unfold(-1, size, hop)

    def power(self, z: Tensor) -> Tensor:
        real, imaginary = self.xp.view_as_real(z).unbind(-1)
        return self.xp.addcmul(real * real, imaginary, imaginary)

    def magnitude(self, z: Tensor) -> Tensor:
        # abs is one kernel on a GPU, but a slow hypot on the CPU.
        return self.power(z).sqrt_() if self.device == "cpu" else z.abs()

    def from_polar(self, magnitude: Tensor, phase: Tensor) -> Tensor:
        # polar is one kernel on a GPU, but is not vectorised on the CPU.
        if self.device != "cpu":
            return self.xp.polar(magnitude, phase)
        return self.xp.complex(magnitude * phase.cos(), magnitude * phase.sin())

    def clip_maximum(self, x: Tensor) -> Tensor:
        return x.amax(dim=(1, 2), keepdim=True)

    def largest(self, x: Tensor, k: int) -> tuple[Tensor, Tensor]:
        values, indices = x.topk(k)
        return indices, values

    def zeros(self, like: Tensor, shape: tuple[int, ...]) -> Tensor:
        return like.new_zeros(shape)

    def shifted(self, x: Tensor, before: int, after: int, width: int) -> Tensor:
        return self.xp.nn.functional.pad(x, (0, width - x.shape[2], before, after))


class TracedTorch(Torch):
    """For torch.compile, which fuses real arithmetic only."""

    def magnitude(self, z: Tensor) -> Tensor:
        return self.power(z).sqrt()

    def overlap_add(self, frames: Tensor, hop: int) -> Tensor:
        return self.overlap_add_purely(frames, hop)
