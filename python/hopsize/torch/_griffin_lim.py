"""torchaudio's Griffin-Lim."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .._griffin_lim import griffinlim
from ._functions import istft, stft
from ._kernels import real_dtype
from ._registry import is_plain


class GriffinLim(torch.nn.Module):
    """As `torchaudio.transforms.GriffinLim`: from [..., bins, frames] to [..., samples].

    Its rounds are fused unless a gradient or a graph is being recorded.
    """

    def __init__(
        self,
        n_fft: int = 400,
        n_iter: int = 32,
        win_length: int | None = None,
        hop_length: int | None = None,
        window_fn: Callable[..., Tensor] = torch.hann_window,
        power: float = 2.0,
        wkwargs: dict[str, Any] | None = None,
        momentum: float = 0.99,
        length: int | None = None,
        rand_init: bool = True,
    ) -> None:
        super().__init__()
        if not 0 <= momentum < 1:
            raise ValueError(f"momentum={momentum!r} must be at least 0, and less than 1")
        self.n_fft = n_fft
        self.n_iter = n_iter
        self.win_length = n_fft if win_length is None else win_length
        self.hop_length = self.win_length // 2 if hop_length is None else hop_length
        self.register_buffer("window", window_fn(self.win_length, **(wkwargs or {})))
        self.length = length
        self.power = power
        self.momentum = momentum
        self.rand_init = rand_init

    def forward(self, specgram: Tensor) -> Tensor:
        sizes = specgram.to(real_dtype(specgram)).pow(1 / self.power)
        framing = {
            name: getattr(self, name) for name in ("n_fft", "hop_length", "win_length", "window")
        }
        make = torch.rand if self.rand_init else torch.ones
        angles = make(sizes.shape, dtype=sizes.dtype.to_complex(), device=sizes.device)
        signal = istft(sizes * angles, length=self.length, **framing)
        if (
            is_plain(sizes)
            and not signal.requires_grad
            and torch.autograd.forward_ad._current_level < 0
        ):
            rounds: dict[str, Any] = {
                "n_iter": self.n_iter,
                "momentum": self.momentum,
                "pad_mode": "reflect",
            }
            how = {"length": self.length, "threads": torch.get_num_threads()}
            return griffinlim(sizes, init=signal, **framing, **rounds, **how)
        ahead = signal
        for _ in range(self.n_iter):
            spectra = stft(ahead, **framing)
            later = istft(sizes * spectra / (spectra.abs() + 1e-16), length=self.length, **framing)
            ahead, signal = later - self.momentum / (1 + self.momentum) * signal, later
        return signal
