"""The operators from samples to spectra, mels and cepstra, as [..., frames, values]."""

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
    return _kernels.analysis_gradient(x, gradient, _kernels.analysis_options(*settings)).to(x.dtype)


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


def _log_mel_options(top_db: float | None, log_mels: bool, *settings: Any) -> dict[str, Any]:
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
    return _kernels.analysis_options(*settings) | logarithm


def _cepstra(x: Tensor, dct: Tensor, *settings: Any) -> Tensor:
    return _product(_kernels.analyze(x, _log_mel_options(*settings)), dct)


def _describe_cepstra(
    x: Tensor, dct: Tensor, top_db: float | None, log_mels: bool, *settings: Any
) -> Tensor:
    mels = _describe(x, *settings)
    return mels.new_empty((*mels.shape[:-1], dct.shape[1]))


def _cepstra_backward(gradient: Tensor, x: Tensor, dct: Tensor, *settings: Any) -> Tensor:
    of_logs = _product(gradient, dct.T)
    return _kernels.analysis_gradient(x, of_logs, _log_mel_options(*settings)).to(x.dtype)


_CEPSTRA = f"Tensor x, Tensor dct, float? top_db, bool log_mels, {_SETTINGS}"

cepstra_backward = define(
    f"cepstra_backward(Tensor gradient, {_CEPSTRA}) -> Tensor",
    _cepstra_backward,
    lambda gradient, x, *settings: x.new_empty(x.shape),
)

cepstra = define(f"cepstra({_CEPSTRA}) -> Tensor", _cepstra, _describe_cepstra, cepstra_backward)
