"""A running Welch estimate."""

import weakref
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, Shape, Tensor
from ._checks import count, flag, unsupported
from ._chunks import Chunked
from ._estimator import bins_of, frequencies, side_options
from ._face_value import adopt_for_welch
from ._plans import Window, plan, snapshot
from ._results import fresh
from ._transposed import refuse_transposed_chunk
from ._welch import segment_options


class WelchStream(Chunked):
    """`welch` of a signal that arrives in chunks, in bounded memory, with the bits of one call.

    The first estimate needs `latency` samples. The arguments are those of `welch`.
    """

    _axes = 1
    _signals = 1
    """That one estimate is of."""

    def __init__(
        self,
        fs: float = 1.0,
        window: Window = "hann",
        nperseg: int | None = None,
        noverlap: int | None = None,
        nfft: int | None = None,
        detrend: str | bool = "constant",
        *,
        return_onesided: bool = True,
        scaling: str = "density",
        device: Any = None,
        threads: int | None = 1,
    ) -> None:
        segments = segment_options(window, nperseg, noverlap, nfft, detrend)
        self._options = snapshot({"fs": fs, "scaling": scaling, **segments})
        self._is_one_sided = flag("return_onesided", return_onesided)
        # A bound method would make a cycle, which keeps the stream's memory until a collection.
        open_native = partial(WelchStream._open_for, weakref.proxy(self))
        super().__init__(open_native, device, threads, np.empty((self._signals, 0), np.float32))

    def _open_for(self, device: _core.Device, chunks: tuple[int, str, bool]) -> Any:
        sides = side_options(chunks[1].startswith("complex"), self._is_one_sided)
        options = self._options | self._estimate()
        if sides["sides"] == "one" and "estimate" not in options:
            made = plan("welch", "cpu", **options)
            native: Any = _core.WelchStream(made, device, chunks)
        else:
            made = plan("estimate", "cpu", **sides, **options)
            native = _core.EstimatorStream(made, device, chunks)
        self._plan = made
        return native

    def _estimate(self) -> dict[str, Any]:
        """The plan's keywords for anything but a PSD."""
        return {}

    def _shapes(self) -> tuple[Shape, Shape]:
        """Of the result: as the extension fills it, and as the caller gets it."""
        shape = (*self._batch, self._plan.values)
        return shape, shape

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
            like, (flat, shape) = self._like, self._shapes()
            dtype = like.complex_dtype if self._plan.is_complex else like.real_dtype
            psd, view = fresh(like, flat, 1, dtype)
            self._native.psd(view, like.how(self._threads))
            return frequencies(like, self._plan), like.export(psd.reshape(shape))

    def peaks(
        self, k: int = 1, *, mode: str = "maxima", interpolate: bool = False
    ) -> tuple[Tensor, Tensor]:
        """What `welch_peaks` gives for the signal so far: frequencies and powers, [..., k]."""
        options = {"mode": mode, "interpolate": flag("interpolate", interpolate)}
        with self._lock:
            self._require_unbroken()
            like, shape = self._like, (*self._batch, count("k", k, 1))
            hertz, hertz_view = fresh(like, shape, 1, like.real_dtype)
            powers, power_view = fresh(like, shape, 1, like.real_dtype)
            self._native.peaks((hertz_view, power_view), options, like.how(self._threads))
            return like.export(hertz), like.export(powers)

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


class CrossStream(WelchStream):
    """`csd`, `coherence` or `csd_matrix` of signals that arrive in chunks, with one call's bits.

    A chunk is [..., channels, samples], where a pair's channels are x and y. `psd` and `finish`
    give the operation's result. `operation` is the function or its name, and the keywords are those
    of `WelchStream`.
    """

    _signals = 2

    def __init__(self, operation: str | Callable[..., Any], **options: Any) -> None:
        self._name = str(getattr(operation, "__name__", operation))
        if self._name not in ("csd", "coherence", "csd_matrix"):
            unsupported("operation", operation, "use csd, coherence or csd_matrix")
        super().__init__(**options)

    def _bind(self, chunk: Array) -> None:
        chunk.require_axes(2, "[..., channels, samples]")
        if self._name != "csd_matrix" and chunk.shape[-2] != 2:
            raise ValueError(f"chunk has shape {chunk.shape}, but must be [..., 2, samples]")
        self._signals = chunk.shape[-2]
        super()._bind(chunk)

    def _estimate(self) -> dict[str, Any]:
        if self._name == "csd_matrix":
            return {"estimate": "matrix", "channels": self._signals}
        return {"estimate": self._name}

    def _shapes(self) -> tuple[Shape, Shape]:
        *batch, channels = self._batch
        pairs = (channels, channels) if self._name == "csd_matrix" else ()
        return (*batch, self._plan.values), (*batch, *pairs, bins_of(self._plan))

    def peaks(
        self, k: int = 1, *, mode: str = "maxima", interpolate: bool = False
    ) -> tuple[Tensor, Tensor]:
        unsupported("operation", self._name, "peaks are those of a WelchStream's density")
