"""Analysis, chunk by chunk."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from . import _analysis, _core, _descriptors, _music, _options
from ._arrays import Shape, Tensor, View
from ._checks import count, flag, unsupported
from ._chunks import Producing
from ._frameworks import adopt
from ._preset import Preset, preset_plan
from ._resample import SHORTEST_CLIP, resample, resample_plan
from ._results import destination, fresh, requested_dtype
from ._transposed import refuse_transposed_chunk

_FUNCTIONS = ("bands", "frame", "melspectrogram", "mfcc", "spectrogram", "stft")
STREAMABLE = _music.STREAMABLE | _descriptors.STREAMABLE


def _arguments(function: Callable[..., Any], options: dict[str, Any]) -> _options.Given:
    for reserved in ("S", "C", "out", "axis", "lengths"):
        if reserved in options:
            unsupported(
                reserved, options[reserved], "push takes [..., samples] and gives new arrays"
            )
    arguments = inspect.signature(function).bind(None, **options)
    arguments.apply_defaults()
    return arguments.arguments


class Stream(Producing):
    """An analysis or a resampling of audio that arrives in chunks.

    Joined along the frames, the results of `push` and `finish` are the bits that one call on the
    whole clip gives. Frame t is given once t * hop_length + `latency` samples have been pushed.
    With resampling, that hop is scaled to the input's rate; each result of `resample` is a frame.

    Parameters
    ----------
    operation
        What `features` takes as a preset, or `stft`, `spectrogram`, `melspectrogram`, `mfcc`,
        `bands`, `frame`, `resample` or a descriptor such as `feature.rms`, as the function or its
        name; or with a given tuning `cqt`, `chroma_stft` or `chroma_cqt`.
    pad_to
        As in `features`; by default the `Preset`'s. Samples past it are dropped, and `finish` gives
        the frames of the zeros that a shorter clip lacks.
    normalize
        Whisper's clamp, NeMo's mean and variance and `mfcc`'s `top_db` need the whole clip, so
        they are refused. False leaves them out; `normalize` then applies them afterwards.
    threads
        One by default, since waking others takes longer than a short chunk does.
    **options
        The operation's own.
    """

    _axes = 1

    def __init__(
        self,
        operation: str | Preset | Callable[..., Any],
        *,
        pad_to: int | None = None,
        normalize: bool = True,
        dtype: Any = None,
        device: Any = None,
        threads: int | None = 1,
        **options: Any,
    ) -> None:
        name = getattr(operation, "__name__", operation)
        self._is_function = name in (*_FUNCTIONS, *STREAMABLE)
        self._resamples = name == "resample"
        no_samples = np.empty(0, np.float32)
        if self._resamples:
            if pad_to is not None or dtype is not None:
                raise ValueError("resample has no pad_to and no dtype")
            resampler = resample_plan("cpu", _arguments(resample, options))
            self._frame = SHORTEST_CLIP
            super().__init__(partial(_core.ResampleStream, resampler), device, threads, no_samples)
            return
        if name in tuple(STREAMABLE):
            function, make_plan = STREAMABLE[str(name)]
            given = _arguments(function, options)
            self._whole: _core.Operation = make_plan("cpu", given)
            dtype = given["dtype"] if dtype is None else dtype
        elif self._is_function:
            given = _arguments(getattr(_analysis, str(name)), options)
            self._whole = getattr(_options, str(name))("cpu", given)
        elif isinstance(operation, Preset) and operation.finish is not None:
            raise ValueError(
                "this configuration has steps that depend on a clip's length, so it cannot be "
                "streamed exactly: pass its without_finish() to leave them out"
            )
        elif isinstance(operation, (str, Preset)):
            self._whole = preset_plan(operation, "cpu", options)
        else:
            unsupported(
                "operation", operation, f"use a preset, resample, or one of {', '.join(_FUNCTIONS)}"
            )
        if self._whole.needs_whole_clip and flag("normalize", normalize):
            raise ValueError(
                f"{name} needs statistics of the whole clip, so it cannot be streamed exactly: "
                "pass normalize=False, and give the joined frames to the stream's normalize()"
            )
        if pad_to is None and isinstance(operation, Preset):
            pad_to = operation.pad_to
        pad_to = None if pad_to is None else count("pad_to", pad_to)
        plan = self._whole.unnormalized()
        self._frame = plan.n_fft
        self._frames_last = plan.frames_last
        self._values = plan.values
        # The result's type for chunks of float64, and for any others.
        if dtype is not None:
            self._wide = self._narrow = requested_dtype(dtype)
        elif plan.is_complex:
            self._wide, self._narrow = "complex128", "complex64"
        else:
            self._wide, self._narrow = "float64" if self._is_function else "float32", "float32"
        super().__init__(
            lambda where, chunks: _core.Stream(plan, where, chunks, pad_to),
            device,
            threads,
            no_samples,
        )

    def _result(self, batch: Shape, length: int) -> tuple[Tensor, View]:
        if self._resamples:
            return fresh(self._like, (*batch, length), 1, self._like.real_dtype)
        dtype = self._wide if self._like.dtype == "float64" else self._narrow
        if self._frames_last:
            return destination(self._like, (*batch, self._values, length), 2, dtype, None)
        shape, swap = (*batch, length, self._values), -2 if self._is_function else None
        return destination(self._like, shape, 2, dtype, None, swap=swap)

    def push(self, chunk: Tensor, lengths: Tensor | None = None) -> Tensor:
        """From the next samples, [..., samples], to the frames that became complete.

        Leading axes are independent streams, which advance in one call. With `lengths`, [...], each
        takes only so many samples, and the result is the frames and each stream's count of them.
        """
        signal = adopt(chunk, "chunk").addressable()
        signal.require_axes(1, "[..., samples]")
        if not self._started and lengths is None:
            refuse_transposed_chunk(signal, self._frame)
        return self._advance(self._push, signal, signal.shape[-1], lengths, signal.view(1))

    def finish(self, stream: int | None = None) -> Tensor:
        """The frames that waited for the end. The next push starts a new clip.

        `stream`, a place in the flattened batch, ends that one alone, and the others go on.
        """
        return self._advance(self._finish, stream)

    def normalize(self, frames: Tensor) -> Tensor:
        """Applies the steps that `normalize=False` left out to all of one clip's frames.

        The frames are float32 or float64, on the host, with two axes. The result is that of the
        whole operation, to within rounding.
        """
        if self._resamples:
            raise ValueError("resample leaves nothing to normalize")
        source = adopt(frames, "frames").addressable()
        if len(source.shape) != 2 or source.device != "cpu":
            raise ValueError(
                f"frames has shape {source.shape} on {source.device}, but must be one clip's, "
                "with two axes, on the host"
            )
        normalizer = _core.Normalizer(self._whole)
        normalizer.measure(source.view(2))
        result, view = fresh(source, tuple(normalizer.output_shape()[1:]), 2, source.dtype)
        normalizer.apply(source.view(2), view, 0)
        return source.export(result)
