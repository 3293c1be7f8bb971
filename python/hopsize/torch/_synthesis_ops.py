"""The overlap-add operators."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from .. import _synthesis
from .._plans import Table
from . import _kernels
from ._registry import define

_SETTINGS = "Tensor window, int n_fft, int hop_length, bool center, str normalized"
# As in the plan.
_VANISHING_ENVELOPE = 1e-30


def _scaled(window: Tensor, n_fft: int, normalized: str) -> Table:
    """The window that the forward transform used."""
    values = _kernels.table_of(window)
    if normalized == "none":
        return values
    scaled = np.frombuffer(values.data) * _kernels.window_scale(values, n_fft, normalized)
    return values._replace(data=scaled.tobytes())


def _synthesize(
    spectra: Tensor,
    length: int | None,
    window: Tensor,
    n_fft: int,
    hop: int,
    center: bool,
    normalized: str,
) -> Tensor:
    return _synthesis.istft(
        spectra,
        n_fft=n_fft,
        hop_length=hop,
        win_length=len(window),
        window=_scaled(window, n_fft, normalized),
        center=center,
        length=length,
        threads=_kernels.threads(),
    )


def _synthesize_backward(
    gradient: Tensor,
    frames: int,
    window: Tensor,
    n_fft: int,
    hop: int,
    center: bool,
    normalized: str,
) -> Tensor:
    """The STFT of the gradient over the window's envelope."""
    options = _kernels.analysis_options(window, None, n_fft, hop, "none", normalized, None)
    left = (n_fft - len(window)) // 2
    scaled = window.to(gradient) * options["input_scale"]
    squares = pad(scaled.square(), (left, n_fft - len(window) - left)).expand(frames, n_fft)
    envelope = _synthesis.col2im_1d(squares, stride=hop, channels=1, threads=_kernels.threads())[0]
    gain = torch.where(envelope > _VANISHING_ENVELOPE, (2 / n_fft) / envelope, 0)

    start = n_fft // 2 if center else 0
    kept = min(gradient.shape[-1], len(gain) - start)
    weighted = gradient.new_zeros((*gradient.shape[:-1], len(gain)))
    inside = slice(start, start + kept)
    torch.mul(gradient[..., :kept], gain[inside], out=weighted[..., inside])
    result = _kernels.analyze(weighted, options)
    # DC and Nyquist have no mirror image.
    result[..., :: n_fft // 2 if n_fft % 2 == 0 else n_fft].mul_(0.5)
    return result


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


def _span(columns: Tensor, channels: int, dilation: int) -> int:
    span: int = (columns.shape[-1] // channels - 1) * dilation + 1
    return span


def _describe_col2im(
    columns: Tensor, channels: int, stride: int, left: int, right: int, extra: int, dilation: int
) -> Tensor:
    unpadded = (columns.shape[-2] - 1) * stride + _span(columns, channels, dilation) + extra
    return columns.new_empty((*columns.shape[:-2], channels, unpadded - left - right))


def _differentiate_col2im(
    gradient: Tensor,
    columns: Tensor,
    channels: int,
    stride: int,
    left: int,
    right: int,
    extra: int,
    dilation: int,
) -> Tensor:
    """No arithmetic: one gather."""
    unpadded = pad(gradient, (left, right)) if left or right else gradient
    windows = unpadded.unfold(-1, _span(columns, channels, dilation), stride)
    return windows[..., : columns.shape[-2], ::dilation].transpose(-3, -2).reshape(columns.shape)


col2im = define(
    "col2im(Tensor columns, int channels, int stride, int left, int right, int output_padding, "
    "int dilation) -> Tensor",
    _col2im,
    _describe_col2im,
    _differentiate_col2im,
)
