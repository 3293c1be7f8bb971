"""Any preset, with gradients."""

import ast
from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._arrays import clip_lengths
from .._clips import Finish, finished
from .._counting import results_of
from .._plans import Plan, Table, result_shape, snapshot
from .._preset import Preset, preset_plan
from .._transposed import refuse_transposed_shape
from . import _kernels
from ._registry import Operator, register
from ._resample import resample

# `options` is the inside of a Python dictionary of the preset's fields, and `sr` the input's rate.
_PRESET = "SymInt? pad_to, str preset, str options, int? sr"
_SHORTEST_FRAME = 400


def _literal(options: Mapping[str, Any]) -> str:
    text = ""
    for name, value in options.items():
        text += f"{name!r}:{(value.tolist() if isinstance(value, Table) else value)!r},"
    return text


@lru_cache(maxsize=128)
def plan_of(device: str, preset: str, options: str, sr: int | None) -> Plan:
    model = Preset(preset, **ast.literal_eval("{" + options + "}"))
    return preset_plan(model, device, {} if sr is None else {"sr": sr})


def _bind(x: Tensor, lengths: Tensor | None, seed: Tensor | None, pad_to: Any, *preset: Any) -> Any:
    analysis = plan_of(_kernels.device_of(x), *preset)
    if lengths is None:
        refuse_transposed_shape(x.shape, "the input", analysis.n_fft)
    sizes = () if lengths is None else clip_lengths(lengths, tuple(x.shape[:-1]))
    return _kernels.Call(analysis, sizes, pad_to, None if seed is None else int(seed))


def _larger(size: Any, least: int) -> Any:
    # Importing it takes as long as importing torch does.
    from torch.fx.experimental.symbolic_shapes import statically_known_true

    return size if statically_known_true(size >= least) else torch.sym_max(size, least)


def _describe(x: Tensor, lengths: Any, seed: Any, pad_to: Any, *preset: Any) -> Tensor:
    analysis, dtype = plan_of("cpu", *preset), _kernels.real_dtype(x)
    if isinstance(x.shape[-1], int) and not isinstance(pad_to, torch.SymInt):
        frames = analysis.results(x.shape[-1], pad_to)
    else:
        frames = results_of(analysis, x.shape[-1], pad_to, _larger)
    shape = (*x.shape[:-1], *result_shape(analysis, frames))
    return x.new_empty(shape, dtype=dtype.to_complex() if analysis.is_complex else dtype)


def _count(lengths: Tensor, pad_to: int | None, *preset: Any) -> Tensor:
    analysis = plan_of("cpu", *preset)
    counts = [analysis.own_results(size, pad_to) for size in lengths.flatten().tolist()]
    return torch.tensor(counts, dtype=torch.int64, device=lengths.device).reshape(lengths.shape)


_features = Operator("features", f"Tensor? lengths, Tensor? seed, {_PRESET}", _bind, _describe)
_frame_counts = register(
    f"frame_counts(Tensor lengths, {_PRESET}) -> Tensor",
    _count,
    lambda lengths, *preset: lengths.new_empty(lengths.shape, dtype=torch.int64),
)


def _flat(lengths: Any) -> list[int]:
    is_nested = isinstance(lengths, (list, tuple, np.ndarray))
    return [size for part in lengths for size in _flat(part)] if is_nested else [int(lengths)]


def _padded(clips: Sequence[Tensor]) -> Tensor:
    """torch would give all the first one's type, and read PCM at face value."""
    types = {clip.dtype for clip in clips}
    if len(types) > 1:
        common = torch.float64 if torch.float64 in types else torch.float32
        clips = [clip / 32768 if clip.dtype == torch.int16 else clip for clip in clips]
        if not all(clip.is_floating_point() for clip in clips):
            raise ValueError(f"the clips have the types {types}, but must be floats or int16")
        clips = [clip.to(common) for clip in clips]
    return torch.nn.utils.rnn.pad_sequence(list(clips), batch_first=True)


