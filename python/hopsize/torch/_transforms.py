"""torchaudio's transforms. They have its buffers too, so its checkpoints load."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from .._checks import unsupported
from .._from_spectra import dct_over
from .._plans import plan
from ._analysis_ops import analyze, decibels, log_mels, product
from ._functions import inverse, padding_of, require_a_frame, require_one_sided, window_of
from ._kernels import real_dtype


def _matrix(rows: bytes, columns: int) -> Tensor:
    """Transposed, as torchaudio keeps it."""
    return torch.tensor(np.frombuffer(rows).reshape(-1, columns).T.copy(), dtype=torch.float32)


class _Composed(torch.nn.Module):
    """Its parts are made from some attributes, whose change would then have no effect."""

    _made_into: ClassVar[dict[str, str]]
    """For each such attribute, what to change in its place."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._made_into and getattr(self, name, value) != value:
            raise AttributeError(
                f"{name}={value!r} would have no effect: change {self._made_into[name]}, or make "
                f"another {type(self).__name__}"
            )
        super().__setattr__(name, value)


class _Framed(torch.nn.Module):
    def __init__(
        self,
        n_fft: int = 400,
        win_length: int | None = None,
        hop_length: int | None = None,
        pad: int = 0,
        window_fn: Callable[..., Tensor] = torch.hann_window,
        normalized: bool | str = False,
        wkwargs: dict[str, Any] | None = None,
        center: bool = True,
        pad_mode: str = "reflect",
        onesided: bool = True,
    ) -> None:
        super().__init__()
        self.n_fft = n_fft
        self.win_length = n_fft if win_length is None else win_length
        self.hop_length = self.win_length // 2 if hop_length is None else hop_length
        self.pad = pad
        self.normalized = normalized
        self.center = center
        self.pad_mode = pad_mode
        self.onesided = onesided
        self.register_buffer("window", window_fn(self.win_length, **(wkwargs or {})))
        self._scaled_window()

    def _scaled_window(self) -> tuple[Tensor, str]:
        """The window and its normalization. Attributes can change, so each call checks them."""
        require_one_sided(self.onesided)
        if self.normalized not in (False, True, "window", "frame_length"):
            unsupported("normalized", self.normalized, "use a bool, 'window' or 'frame_length'")
        window = window_of(self.window, self.n_fft, self.win_length)
        if isinstance(self.normalized, str):
            return window, self.normalized
        return window, "window" if self.normalized else "none"


class Spectrogram(_Framed):
    """As `torchaudio.transforms.Spectrogram`: from [..., samples] to [..., bins, frames].

    `power=None` gives complex spectra.
    """

    def __init__(
        self,
        n_fft: int = 400,
        win_length: int | None = None,
        hop_length: int | None = None,
        pad: int = 0,
        window_fn: Callable[..., Tensor] = torch.hann_window,
        power: float | None = 2.0,
        normalized: bool | str = False,
        wkwargs: dict[str, Any] | None = None,
        center: bool = True,
        pad_mode: str = "reflect",
        onesided: bool = True,
        return_complex: bool | None = None,
    ) -> None:
        super().__init__(
            n_fft,
            win_length,
            hop_length,
            pad,
            window_fn,
            normalized,
            wkwargs,
            center,
            pad_mode,
            onesided,
        )
        padding_of(center, pad_mode)
        if return_complex is not None and return_complex != (power is None):
            unsupported("return_complex", return_complex, "power=None gives complex spectra")
        self.power = power

    def _operands(self, waveform: Tensor, filters: Tensor | None) -> tuple[Any, ...]:
        """The signal, and the settings of an operator."""
        if self.pad > 0:
            waveform = pad(waveform, (self.pad, self.pad))
        padding = padding_of(self.center, self.pad_mode)
        require_a_frame(waveform, self.n_fft, padding)
        window, normalized = self._scaled_window()
        framing = self.n_fft, self.hop_length, padding
        return waveform, window, filters, *framing, normalized, self.power

    def forward(self, waveform: Tensor) -> Tensor:
        return analyze(*self._operands(waveform, None)).mT


class InverseSpectrogram(_Framed):
    """As `torchaudio.transforms.InverseSpectrogram`: from [..., bins, frames] to [..., samples]."""

    def forward(self, spectrogram: Tensor, length: int | None = None) -> Tensor:
        padded = None if length is None else length + 2 * self.pad
        window, normalized = self._scaled_window()
        framing = self.n_fft, self.hop_length, self.center
        waveform = inverse(spectrogram, padded, window, *framing, normalized)
        return waveform if length is None or self.pad == 0 else waveform[..., self.pad : -self.pad]


class AmplitudeToDB(torch.nn.Module):
    """As `torchaudio.transforms.AmplitudeToDB`. The last three axes share the range of `top_db`."""

    def __init__(self, stype: str = "power", top_db: float | None = None) -> None:
        super().__init__()
        if top_db is not None and not top_db >= 0:
            raise ValueError(f"top_db={top_db!r} must not be negative")
        self.stype = stype
        self.top_db = top_db
        self.amin = 1e-10
        self.ref_value = 1.0

    def forward(self, x: Tensor) -> Tensor:
        # Spectrograms lie frame by frame, and working in that order spares a copy.
        is_swapped = x.ndim > 1 and x.stride(-1) != 1
        ordered = (x.mT if is_swapped else x).contiguous()
        rows = ordered.flatten(max(x.ndim - 3, 0)) if x.ndim else ordered[None]
        multiplier = 10.0 if self.stype == "power" else 20.0
        rows = rows if x.is_floating_point() else rows.float()
        levels = decibels(rows, multiplier, self.amin, self.ref_value, self.top_db)
        return levels.reshape(ordered.shape).mT if is_swapped else levels.reshape(x.shape)


