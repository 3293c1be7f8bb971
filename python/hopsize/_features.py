"""From samples to a model's input."""

from collections.abc import Sequence
from math import prod
from typing import Any

from ._arrays import Array, Tensor
from ._checks import count
from ._clips import finished, is_list_of_clips, library_of, padded
from ._frameworks import adopt_beside
from ._host_values import is_a
from ._plans import Plan, result_shape, single_value
from ._preset import Preset, counting_plan, preset_plan
from ._resample import resample
from ._results import checked_out, destination
from ._tracing import uncompiled
from ._transposed import refuse_transposed


def _with_finish(
    signal: Array,
    preset: Preset,
    analysis: Plan,
    lengths: Sequence[int],
    pad_to: int | None,
    dtype: Any,
    how: dict[str, Any],
    overrides: dict[str, Any],
) -> Tensor:
    assert preset.finish is not None
    if not isinstance(lengths, (list, tuple)):
        raise ValueError(f"{preset!r} takes each clip alone, so its lengths must not be traced")
    rate = analysis.options.get("input_sr") or analysis.sr
    own: dict[str, Any] = {name: value for name, value in overrides.items() if name != "sr"} | {
        "input_sr": None
    }
    plain = preset.without_finish()

    def at_own_rate(clips: Tensor) -> Tensor:
        if rate == analysis.sr:
            return clips
        res_type = analysis.options.get("res_type", "soxr_hq")
        return resample(clips, orig_sr=rate, target_sr=analysis.sr, res_type=res_type, **how)

    def compute(clips: Tensor, pad_to: int | None = None, **changes: Any) -> Tensor:
        return features(clips, plain, None, pad_to, dtype=dtype, **how, **own | changes)

    axis = -1 if analysis.frames_last else -2
    return finished(preset.finish, at_own_rate, compute, signal.native, lengths, pad_to, axis)


@uncompiled
def features(
    y: Tensor,
    preset: str | Preset,
    lengths: Tensor | Sequence[int] | None = None,
    pad_to: int | None = None,
    *,
    return_counts: bool = False,
    dtype: Any = None,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
    **overrides: Any,
) -> Tensor:
    """A model's input features, in that model's layout.

    Parameters
    ----------
    y : [..., samples], or a list of clips
        Audio in [-1, 1], or int16, at the preset's sample rate unless `sr` says otherwise.
    preset
        One of `presets()`, or a `Preset`.
    lengths : [...]
        Each clip's own sample count. Frames past a clip's end are zero.
    pad_to
        Extends each clip with zeros, or cuts it, to this many samples at the preset's rate.
        Whisper wants 480000.
    return_counts
        Gives the frame counts even if all clips have one length.
    dtype
        float32 by default; float16 or bfloat16 halves the result.
    **overrides
        Any field of the preset, such as `n_mels=64` or `standardize=False`. An unknown name
        raises an error that lists them all. Here `sr` is the rate of `y`, which is resampled
        to the preset's by `res_type`; a model's own rate is set in `Preset`.

    Returns
    -------
    [..., mels, frames] or [..., frames, mels]. With `lengths`, `return_counts` or a list of clips
    of different lengths, that and each clip's count of frames, [...], without those that `pad_to`
    or `min_length` adds.
    """
    if y is None:
        raise ValueError("y must be given")
    if is_list_of_clips(y) and is_a(y[0], "jax.core", "Tracer") and len(set(map(len, y))) == 1:
        y = library_of(y[0]).stack(y)
    if lengths is None and is_list_of_clips(y) and (return_counts or len(set(map(len, y))) > 1):
        signal, lengths = padded(y)
    else:
        signal = adopt_beside(y, "y", lengths)
        signal.require_axes(1, "[..., samples]")
    seed = None
    if "seed" in overrides:
        # Not a part of the plan, which a new seed would have to build again.
        seed = count("seed", single_value("seed", overrides.pop("seed")), 0, 2**31 - 1)
    analysis = preset_plan(preset, signal.where(device), overrides)
    if lengths is None:
        refuse_transposed(signal, analysis.n_fft)
    sizes = () if lengths is None else signal.lengths(lengths)
    if pad_to is not None:
        pad_to = count("pad_to", pad_to)
    elif isinstance(preset, Preset):
        pad_to = preset.pad_to

    if isinstance(preset, Preset) and preset.finish is not None:
        how = {"device": device, "threads": threads}
        seeded = overrides if seed is None else overrides | {"seed": seed}
        result = _with_finish(signal, preset, analysis, sizes, pad_to, dtype, how, seeded)
        if out is not None:
            checked_out(out, signal, tuple(result.shape), dtype).native[...] = result
            result = out
    else:
        frames = analysis.results(signal.shape[-1], pad_to)
        shape = signal.shape[:-1] + result_shape(analysis, frames)
        default = signal.complex_dtype if analysis.is_complex else "float32"
        result, view = destination(signal, shape, 2, default, out, dtype)
        signal.run(analysis, (signal.view(1),), (view,), threads, sizes, pad_to, seed)
    if lengths is None and not return_counts:
        return signal.export(result)
    if lengths is None:
        sizes = [signal.shape[-1]] * prod(signal.shape[:-1])
    return signal.export(result), signal.own_results(counting_plan(preset, analysis), sizes, pad_to)