class _FrontEnd:
    """A preset in the operators' terms."""

    def __init__(self, preset: str | Preset, sr: Any, overrides: dict[str, Any]) -> None:
        if sr is None and "input_sr" in overrides:
            overrides = dict(overrides)
            sr = overrides.pop("input_sr")
        options = {**preset.overrides, **overrides} if isinstance(preset, Preset) else overrides
        if not torch.compiler.is_compiling():
            analysis = preset_plan(preset, "cpu", overrides | ({} if sr is None else {"sr": sr}))
            options = snapshot(options)
            if callable(options.get("window")):
                options["window"] = analysis.options["window"]
            sr = None if sr is None else int(analysis.options["input_sr"])
        self.name = preset.name if isinstance(preset, Preset) else preset
        self.options = _literal(options)
        self.sr = sr
        self.draws_seed = bool(options.get("dither")) and "seed" not in options
        self.pad_to: int | None = None
        self.finish: Finish | None = None
        self.counted = self.options
        if isinstance(preset, Preset):
            self.pad_to = preset.pad_to
            self.counted += "'last_frame':'drop'" if preset.masks_last_frame else ""
            if preset.finish is not None:
                self.finish = preset.finish
                self.own_sr, self.frame_axis = preset._sr, preset._frame_axis
                self.res_type = options.get("res_type", "soxr_hq")

    def _with_finish(
        self, finish: Finish, x: Tensor, lengths: Any, seed: Any, pad_to: Any
    ) -> Tensor:
        if lengths is None:
            refuse_transposed_shape(x.shape, "the input", _SHORTEST_FRAME)
        elif isinstance(lengths, Tensor):
            if torch.compiler.is_compiling():
                raise ValueError(
                    "this configuration takes a ragged batch clip by clip, so a graph needs the "
                    "lengths as a list; or use its without_finish()"
                )
            lengths = lengths.tolist()
        sizes = [] if lengths is None else _flat(lengths)
        if lengths is not None and (
            len(sizes) != prod(x.shape[:-1]) or not all(0 <= size <= x.shape[-1] for size in sizes)
        ):
            raise ValueError(f"lengths={lengths} must fit the clips of the input, {tuple(x.shape)}")

        def at_own_rate(clips: Tensor) -> Tensor:
            rate = self.own_sr if self.sr is None else self.sr
            return resample(clips, rate, self.own_sr, resampling_method=self.res_type)

        def compute(clips: Tensor, pad_to: int | None = None, **changes: Any) -> Tensor:
            return _features(
                clips, None, seed, pad_to, self.name, self.options + _literal(changes), None
            )

        return finished(finish, at_own_rate, compute, x, sizes, pad_to, self.frame_axis)

    def __call__(self, x: Any, lengths: Any, pad_to: int | None, is_training: bool) -> Any:
        if isinstance(x, (list, tuple)):
            if lengths is not None or not x or any(clip.ndim != 1 for clip in x):
                raise ValueError("a list must hold clips of [samples], and needs no lengths")
            lengths = [clip.shape[0] for clip in x]
            x = _padded(x)
        if x.ndim == 0:
            raise ValueError("the input has shape (), but must be [..., samples]")
        given = lengths
        if lengths is not None and not isinstance(lengths, Tensor):
            lengths = torch.tensor(lengths, device="cpu")
        pad_to = self.pad_to if pad_to is None else pad_to
        seed = torch.randint(2**31, (), device="cpu") if self.draws_seed and is_training else None
        if self.finish is None:
            result = _features(x, lengths, seed, pad_to, self.name, self.options, self.sr)
        else:
            result = self._with_finish(self.finish, x, given, seed, pad_to)
        if lengths is None:
            return result
        counts = _frame_counts(lengths, pad_to, self.name, self.counted, self.sr)
        return result, counts.to(x.device, non_blocking=x.is_cuda)


def features(
    waveform: Tensor | Sequence[Tensor],
    preset: str | Preset,
    lengths: Tensor | Sequence[int] | None = None,
    pad_to: int | None = None,
    *,
    sr: int | None = None,
    **overrides: Any,
) -> Any:
    """As `hopsize.features`, with gradients. A list of clips always gives their counts too.

    With `dither` and no `seed`, each call draws one from torch's generator.
    """
    return _FrontEnd(preset, sr, overrides)(waveform, lengths, pad_to, True)


class Features(torch.nn.Module):
    """`features` as a module. `sr` is the input's rate. `eval` fixes a dither's seed."""

    def __init__(
        self,
        preset: str | Preset,
        sr: int | None = None,
        *,
        pad_to: int | None = None,
        **overrides: Any,
    ) -> None:
        super().__init__()
        self._front_end = _FrontEnd(preset, sr, overrides)
        self.pad_to = pad_to

    def forward(
        self, waveform: Tensor | Sequence[Tensor], lengths: Tensor | Sequence[int] | None = None
    ) -> Any:
        return self._front_end(waveform, lengths, self.pad_to, self.training)

    def extra_repr(self) -> str:
        return f"{self._front_end.name!r}, sr={self._front_end.sr}"
