"""What is timed. To add a workload, add an entry to WORKLOADS."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

import hopsize as hs

from . import formulas, packaged
from .audio import CLIP_SAMPLES
from .libraries import Function, Numpy, Tensor

_EDGES = (0, 200, 2000, 16000)


def _same(x: Tensor) -> Tensor:
    return x


def _end_clips(x: Tensor) -> Tensor:
    return x[:: max(1, len(x) - 1)]


@dataclass(frozen=True)
class Workload:
    title: str
    ours: Callable[..., Any]
    """Takes the input, `device` and `threads`. Of a pair, the second array is checked."""
    formula: Callable[[Numpy], Function]
    targets: dict[str, float] = field(default_factory=dict)
    """By back end: times the best peer's speed, or the share of the floor if there is no FFT."""
    h100_ns: float | None = None
    """The most time for a frame through CUDA."""
    n_fft: int | None = None
    frames: int = 0
    """In each clip."""
    prepare: Function = _same
    """From the clips to the input."""
    frames_last: bool = True
    """Whether our result is the transpose of the formula's."""
    is_model: bool = False
    """Log features, whose error may be twice that of the formula in float32, instead of 1e-6."""
    input_excerpt: Function = _end_clips
    result_excerpt: Function = _end_clips
    """The part that is checked, which the input's excerpt determines."""
    packaged: dict[str, Callable[[Any], Function]] = field(default_factory=dict)
    """A library's own function for this, from its module, in the formula's layout."""


def _vocoder(n_fft: int, hop: int, frames_last: bool, cpu_target: float) -> Workload:
    """The inverse from log magnitude and phase, laid out as the model's last layer leaves them."""
    bins, frames = n_fft // 2 + 1, 1 + CLIP_SAMPLES // hop

    def prepare(clips: Tensor) -> Tensor:
        xp = np if isinstance(clips, np.ndarray) else sys.modules["torch"]
        spectra = hs.stft(clips, n_fft=n_fft, hop_length=hop).mT
        halves = xp.concatenate([xp.log(abs(spectra) + 1e-7), xp.angle(spectra)], axis=-1)
        return halves.mT.flatten().reshape(halves.mT.shape).mT if frames_last else halves

    def ours(x: Tensor, **how: Any) -> Tensor:
        halves = x[..., :bins].mT, x[..., bins:].mT
        return hs.istft_polar(*halves, log_magnitude=True, hop_length=hop, **how)

    return Workload(
        f"inverse STFT from log magnitude and phase, {n_fft}/{hop}",
        ours,
        lambda lib: formulas.istft_polar(lib, n_fft, hop, frames),
        {"cpu": cpu_target},
        n_fft=n_fft,
        frames=frames,
        prepare=prepare,
        frames_last=False,
    )


def _preset(name: str, formula: Callable[[Numpy], Function], **fields: Any) -> Workload:
    return Workload(name, partial(hs.features, preset=name), formula, is_model=True, **fields)


def _frames(n_fft: int, hop: int) -> int:
    return 1 + (CLIP_SAMPLES - n_fft % 2) // hop


def stft(n_fft: int, hop: int, **fields: Any) -> Workload:
    return Workload(
        f"complex STFT, {n_fft}/{hop}",
        partial(hs.stft, n_fft=n_fft, hop_length=hop),
        lambda lib: formulas.stft(lib, n_fft, hop),
        n_fft=n_fft,
        frames=_frames(n_fft, hop),
        **fields,
    )


def istft(n_fft: int, hop: int, time_last: bool = False, **fields: Any) -> Workload:
    def prepare(clips: Tensor) -> Tensor:
        spectra = hs.stft(clips, n_fft=n_fft, hop_length=hop)
        return spectra.flatten().reshape(spectra.shape).mT if time_last else spectra.mT

    builtin = {"torch": partial(packaged.torch_istft, n_fft=n_fft, hop=hop)}
    return Workload(
        f"inverse STFT, {n_fft}/{hop}{', from spectra with time last' if time_last else ''}",
        lambda z, **how: hs.istft(z.mT, n_fft=n_fft, hop_length=hop, **how),
        lambda lib: formulas.istft(lib, n_fft, hop, _frames(n_fft, hop)),
        n_fft=n_fft,
        frames=_frames(n_fft, hop),
        prepare=prepare,
        frames_last=False,
        packaged=builtin | fields.pop("packaged", {}),
        **fields,
    )


