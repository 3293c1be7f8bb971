"""The overlap-add operators. Spectra are [..., frames, bins]."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._plans import plan
from .._synthesis import col2im_plan
from . import _kernels
from ._kernels import Call
from ._registry import Operator, define_with, is_transformed

_SETTINGS = (
    "SymInt? length, Tensor? window, str window_name, int n_fft, int win_length, int hop_length, "
    "str padding, str normalized"
)


def _bind_synthesis(
    spectra: Tensor,
    length: int | None,
    window: Tensor | None,
    window_name: str,
    n_fft: int,
    win_length: int,
    hop_length: int,
    padding: str,
    normalized: str,
    *,
    kind: str = "istft",
) -> Call:
    """The window, a tensor or else the name, is the one that the forward transform used."""
    values: Any = window_name if window is None else _kernels.table_of(window)
    if normalized != "none":
        scaled = np.frombuffer(values.data) * _kernels.window_scale(values, n_fft, normalized)
        values = values._replace(data=scaled.tobytes())
    sizes = {"n_fft": n_fft, "win_length": win_length, "hop_length": hop_length}
    device = _kernels.device_of(spectra)
    return Call(plan(kind, device, window=values, padding=padding, **sizes), samples=length)


def _describe(spectra: Tensor, length: int, *settings: Any) -> Tensor:
    return spectra.new_empty((*spectra.shape[:-2], length), dtype=_kernels.real_dtype(spectra))


synthesize = Operator("synthesize", _SETTINGS, _bind_synthesis, _describe)


def _polar(magnitude: Tensor, phase: Tensor, is_log: bool, *settings: Any) -> Tensor:
    call = _bind_synthesis(magnitude, *settings, kind="log_polar" if is_log else "istft")
    return _kernels.forward(call, magnitude, phase)


def _parts(magnitude: Tensor, phase: Tensor, is_log: bool) -> tuple[Tensor, Tensor, Tensor]:
    radius, angle = (each.to(_kernels.real_dtype(each)) for each in (magnitude, phase))
    return radius.exp() if is_log else radius, angle.cos(), angle.sin()


def _polar_gradients(
    gradient: Tensor, magnitude: Tensor, phase: Tensor, is_log: bool, *settings: Any
) -> tuple[Tensor, Tensor]:
    slope = torch.view_as_real(synthesize.gradient(gradient, magnitude, *settings))
    radius, cosine, sine = _parts(magnitude, phase, is_log)
    along = slope[..., 0] * cosine + slope[..., 1] * sine
    across = slope[..., 1] * cosine - slope[..., 0] * sine
    return (along * radius if is_log else along).to(magnitude.dtype), (across * radius).to(
        phase.dtype
    )


def _polar_formula(magnitude: Tensor, phase: Tensor, is_log: bool, *settings: Any) -> Tensor:
    radius, cosine, sine = _parts(magnitude, phase, is_log)
    return synthesize.formula(torch.complex(radius * cosine, radius * sine), *settings)


_synthesize_polar = define_with(
    f"synthesize_polar(Tensor magnitude, Tensor phase, bool is_log, {_SETTINGS}) -> Tensor",
    2,
    _polar,
    lambda magnitude, phase, is_log, *settings: _describe(magnitude, *settings),
    _polar_gradients,
    _polar_formula,
)


def synthesize_polar(*arguments: Any) -> Tensor:
    return _polar_formula(*arguments) if is_transformed() else _synthesize_polar(*arguments)


def _bind_col2im(
    columns: Tensor, channels: int, stride: int, left: int, right: int, extra: int, dilation: int
) -> Call:
    if columns.ndim < 2 or channels < 1 or columns.shape[-1] % channels or not columns.shape[-1]:
        raise ValueError(
            f"columns has shape {tuple(columns.shape)}, but must be [..., steps, channels * K] "
            f"with channels={channels}"
        )
    layer = columns.shape[-1] // channels, stride, (left, right), extra, dilation
    return Call(col2im_plan(_kernels.device_of(columns), channels, *layer), keeps_type=True)


def _describe_col2im(
    columns: Tensor, channels: int, stride: int, left: int, right: int, extra: int, dilation: int
) -> Tensor:
    span = (columns.shape[-1] // channels - 1) * dilation + 1
    unpadded = (columns.shape[-2] - 1) * stride + span + extra
    return columns.new_empty((*columns.shape[:-2], channels, unpadded - left - right))


col2im = Operator(
    "col2im",
    "int channels, int stride, int left, int right, int output_padding, int dilation",
    _bind_col2im,
    _describe_col2im,
)
