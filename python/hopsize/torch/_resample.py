"""torchaudio's resampler."""

import math
from typing import Any

import torch
from torch import Tensor

from .._plans import plan
from .._resample import SHORTEST_CLIP
from .._transposed import refuse_transposed_shape
from . import _kernels
from ._registry import Operator

_KAISER_BETA = 14.769656459379492
_METHODS = "sinc_interp_hann", "sinc_interp_kaiser", "soxr_hq"
_NAMES = "orig_sr", "target_sr", "res_type", "lowpass_filter_width", "rolloff", "beta"
_SETTINGS = "int orig_sr, int target_sr, str res_type, int width, float rolloff, float beta"


def _options(*settings: Any) -> dict[str, Any]:
    return dict(zip(_NAMES, settings, strict=True))


def _bind(x: Tensor, *settings: Any) -> _kernels.Call:
    if x.ndim == 0:
        raise ValueError("the input has shape (), but must be [..., samples]")
    refuse_transposed_shape(x.shape, "the input", SHORTEST_CLIP)
    return _kernels.Call(plan("resample", _kernels.device_of(x), **_options(*settings)))


_operator = Operator(
    "resample",
    _SETTINGS,
    _bind,
    lambda x, orig, target, *settings: x.new_empty(
        (*x.shape[:-1], (x.shape[-1] * target + orig - 1) // orig), dtype=_kernels.real_dtype(x)
    ),
)


def _whole(name: str, rate: float) -> int:
    if not 0 < rate < math.inf or rate != int(rate):
        raise ValueError(f"{name}={rate!r} must be a positive whole number")
    return int(rate)


def _method(name: str) -> str:
    if name not in _METHODS:
        raise ValueError(f"resampling_method={name!r} must be one of: {', '.join(_METHODS)}")
    return name


def resample(
    waveform: Tensor,
    orig_freq: int,
    new_freq: int,
    lowpass_filter_width: int = 6,
    rolloff: float = 0.99,
    resampling_method: str = "sinc_interp_hann",
    beta: float | None = None,
) -> Tensor:
    """As `torchaudio.functional.resample`: from [..., L] to [..., ceil(L * new_freq / orig_freq)].

    `resampling_method` can also be "soxr_hq".
    """
    rates = _whole("orig_freq", orig_freq), _whole("new_freq", new_freq)
    if rates[0] == rates[1] and waveform.is_floating_point():
        return waveform
    beta = _KAISER_BETA if beta is None else beta
    method = _method(resampling_method)
    return _operator(waveform, *rates, method, lowpass_filter_width, rolloff, beta)


class Resample(torch.nn.Module):
    """As `torchaudio.transforms.Resample`. It needs no `kernel`, and checks one that is loaded."""

    def __init__(
        self,
        orig_freq: int = 16000,
        new_freq: int = 16000,
        resampling_method: str = "sinc_interp_hann",
        lowpass_filter_width: int = 6,
        rolloff: float = 0.99,
        beta: float | None = None,
        *,
        dtype: torch.dtype | None = None,
    ) -> None:
        super().__init__()
        self.orig_freq = orig_freq
        self.new_freq = new_freq
        self.resampling_method = _method(resampling_method)
        self.lowpass_filter_width = lowpass_filter_width
        self.rolloff = rolloff
        self.beta = beta
        rates = _whole("orig_freq", orig_freq), _whole("new_freq", new_freq)
        shape = lowpass_filter_width, rolloff, _KAISER_BETA if beta is None else beta
        plan("resample", "cpu", **_options(*rates, resampling_method, *shape))

    def forward(self, waveform: Tensor) -> Tensor:
        return resample(
            waveform,
            self.orig_freq,
            self.new_freq,
            self.lowpass_filter_width,
            self.rolloff,
            self.resampling_method,
            self.beta,
        )

    def _is_own(self, kernel: Tensor) -> bool:
        """torchaudio's is [phases, 1, taps], with as many taps before a period as after it."""
        common = math.gcd(int(self.orig_freq), int(self.new_freq))
        period, phases = int(self.orig_freq) // common, int(self.new_freq) // common
        if kernel.ndim != 3 or len(kernel) != phases or kernel.shape[2] < period:
            return False
        taps = kernel.shape[2]
        # Whole periods before the first tap, so that the last period's results see all of them.
        lead = -((taps - period) // 2) % period
        probe = torch.arange(taps, dtype=torch.float64, device="cpu").square().cos()
        first = (lead + (taps - period) // 2) // period * phases
        own = self.forward(torch.nn.functional.pad(probe, (lead, 0)))[first : first + phases]
        tolerance = max(8 * torch.finfo(kernel.dtype).eps, 1e-3)
        return bool(own.allclose(kernel[:, 0].to(probe) @ probe, rtol=0, atol=tolerance))

    def _load_from_state_dict(self, state: Any, prefix: str, *others: Any) -> None:
        kernel = state.pop(prefix + "kernel", None)
        if kernel is not None and not self._is_own(kernel):
            others[-1].append(f"{prefix}kernel is not the filter that this Resample's options give")
        super()._load_from_state_dict(state, prefix, *others)