class MelScale(_Composed):
    """As `torchaudio.transforms.MelScale`: from [..., n_stft, frames] to [..., n_mels, frames]."""

    _made_into: ClassVar = dict.fromkeys(
        ("n_mels", "sample_rate", "f_min", "f_max", "norm", "mel_scale"), "fb"
    )

    def __init__(
        self,
        n_mels: int = 128,
        sample_rate: int = 16000,
        f_min: float = 0.0,
        f_max: float | None = None,
        n_stft: int = 201,
        norm: str | None = None,
        mel_scale: str = "htk",
    ) -> None:
        super().__init__()
        if mel_scale not in ("htk", "slaney"):
            unsupported("mel_scale", mel_scale, "use 'htk' or 'slaney'")
        self.n_mels = n_mels
        self.sample_rate = sample_rate
        self.f_min = f_min
        self.f_max = float(sample_rate // 2) if f_max is None else f_max
        self.norm = norm
        self.mel_scale = mel_scale
        mels = plan(
            "analysis",
            "cpu",
            # torchaudio spreads the bins evenly up to a whole number of hertz.
            sr=sample_rate // 2 * 2,
            n_fft=2 * (n_stft - 1),
            spectrum="power",
            n_mels=n_mels,
            fmin=f_min,
            fmax=f_max,
            mel_scale=mel_scale,
            mel_norm=norm,
        )
        self.register_buffer("fb", _matrix(mels.filter_matrix(), n_stft))

    def forward(self, specgram: Tensor) -> Tensor:
        return product(specgram.mT.to(real_dtype(specgram)), self.fb).mT


class MelSpectrogram(_Composed):
    """As `torchaudio.transforms.MelSpectrogram`: from [..., samples] to [..., n_mels, frames]."""

    _made_into: ClassVar = dict.fromkeys(
        ("sample_rate", "f_min", "f_max", "n_mels"), "mel_scale.fb"
    ) | {
        name: f"spectrogram.{name}"
        for name in ("n_fft", "win_length", "hop_length", "pad", "power", "normalized")
    }

    def __init__(
        self,
        sample_rate: int = 16000,
        n_fft: int = 400,
        win_length: int | None = None,
        hop_length: int | None = None,
        f_min: float = 0.0,
        f_max: float | None = None,
        pad: int = 0,
        n_mels: int = 128,
        window_fn: Callable[..., Tensor] = torch.hann_window,
        power: float = 2.0,
        normalized: bool = False,
        wkwargs: dict[str, Any] | None = None,
        center: bool = True,
        pad_mode: str = "reflect",
        onesided: bool | None = None,
        norm: str | None = None,
        mel_scale: str = "htk",
    ) -> None:
        super().__init__()
        require_one_sided(onesided)
        if power is None or not power > 0:
            raise ValueError(f"power={power!r} must be a positive number")
        self.spectrogram = Spectrogram(
            n_fft,
            win_length,
            hop_length,
            pad,
            window_fn,
            power,
            normalized,
            wkwargs,
            center,
            pad_mode,
        )
        self.sample_rate = sample_rate
        self.n_fft = n_fft
        self.win_length = self.spectrogram.win_length
        self.hop_length = self.spectrogram.hop_length
        self.f_min = f_min
        self.f_max = f_max
        self.pad = pad
        self.n_mels = n_mels
        self.power = power
        self.normalized = normalized
        self.mel_scale = MelScale(
            n_mels, sample_rate, f_min, f_max, n_fft // 2 + 1, norm, mel_scale
        )

    def _operands(self, waveform: Tensor) -> tuple[Any, ...]:
        return self.spectrogram._operands(waveform, self.mel_scale.fb)

    def forward(self, waveform: Tensor) -> Tensor:
        return analyze(*self._operands(waveform)).mT


class MFCC(_Composed):
    """As `torchaudio.transforms.MFCC`: from [..., samples] to [..., n_mfcc, frames].

    The range of `top_db` is taken in each clip alone; torchaudio shares it along the next axis.
    """

    _made_into: ClassVar = dict.fromkeys(("n_mfcc", "dct_type", "norm"), "dct_mat") | {
        "sample_rate": "MelSpectrogram.mel_scale.fb",
        "amplitude_to_DB": "top_db",
    }
    top_db: float | None = 80.0
    amplitude_to_DB = None

    def __init__(
        self,
        sample_rate: int = 16000,
        n_mfcc: int = 40,
        dct_type: int = 2,
        norm: str | None = "ortho",
        log_mels: bool = False,
        melkwargs: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        if dct_type != 2:
            unsupported("dct_type", dct_type, "the transform is the DCT-II")
        if norm not in ("ortho", None):
            unsupported("norm", norm, "use 'ortho' or None")
        self.sample_rate = sample_rate
        self.n_mfcc = n_mfcc
        self.dct_type = dct_type
        self.norm = norm
        self.log_mels = log_mels
        self.MelSpectrogram = MelSpectrogram(sample_rate, **(melkwargs or {}))
        n_mels = self.MelSpectrogram.n_mels
        dct = dct_over(n_mels, n_mfcc=n_mfcc, orthonormal=norm == "ortho")
        self.register_buffer("dct_mat", _matrix(dct.dct_matrix(), n_mels))

    def forward(self, waveform: Tensor) -> Tensor:
        signal, *settings = self.MelSpectrogram._operands(waveform)
        return product(log_mels(signal, self.top_db, self.log_mels, *settings), self.dct_mat).mT
