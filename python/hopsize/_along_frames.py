"""librosa's operations along the frames of features: deltas, onset strength and PCEN."""

import inspect
import math
from typing import Any

from . import _analysis, _options
from ._analysis import melspectrogram
from ._arrays import Array, Tensor
from ._checks import count, flag, unsupported
from ._clips import library_of
from ._decibels import power_to_db
from ._face_value import adopt_numbers
from ._from_spectra import run_on_frames
from ._options import Given
from ._plans import Plan, plan
from ._tracing import uncompiled

_MOST_VALUES = 1024


def _features(data: Tensor, name: str, device: Any) -> Array:
    source = adopt_numbers(data, name, device)
    source.require_axes(1, "[..., frames]")
    if source.dtype.startswith("complex"):
        raise ValueError(f"{name} has dtype {source.dtype}, but must be real: pass abs({name})")
    return source


def _run(kind: str, rows: Array, device: Any, threads: int | None, **options: Any) -> Tensor:
    """Between two arrays of [..., values, frames]."""
    stages = plan(kind, rows.where(device), values=rows.shape[-2], **options)
    return run_on_frames(stages, rows, {"out": None, "dtype": None, "threads": threads})


def _on_each_row(kind: str, source: Array, axis: int, *how: Any, **options: Any) -> Tensor:
    """The result has the axis last."""
    x = source.native.swapaxes(axis, -1)
    is_apart = x.ndim == 1 or not 0 < x.shape[-2] <= _MOST_VALUES
    rows = source.sibling(x[..., None, :] if is_apart else x)
    return _run(kind, rows, *how, **options).reshape(x.shape)


def _joined(parts: list[Tensor]) -> Tensor:
    return library_of(parts[0]).concatenate(parts, -1)


@uncompiled
def delta(
    data: Tensor,
    *,
    width: int = 9,
    order: int = 1,
    axis: int = -1,
    mode: str = "interp",
    device: Any = None,
    threads: int | None = None,
) -> Tensor:
    """The derivative of a polynomial of this order, fitted to `width` frames, in the same shape.

    At the ends, "interp" keeps the last whole fit, and "nearest" repeats the last frame.
    """
    if mode not in ("interp", "nearest"):
        unsupported("mode", mode, "use 'interp' or 'nearest'")
    source = _features(data, "data", device)
    axis = count("axis", axis, -len(source.shape), len(source.shape) - 1)
    if mode == "interp" and count("width", width) > source.shape[axis]:
        raise ValueError(f"width={width} must be at most the {source.shape[axis]} frames")
    slopes = _on_each_row("delta", source, axis, device, threads, width=width, order=order)
    if mode == "interp":
        whole = slopes[..., width // 2 : -(width // 2)]
        first, last = ([end] * (width // 2) for end in (whole[..., :1], whole[..., -1:]))
        slopes = _joined([*first, whole, *last])
    return slopes.swapaxes(axis, -1)


@uncompiled
def pcen(
    S: Tensor,
    *,
    sr: float = 22050,
    hop_length: int = 512,
    gain: float = 0.98,
    bias: float = 2,
    power: float = 0.5,
    time_constant: float = 0.4,
    eps: float = 1e-6,
    b: float | None = None,
    max_size: int = 1,
    axis: int = -1,
    zi: None = None,
    return_zf: bool = False,
    device: Any = None,
    threads: int | None = None,
) -> Tensor:
    """Per-channel energy normalization of magnitudes, in the same shape, as `librosa.pcen`."""
    if zi is not None or return_zf:
        unsupported("zi or return_zf", "given", "the running mean starts at 1 in each call")
    if max_size != 1:
        unsupported("max_size", max_size, "each band has its own mean")
    for name, value in (("time_constant", time_constant), ("sr", sr)):
        if not value > 0:
            raise ValueError(f"{name}={value!r} must be positive")
    if b is None:
        frames = time_constant * sr / count("hop_length", hop_length, 1)
        b = 2 / (math.hypot(1, 2 * frames) + 1)
    source = _features(S, "S", device)
    axis = count("axis", axis, -len(source.shape), len(source.shape) - 1)
    options = {"b": b, "gain": gain, "bias": bias, "power": power, "eps": eps}
    return _on_each_row("pcen", source, axis, device, threads, **options).swapaxes(axis, -1)


@uncompiled
def onset_strength(
    y: Tensor | None = None,
    *,
    sr: float = 22050,
    S: Tensor | None = None,
    n_fft: int = 2048,
    hop_length: int = 512,
    lag: int = 1,
    max_size: int = 1,
    center: bool = True,
    top_db: float | None = 80.0,
    detrend: bool = False,
    aggregate: Any = None,
    feature: Any = None,
    S_ref: None = None,
    mode: str | None = None,
    device: Any = None,
    threads: int | None = None,
    **options: Any,
) -> Tensor:
    """The mean rise of the mels' decibels since `lag` frames, as [..., frames].

    `S` is such decibels in place of `y`. `options` go to `feature`, by default `melspectrogram`.
    """
    if aggregate is not None and getattr(aggregate, "__name__", None) != "mean":
        unsupported("aggregate", aggregate, "the bands' rises are averaged")
    if flag("detrend", detrend):
        unsupported("detrend", detrend, "filter the result")
    if S_ref is not None or mode not in (None, "flux"):
        unsupported("S_ref or mode", mode, "each frame is compared with an earlier one's levels")
    how: dict[str, Any] = {"device": device, "threads": threads}
    delay = count("n_fft", n_fft) // (2 * count("hop_length", hop_length, 1))
    delay = delay if flag("center", center) else 0
    flux = {"lag": lag, "max_size": max_size, "delay": delay}
    framing: dict[str, Any] = {"y": y, "sr": sr, "n_fft": n_fft, "hop_length": hop_length}
    if S is None and feature is None:
        arguments = inspect.signature(melspectrogram).bind(**framing, **options, **how)
        arguments.apply_defaults()
        levels = {"log_base": "ten", "log_multiplier": 10, "log_floor": 1e-10, "log_top": top_db}

        def make_plan(where: str, given: Given) -> Plan:
            return plan(
                "onset", where, **_options.melspectrogram("cpu", given).options, **levels, **flux
            )

        rises = _analysis._run(y, make_plan, arguments.arguments)[..., 0, :]
    else:
        if S is None:
            known = inspect.signature(feature).parameters
            takes_all = any(each.kind is each.VAR_KEYWORD for each in known.values())
            framing = {name: each for name, each in framing.items() if takes_all or name in known}
            S = power_to_db(abs(feature(**framing, **options)), top_db=top_db, **how)
        elif options:
            unsupported(*options.popitem(), "it has no effect beside S")
        source = _features(S, "S", device)
        rows = source if len(source.shape) > 1 else source.sibling(source.native[None])
        rises = _run("flux", rows, device, threads, **flux)[..., 0, :]
    # These frames have none to be compared with.
    return _joined(
        [library_of(rises).zeros_like(rises[..., : delay + lag]), rises[..., delay + lag :]]
    )
