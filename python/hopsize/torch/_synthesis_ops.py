"""The overlap-add operators."""

from typing import Any

import numpy as np
from torch import Tensor

from .. import _synthesis
from .._core import Gradient
from .._plans import plan
from . import _kernels
from ._registry import define

_SETTINGS = "Tensor window, int n_fft, int hop_length, bool center, str normalized"


def _options(window: Tensor, n_fft: int, hop: int, center: bool, normalized: str) -> dict[str, Any]:
    """The window is the one that the forward transform used."""
    values = _kernels.table_of(window)
    if normalized != "none":
        scaled = np.frombuffer(values.data) * _kernels.window_scale(values, n_fft, normalized)
        values = values._replace(data=scaled.tobytes())
    return {
        "n_fft": n_fft,
        "hop_length": hop,
        "win_length": len(window),
        "window": values,
        "padding": "center" if center else "none",
    }


def _synthesize(spectra: Tensor, length: int | None, *settings: Any) -> Tensor:
    options = _options(*settings)
    return _synthesis.istft(spectra, length=length, threads=_kernels.threads(), **options)


def _synthesize_backward(gradient: Tensor, frames: int, *settings: Any) -> Tensor:
    options = _options(*settings)
    rule = plan(Gradient.of_synthesis, str(gradient.device), **options)
    bins = options["n_fft"] // 2 + 1
    return _kernels.backward(rule, gradient.unsqueeze(-1), (frames, bins), True, None)


synthesize_backward = define(
    f"synthesize_backward(Tensor gradient, SymInt frames, {_SETTINGS}) -> Tensor",
    _synthesize_backward,
    lambda gradient, frames, window, n_fft, *settings: gradient.new_empty(
        (*gradient.shape[:-1], frames, n_fft // 2 + 1), dtype=gradient.dtype.to_complex()
    ),
)

synthesize = define(
    f"synthesize(Tensor spectra, SymInt? length, {_SETTINGS}) -> Tensor",
    _synthesize,
    lambda spectra, length, *settings: spectra.new_empty(
        (*spectra.shape[:-2], length), dtype=_kernels.real_dtype(spectra)
    ),
    lambda gradient, spectra, length, *settings: (
        synthesize_backward(gradient, spectra.shape[-1], *settings).mT
    ),
)


def _col2im(
    columns: Tensor, channels: int, stride: int, left: int, right: int, extra: int, dilation: int
) -> Tensor:
    return _synthesis.col2im_1d(
        columns,
        stride=stride,
        channels=channels,
        padding=(left, right),
        output_padding=extra,
        dilation=dilation,
        threads=_kernels.threads(),
    )


def _describe_col2im(
    columns: Tensor, channels: int, stride: int, left: int, right: int, extra: int, dilation: int
) -> Tensor:
    span = (columns.shape[-1] // channels - 1) * dilation + 1
    unpadded = (columns.shape[-2] - 1) * stride + span + extra
    return columns.new_empty((*columns.shape[:-2], channels, unpadded - left - right))


def _col2im_backward(
    gradient: Tensor, steps: int, width: int, channels: int, stride: int, *placing: int
) -> Tensor:
    names = "padding_left", "padding_right", "output_padding", "dilation"
    options = dict(zip(names, placing, strict=True), kernel_size=width // channels, stride=stride)
    rule = plan(Gradient.of_col2im, str(gradient.device), channels, **options)
    samples = gradient.mT.to(_kernels.real_dtype(gradient))
    return _kernels.backward(rule, samples, (steps, width), False, None).to(gradient.dtype)


_LAYER = "int channels, int stride, int left, int right, int output_padding, int dilation"

col2im_backward = define(
    f"col2im_backward(Tensor gradient, SymInt steps, SymInt width, {_LAYER}) -> Tensor",
    _col2im_backward,
    lambda gradient, steps, width, *layer: gradient.new_empty((*gradient.shape[:-2], steps, width)),
    lambda columns, gradient, steps, width, *layer: col2im(columns, *layer),
)

col2im: Any = define(
    f"col2im(Tensor columns, {_LAYER}) -> Tensor",
    _col2im,
    _describe_col2im,
    lambda gradient, columns, *layer: col2im_backward(gradient, *columns.shape[-2:], *layer),
)
