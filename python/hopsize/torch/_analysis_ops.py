"""The operators from samples to spectra, mels and their logarithms, as [..., frames, values]."""

from typing import Any

import torch
from torch import Tensor

from .._plans import plan
from .._transposed import refuse_transposed_shape
from . import _kernels
from ._kernels import Call
from ._registry import Operator, define_with, is_transformed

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


def bind_options(x: Tensor, options: dict[str, Any]) -> Call:
    refuse_transposed_shape(x.shape, "the input", options["n_fft"])
    return Call(plan("analysis", _kernels.device_of(x), **options))


analyze = Operator(
    "analyze",
    _SETTINGS,
    lambda x, *settings: bind_options(x, _kernels.analysis_options(*settings)),
    _describe,
)


def _bind_log_mels(x: Tensor, top_db: float | None, is_natural: bool, *settings: Any) -> Call:
    logarithm = (
        {"log_base": "e", "log_epsilon": _LOG_OFFSET}
        if is_natural
        else {
            "log_base": "ten",
            "log_multiplier": 10,
            "log_floor": _DECIBEL_FLOOR,
            "log_top": top_db,
        }
    )
    return bind_options(x, _kernels.analysis_options(*settings) | logarithm)


log_mels = Operator(
    "log_mels",
    f"float? top_db, bool is_natural, {_SETTINGS}",
    _bind_log_mels,
    lambda x, top_db, is_natural, *settings: _describe(x, *settings),
)


def _bind_decibels(x: Tensor, multiplier: float, amin: float, ref: float, top_db: Any) -> Call:
    options = {"multiplier": multiplier, "amin": amin, "ref": ref, "top_db": top_db}
    return Call(plan("decibels", _kernels.device_of(x), **options))


decibels = Operator(
    "decibels",
    "float multiplier, float amin, float ref, float? top_db",
    _bind_decibels,
    lambda x, *settings: x.new_empty(x.shape, dtype=_kernels.real_dtype(x)),
)
"""Of contiguous rows, each with its own maximum."""


def _product(left: Tensor, right: Tensor) -> Tensor:
    with torch.autocast(left.device.type, enabled=False):
        return left @ right


_sealed_product: Any = define_with(
    "product(Tensor left, Tensor right) -> Tensor",
    1,
    _product,
    lambda left, right: left.new_empty((*left.shape[:-1], right.shape[1])),
    lambda gradient, left, right: [_sealed_product(gradient, right.T)],
    _product,
)


def product(left: Tensor, right: Tensor) -> Tensor:
    """Autocast would narrow the backward pass of a plain product, even of one that it spared."""
    is_plain = right.requires_grad or is_transformed()
    return (_product if is_plain else _sealed_product)(left, right.to(left.device, left.dtype))