def _mel(n_fft: int, hop: int, n_mels: int, sr: int = 22050, **fields: Any) -> Workload:
    return Workload(
        f"mel, {n_fft}/{hop}, {n_mels} mels",
        partial(hs.melspectrogram, sr=sr, n_fft=n_fft, hop_length=hop, n_mels=n_mels),
        lambda lib: formulas.mel(lib, sr, n_fft, hop, n_mels),
        n_fft=n_fft,
        frames=_frames(n_fft, hop),
        **fields,
    )


def _welch(nperseg: int, **fields: Any) -> Workload:
    return Workload(
        f"Welch {nperseg}/{nperseg // 2}, no detrend, top 5 bins",
        partial(hs.welch_peaks, nperseg=nperseg, k=5, mode="bins", detrend=False),
        lambda lib: formulas.welch_peaks(lib, nperseg, 5),
        n_fft=nperseg,
        frames=CLIP_SAMPLES // (nperseg // 2) - 1,
        frames_last=False,
        packaged={"scipy.signal": partial(packaged.scipy_peaks, nperseg=nperseg)},
        **fields,
    )


def _magnitude(n_fft: int, hop: int, **fields: Any) -> Workload:
    return Workload(
        f"magnitude, {n_fft}/{hop}",
        partial(hs.spectrogram, power=1.0, n_fft=n_fft, hop_length=hop),
        lambda lib: formulas.magnitude(lib, n_fft, hop),
        n_fft=n_fft,
        frames=_frames(n_fft, hop),
        **fields,
    )


def _col2im(kernel: int, channels: int, full_steps: int, stride: int) -> Workload:
    row, checked_steps = 2**18, 1024

    def prepare(clips: Tensor) -> Tensor:
        # Full size from 64 clips on; at 8 clips, 128 MiB still overflow the caches.
        rows = full_steps * channels * kernel // row * min(len(clips), 64) // 64
        picked = clips[:, :row][[index % len(clips) for index in range(rows)]]
        return picked.reshape(1, -1, channels * kernel)

    return Workload(
        f"col2im_1d, K {kernel}, {channels} channels, stride {stride}",
        partial(hs.col2im_1d, stride=stride, channels=channels),
        lambda lib: formulas.col2im(lib, channels, stride),
        {"cuda": 0.7, "cpu": 0.5},
        prepare=prepare,
        frames_last=False,
        input_excerpt=lambda columns: columns[:, -checked_steps:],
        result_excerpt=lambda result: result[..., -checked_steps * stride :],
        packaged={"torch": partial(packaged.torch_fold, kernel=kernel, stride=stride)},
    )


