"""Each model's front end stated in NumPy, in the precision of its input, as [frames, mels]."""

from functools import partial

import librosa
import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal.windows import hann


def power(frames, window, n_fft):
    spectra = scipy.fft.rfft(frames * window.astype(frames.dtype), n_fft)
    return spectra.real**2 + spectra.imag**2


def padded_power(y, window, hop, pad, mode):
    return power(sliding_window_view(np.pad(y, pad, mode), len(window))[::hop], window, len(window))


def mel(spectra, sr, n_mels, **options):
    n_fft = 2 * (spectra.shape[1] - 1)
    filters = librosa.filters.mel(sr=sr, n_fft=n_fft, n_mels=n_mels, dtype=spectra.dtype, **options)
    return spectra @ filters.T


def whisper(y, n_mels):
    spectra = padded_power(y, hann(400, sym=False), 160, 200, "reflect")[:-1]
    logs = np.log10(np.maximum(mel(spectra, 16000, n_mels), 1e-10))
    return (np.maximum(logs, logs.max() - 8) + 4) / 4


def nemo_logs(y, n_mels, symmetric, mode):
    emphasised = np.concatenate([y[:1], y[1:] - 0.97 * y[:-1]])
    spectra = padded_power(emphasised, np.pad(hann(400, sym=symmetric), 56), 160, 256, mode)
    return np.log(mel(spectra, 16000, n_mels) + 2**-24)


def by_rows(x):
    """In this order NumPy sums over frames pairwise, as accurately as a model's own code."""
    return np.asfortranarray(x)


def nemo(y, n_mels, legacy):
    logs = nemo_logs(y, n_mels, True, "reflect" if legacy else "constant")
    logs = by_rows(logs if legacy else logs[:-1])
    return (logs - logs.mean(0)) / (logs.std(0, ddof=1) + 1e-5)


def lfm2_audio(y):
    return np.pad(nemo(y, 128, legacy=False), ((0, 1), (0, 0)))


def lfm2_audio_of_ports(y):
    logs = by_rows(nemo_logs(y, 128, False, "constant")[:-1])
    return np.pad((logs - logs.mean(0)) / np.sqrt(logs.var(0, ddof=1) + 1e-5), ((0, 1), (0, 0)))


def kaldi_logs(y, window, n_mels, fmax):
    frames = sliding_window_view(y, 400)[::160]
    frames = frames - frames.mean(1, keepdims=True)
    frames = frames - 0.97 * np.concatenate([frames[:, :1], frames[:, :-1]], axis=1)
    corners = np.linspace(np.log1p(20 / 700), np.log1p(fmax / 700), n_mels + 2)
    pitches = np.log1p(np.fft.rfftfreq(512, 1 / 16000) / 700)
    filters = [np.interp(pitches, corners[m : m + 3], [0, 1, 0]) for m in range(n_mels)]
    return np.log(np.maximum(power(frames, window, 512) @ np.array(filters, y.dtype).T, 2**-23))


def kaldi_fbank(y):
    return kaldi_logs(y * 32768, hann(400) ** 0.85, 80, 8000)


def sherpa_fbank(y):
    mirrored = np.pad(y, (120, 400), "symmetric")
    return kaldi_logs(mirrored, hann(400) ** 0.85, 80, 7600)[: (len(y) + 80) // 160]


def ast(y):
    logs = kaldi_logs(y, hann(400), 128, 8000)[:1024]
    return (np.pad(logs, ((0, 1024 - len(logs)), (0, 0))) + 4.2677393) / (2 * 4.5689974)


def hifigan(y, sr, n_mels, fmax):
    magnitudes = np.sqrt(padded_power(y, hann(1024, sym=False), 256, 384, "reflect") + 1e-9)
    return np.log(np.maximum(mel(magnitudes, sr, n_mels, fmax=fmax), 1e-5))


def vocos(y):
    magnitudes = np.sqrt(padded_power(y, hann(1024, sym=False), 256, 512, "reflect"))
    return np.log(np.maximum(mel(magnitudes, 24000, 100, htk=True, norm=None), 1e-7))


def clap(y):
    spectra = padded_power(y, hann(1024, sym=False), 480, 512, "reflect")
    return 10 * np.log10(np.maximum(mel(spectra, 48000, 64, fmin=50, fmax=14000), 1e-10))


MELS_FIRST = {
    "whisper-80": partial(whisper, n_mels=80),
    "whisper-128": partial(whisper, n_mels=128),
    "nemo-80": partial(nemo, n_mels=80, legacy=False),
    "nemo-128": partial(nemo, n_mels=128, legacy=False),
    "nemo-legacy-80": partial(nemo, n_mels=80, legacy=True),
    "nemo-legacy-128": partial(nemo, n_mels=128, legacy=True),
    "hifigan": partial(hifigan, sr=22050, n_mels=80, fmax=8000),
    "bigvgan-24k": partial(hifigan, sr=24000, n_mels=100, fmax=None),
    "vocos": vocos,
}
FRAMES_FIRST = {
    "lfm2-audio": lfm2_audio,
    "kaldi-fbank": kaldi_fbank,
    "sherpa-fbank": sherpa_fbank,
    "ast": ast,
    "clap": clap,
}
PRESETS = [*MELS_FIRST, *FRAMES_FIRST]


def stated(y, preset):
    """In the model's layout."""
    result = MELS_FIRST[preset](y).T if preset in MELS_FIRST else FRAMES_FIRST[preset](y)
    assert result.dtype == y.dtype
    return result
