"""A running Welch estimate."""

from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np

from . import _core
from ._arrays import Tensor
from ._checks import count, flag
from ._chunks import Chunked
from ._face_value import adopt_for_welch
from ._plans import Window, plan
from ._results import fresh
from ._transposed import refuse_transposed_chunk
from ._welch import segment_options


class WelchStream(Chunked):
    """`welch` of a signal that arrives in chunks, in bounded memory, with the bits of one call.

    The first estimate needs `latency` samples. The arguments are those of `welch`.
    """

    _axes = 1

    def __init__(
        self,
        fs: float = 1.0,
        window: Window = "hann",
        nperseg: int | None = None,
        noverlap: int | None = None,
        nfft: int | None = None,
        detrend: str | bool = "constant",
        *,
        scaling: str = "density",
        device: Any = None,
        threads: int | None = 1,
    ) -> None:
        segments = segment_options(window, nperseg, noverlap, nfft, detrend)
        self._plan = plan("welch", "cpu", fs=fs, scaling=scaling, **segments)
        open_native = partial(_core.WelchStream, self._plan)
        super().__init__(open_native, device, threads, np.empty(0, np.float32))

    @property
    def segments(self) -> int:
        """The complete segments so far."""
        self._require_unbroken()
        segments: int = self._native.segments
        return segments

    def push(self, chunk: Tensor) -> None:
        """Takes the next samples, [..., samples]. Leading axes are channels."""
        signal = adopt_for_welch(chunk, "chunk", self._device).addressable()
        signal.require_axes(1, "[..., samples]")
        if not self._started:
            refuse_transposed_chunk(signal, self.latency)
        moved: Collection[int] = ()
        try:
            with self._lock:
                self._bind(signal)
                samples = signal.view(1)
                moved = self._rows
                self._native.push(samples, (self._threads, signal.stream()))
                self._started = True
        except ValueError:
            raise
        except BaseException:
            self._broken.update(moved)
            raise

    def psd(self) -> tuple[Tensor, Tensor]:
        """The frequencies, [bins], and the PSD so far, [..., bins]. The signal may go on."""
        with self._lock:
            self._require_unbroken()
            like, bins = self._like, self._plan.values
            psd, view = fresh(like, (*self._batch, bins), 1, like.real_dtype)
            self._native.psd(view, like.how(self._threads))
            return like.export(like.ramp(bins, self._plan.bin_hertz)), like.export(psd)

    def peaks(
        self, k: int = 1, *, mode: str = "maxima", interpolate: bool = False
    ) -> tuple[Tensor, Tensor]:
        """What `welch_peaks` gives for the signal so far: frequencies and powers, [..., k]."""
        options = {"mode": mode, "interpolate": flag("interpolate", interpolate)}
        with self._lock:
            self._require_unbroken()
            like, shape = self._like, (*self._batch, count("k", k, 1))
            frequencies, frequency_view = fresh(like, shape, 1, like.real_dtype)
            powers, power_view = fresh(like, shape, 1, like.real_dtype)
            self._native.peaks((frequency_view, power_view), options, like.how(self._threads))
            return like.export(frequencies), like.export(powers)

    def finish(self) -> tuple[Tensor, Tensor]:
        """`psd`, then `reset`."""
        result = self.psd()
        try:
            self.reset()
        except BaseException:
            self._broken.update(self._rows)
            raise
        return result

    def reset(self) -> None:
        """Forgets the signal."""
        with self._lock:
            self._native.reset()
            self._started = False
            self._broken = set()
