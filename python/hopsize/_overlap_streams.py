"""The inverse STFT and col2im, chunk by chunk."""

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
        self._plan = plan(
            _core.Synthesis.of_options,
            "cpu",
            n_fft=n_fft,
            hop_length=hop_length,
            win_length=win_length,
            window=window,
            padding=padding,
            window_align=window_align,
        )
        self._is_log = flag("log_magnitude", log_magnitude)
        super().__init__(device, threads, np.empty((0, 0), np.complex64))
        self._bins = count("n_fft", n_fft) // 2 + 1

    def _open(self, device: _core.Device, chunks: tuple[int, str, bool]) -> _core.SynthesisStream:
        return _core.SynthesisStream.of_plan(self._plan, device, chunks, self._is_log)

    def _view(self, part: Array) -> View:
        return part.swapped().view(2)

    def _result(self, batch: Shape, length: int) -> tuple[Tensor, View]:
        return fresh(self._like, (*batch, length), 1, self._like.real_dtype)

    def _spectra(self, values: Tensor, name: str) -> Array:
        spectra = adopt(values, name)
        if spectra.shape[-2:-1] != (self._bins,):
            raise ValueError(
                f"{name} has shape {spectra.shape}, but must be [..., {self._bins}, frames]"
            )
        return spectra

    def push(self, spectra: Tensor, lengths: Tensor | None = None) -> Tensor:
        """From complex [..., bins, frames] to the samples that became complete, [..., samples]."""
        chunk = self._spectra(spectra, "spectra")
        return self._push([chunk], chunk.shape[-1], lengths)

    def push_polar(self, magnitude: Tensor, phase: Tensor, lengths: Tensor | None = None) -> Tensor:
        """The same from two real arrays."""
        radii, angles = self._spectra(magnitude, "magnitude"), self._spectra(phase, "phase")
        angles.require_beside(radii)
        return self._push([radii, angles], radii.shape[-1], lengths, "push_polar")

    def finish(self, stream: int | None = None, *, length: int | None = None) -> Tensor:
        """The last samples. `length` is what the whole signal is cut or extended to."""
        return self._finish(stream, None if length is None else count("length", length))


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
        self._plan = col2im_plan("cpu", kernel_size, stride, padding, output_padding, dilation)
        self._channels = count("channels", channels, 1)
        super().__init__(device, threads, np.empty((0, 0), np.float32))

    def _open(self, device: _core.Device, chunks: tuple[int, str, bool]) -> _core.Col2ImStream:
        return _core.Col2ImStream.of_plan(self._plan, device, chunks, self._channels)

    def _result(self, batch: Shape, length: int) -> tuple[Tensor, View]:
        return fresh(self._like, (*batch, self._channels, length), 2, self._like.dtype)

    def push(self, columns: Tensor, lengths: Tensor | None = None) -> Tensor:
        """From [..., steps, channels * K] to what became complete, [..., channels, samples]."""
        chunk = adopt(columns, "columns")
        chunk.require_axes(2, "[..., steps, channels * K]")
        return self._push([chunk], chunk.shape[-2], lengths)

    def finish(self, stream: int | None = None) -> Tensor:
        """The last samples. The next push starts anew."""
        return self._finish(stream)