WORKLOADS = {
    "whisper": Workload(
        "whisper-128, normalised",
        partial(hs.features, preset="whisper-128"),
        lambda lib: formulas.whisper(lib, 128),
        {"cpu": 9},
        h100_ns=0.62,
        n_fft=400,
        frames=CLIP_SAMPLES // 160,
        is_model=True,
        packaged={"librosa": packaged.librosa_whisper},
    ),
    "mel": _mel(
        2048,
        512,
        128,
        targets={"cpu": 10},
        h100_ns=2.4,
        packaged={
            "librosa": lambda librosa: lambda y: librosa.feature.melspectrogram(y=y).mT,
            "flashmel": partial(packaged.flashmel_mel, sr=22050, n_fft=2048, hop=512),
            "audioflux": lambda af: packaged.audioflux_spectrogram(
                af, 2048, 512, formulas.slaney_filters(22050, 2048, 128)
            ),
        },
    ),
    "magnitude": _magnitude(
        1024,
        256,
        targets={"cpu": 7},
        h100_ns=1.22,
        packaged={
            "librosa": lambda librosa: lambda y: abs(librosa.stft(y, n_fft=1024)).mT,
            "audioflux": lambda af: packaged.audioflux_spectrogram(af, 1024, 256),
        },
    ),
    "stft": stft(
        1024,
        256,
        targets={"cuda": 2, "cpu": 2},
        packaged={
            "librosa": lambda librosa: lambda y: librosa.stft(y, n_fft=1024).mT,
            "audioflux": lambda af: packaged.audioflux_stft(af, 1024, 256),
        },
    ),
    "istft": istft(
        1024,
        256,
        targets={"cuda": 6, "cpu": 4},
        packaged={
            "librosa": lambda librosa: lambda z: librosa.istft(z.mT),
            "audioflux": lambda af: packaged.audioflux_istft(af, 1024, 256),
        },
    ),
    "welch": _welch(256, targets={"cuda": 4, "cpu": 4}),
    "bands": Workload(
        "three bands, 1024/512",
        partial(hs.bands, sr=44100, edges=_EDGES),
        lambda lib: formulas.bands(lib, 44100, 1024, 512, _EDGES),
        {"cpu": 6.5},
        h100_ns=1.1,
        n_fft=1024,
        frames=1 + CLIP_SAMPLES // 512,
    ),
    "col2im-16": _col2im(16, 512, 32768, 8),
    "col2im-4": _col2im(4, 128, 524288, 2),
    "mel-400": _mel(
        400,
        160,
        128,
        sr=16000,
        packaged={"flashmel": partial(packaged.flashmel_mel, sr=16000, n_fft=400, hop=160)},
    ),
    "nemo": _preset(
        "nemo-128",
        lambda lib: formulas.nemo(lib, 128),
        targets={"cpu": 8.5},
        h100_ns=0.85,
        n_fft=512,
        frames=CLIP_SAMPLES // 160,
    ),
    "kaldi": _preset(
        "kaldi-fbank",
        lambda lib: formulas.kaldi_fbank(lib, 80),
        targets={"cpu": 8},
        h100_ns=0.75,
        n_fft=512,
        frames=1 + (CLIP_SAMPLES - 400) // 160,
        frames_last=False,
        packaged={"kaldi_native_fbank": packaged.kaldi_fbank},
    ),
    "hifigan": _preset(
        "hifigan",
        formulas.hifigan,
        targets={"cpu": 8},
        h100_ns=1.1,
        n_fft=1024,
        frames=CLIP_SAMPLES // 256,
    ),
    "istft-1280": _vocoder(1280, 320, frames_last=False, cpu_target=5),
    "istft-20": _vocoder(20, 5, frames_last=True, cpu_target=4),
    "size-1764": _magnitude(1764, 441),
    "size-1103": _magnitude(1103, 441),
}

# Sizes of real models that are hard for a fused kernel. Times in nanoseconds are 45 or 65% of the
# floor for an inverse, and otherwise 1.3 times the target of "mel", for each N log N.
CLIFFS = {
    "stft-510": stft(510, 128, targets={"cuda": 2, "cpu": 2}),
    "stft-1022": stft(1022, 256, targets={"cuda": 2, "cpu": 2}),
    "istft-510": istft(510, 128, targets={"cuda": 3}),
    "stft-16384": stft(16384, 4096, targets={"cpu": 2}),
    "stft-32768": stft(32768, 8192, targets={"cpu": 2}),
    "istft-16384": istft(16384, 4096, h100_ns=62),
    "istft-32768": istft(32768, 8192, h100_ns=123),
    "demucs": istft(4096, 1024, time_last=True, h100_ns=10.7),
    "mel-1920": _mel(1920, 480, 80, h100_ns=2.9),
    "mel-4096": _mel(4096, 512, 256, h100_ns=6.8),
    "mfcc": Workload(
        "20 MFCCs, 2048/512",
        hs.mfcc,
        lambda lib: formulas.mfcc(lib, 22050, 2048, 512),
        h100_ns=3.1,
        n_fft=2048,
        frames=_frames(2048, 512),
        is_model=True,
    ),
    "welch-4096": _welch(4096, h100_ns=6.8),
    "welch-16384": _welch(16384, h100_ns=32),
}
WORKLOADS |= CLIFFS
