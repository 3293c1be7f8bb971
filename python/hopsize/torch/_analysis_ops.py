"""The operators from samples to spectra, mels and cepstra, as [..., frames, values]."""

import math
from typing import Any

import torch
from torch import Tensor

from . import _kernels
from ._registry import define

_SETTINGS = (
    "Tensor window, Tensor? filters, int n_fft, int hop_length, str pad_mode, str normalized, "
    "float? power"
)

# torchaudio's MFCC has these built in.
_LOG_OFFSET = 1e-6
_DECIBEL_FLOOR = 1e-10


def _describe(
    x: Tensor,
    window: Tensor,
    filters: Tensor | None,
    n_fft: int,
    hop_length: int,
    pad_mode: str,
    normalized: str,
    power: float | None,
) -> Tensor:
    padded = x.shape[-1] + (0 if pad_mode == "none" else n_fft // 2 * 2)
    values = n_fft // 2 + 1 if filters is None else filters.shape[1]
    dtype = _kernels.real_dtype(x)
    shape = (*x.shape[:-1], 1 + (padded - n_fft) // hop_length, values)
    return x.new_empty(shape, dtype=dtype.to_complex() if power is None else dtype)


def _backward(gradient: Tensor, x: Tensor, *settings: Any) -> Tensor:
    options = _kernels.analysis_options(*settings)
    pad_mode = options.get("pad_mode", "constant")
    pad = 0 if pad_mode == "constant" else options["n_fft"] // 2
    padded = _kernels.padded_gradient(x, gradient, options, pad)
    return _kernels.fold_padding(padded, pad, pad_mode).to(x.dtype)


analyze_backward = define(
    f"analyze_backward(Tensor gradient, Tensor x, {_SETTINGS}) -> Tensor",
    _backward,
    lambda gradient, x, *settings: x.new_empty(x.shape),
)

analyze = define(
    f"analyze(Tensor x, {_SETTINGS}) -> Tensor",
    lambda x, *settings: _kernels.analyze(x, _kernels.analysis_options(*settings)),
    _describe,
    analyze_backward,
)


def _product(left: Tensor, right: Tensor) -> Tensor:
    with torch.autocast(left.device.type, enabled=False):
        return left @ right.to(left)


def _cepstra(
    x: Tensor, dct: Tensor, top_db: float | None, log_mels: bool, *settings: Any
) -> Tensor:
    logarithm = (
        {"log_base": "e", "log_epsilon": _LOG_OFFSET}
        if log_mels
        else {
            "log_base": "ten",
            "log_multiplier": 10,
            "log_floor": _DECIBEL_FLOOR,
            "log_top": top_db,
        }
    )
    return _product(_kernels.analyze(x, _kernels.analysis_options(*settings) | logarithm), dct)


def _describe_cepstra(
    x: Tensor, dct: Tensor, top_db: float | None, log_mels: bool, *settings: Any
) -> Tensor:
    mels = _describe(x, *settings)
    return mels.new_empty((*mels.shape[:-1], dct.shape[1]))


def _through_decibels(gradient: Tensor, mels: Tensor, top_db: float | None) -> Tensor:
    """A value that the clip's range raised, and not the floor, follows the clip's maximum."""
    clip = (-2, -1)
    largest = mels.amax(clip, keepdim=True)
    lowest = 0 if top_db is None else largest * 10 ** (-top_db / 10)
    is_raised = mels.clamp(_DECIBEL_FLOOR) < lowest
    is_largest = mels == largest
    share = (gradient * is_raised).sum(clip, keepdim=True) / is_largest.sum(clip, keepdim=True)
    gradient = gradient * ~is_raised + share * is_largest
    return torch.where(mels >= _DECIBEL_FLOOR, gradient * (10 / math.log(10)) / mels, 0)


def _differentiate_cepstra(
    gradient: Tensor, x: Tensor, dct: Tensor, top_db: float | None, log_mels: bool, *settings: Any
) -> Tensor:
    mels = analyze(x, *settings)
    of_logs = _product(gradient, dct.T)
    of_mels = (
        of_logs / (mels + _LOG_OFFSET) if log_mels else _through_decibels(of_logs, mels, top_db)
    )
    return analyze_backward(of_mels, x, *settings)


cepstra = define(
    f"cepstra(Tensor x, Tensor dct, float? top_db, bool log_mels, {_SETTINGS}) -> Tensor",
    _cepstra,
    _describe_cepstra,
    _differentiate_cepstra,
)
