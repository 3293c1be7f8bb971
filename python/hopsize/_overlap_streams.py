"""The inverse STFT and col2im, chunk by chunk."""

from functools import partial
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, Shape, Tensor, View
from ._checks import count, flag
from ._chunks import Producing
from ._frameworks import adopt
from ._plans import Window, plan
from ._results import fresh
from ._synthesis import col2im_plan


class SynthesisStream(Producing):
    """`istft` or `istft_polar` of frames that arrive in chunks, with the bits of one call.

    After T frames, T * hop_length - `latency` samples have been given. The arguments are those of
    `istft_polar`. Batches, `lengths` and `stream` work as in `Stream`.
    """

    _axes = 2

    def __init__(
        self,
        *,
        n_fft: int = 2048,
        hop_length: int | None = None,
        win_length: int | None = None,
        window: Window = "hann",
        padding: str = "center",
        window_align: str = "center",
        log_magnitude: bool = False,
        device: Any = None,
        threads: int | None = 1,
    ) -> None:
        synthesis = plan(
            "istft",
            "cpu",
            n_fft=n_fft,
            hop_length=hop_length,
            win_length=win_length,
            window=window,
            padding=padding,
            window_align=window_align,
        )
        is_log = flag("log_magnitude", log_magnitude)
        super().__init__(
            lambda where, chunks: _core.SynthesisStream(synthesis, where, chunks, is_log),
            device,
            threads,
            np.empty((0, 0), np.complex64),
        )
        self._bins = count("n_fft", n_fft) // 2 + 1

    def _result(self, batch: Shape, length: int) -> tuple[Tensor, View]:
        return fresh(self._like, (*batch, length), 1, self._like.real_dtype)

    def _spectra(self, values: Tensor, name: str) -> Array:
        spectra = adopt(values, name).addressable()
        if spectra.shape[-2:-1] != (self._bins,):
            raise ValueError(
                f"{name} has shape {spectra.shape}, but must be [..., {self._bins}, frames]"
            )
        return spectra

    def push(self, spectra: Tensor, lengths: Tensor | None = None) -> Tensor:
        """From complex [..., bins, frames] to the samples that became complete, [..., samples]."""
        chunk = self._spectra(spectra, "spectra")
        return self._advance(self._push, chunk, chunk.shape[-1], lengths, chunk.swapped().view(2))

    def push_polar(self, magnitude: Tensor, phase: Tensor, lengths: Tensor | None = None) -> Tensor:
        """The same from two real arrays."""
        radii, angles = self._spectra(magnitude, "magnitude"), self._spectra(phase, "phase")
        angles.require_beside(radii)
        views = radii.swapped().view(2), angles.swapped().view(2)
        return self._advance(self._push, radii, radii.shape[-1], lengths, *views)

    def finish(self, stream: int | None = None, *, length: int | None = None) -> Tensor:
        """The last samples. `length` is what the whole signal is cut or extended to."""
        length = None if length is None else count("length", length)
        return self._advance(self._finish, stream, length)


class Col2ImStream(Producing):
    """`col2im_1d` of columns that arrive in chunks, with the bits of one call.

    After T columns, T * stride - `latency` samples have been given. `kernel_size` is K; the other
    arguments are those of `col2im_1d`. Batches, `lengths` and `stream` work as in `Stream`.
    """

    _axes = 2

    def __init__(
        self,
        *,
        kernel_size: int,
        stride: int,
        channels: int,
        padding: int | tuple[int, int] = 0,
        output_padding: int = 0,
        dilation: int = 1,
        device: Any = None,
        threads: int | None = 1,
    ) -> None:
        col2im = col2im_plan("cpu", 1, kernel_size, stride, padding, output_padding, dilation)
        self._channels = count("channels", channels, 1)
        open_native = partial(_core.Col2ImStream, col2im, self._channels)
        super().__init__(open_native, device, threads, np.empty((0, 0), np.float32))

    def _result(self, batch: Shape, length: int) -> tuple[Tensor, View]:
        return fresh(self._like, (*batch, self._channels, length), 2, self._like.dtype)

    def push(self, columns: Tensor, lengths: Tensor | None = None) -> Tensor:
        """From [..., steps, channels * K] to what became complete, [..., channels, samples]."""
        chunk = adopt(columns, "columns").addressable()
        chunk.require_axes(2, "[..., steps, channels * K]")
        return self._advance(self._push, chunk, chunk.shape[-2], lengths, chunk.view(2))

    def finish(self, stream: int | None = None) -> Tensor:
        """The last samples. The next push starts anew."""
        return self._advance(self._finish, stream)
