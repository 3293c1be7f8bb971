"""One call of every operation, for the tests of what they all share."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

import hopsize as hs


class Operation(NamedTuple):
    call: Callable
    prepare: Callable = np.copy
    """From clips, [2, 3, samples], to the input."""


def spectra(y):
    return hs.stft(y, n_fft=64)


def magnitudes(y):
    return hs.spectrogram(y, n_fft=64, power=1)


def peaks(x, out=None, **how):
    return hs.welch_peaks(x, k=3, out=None if out is None else (out * 1, out), **how)[1]


OPERATIONS = {
    "features": Operation(partial(hs.features, preset="whisper-80")),
    "resample": Operation(
        partial(hs.resample, orig_sr=3, target_sr=2, res_type="sinc_interp_hann")
    ),
    "frame": Operation(partial(hs.frame, frame_length=400, hop_length=160)),
    "stft": Operation(partial(hs.stft, n_fft=64)),
    "spectrogram": Operation(partial(hs.spectrogram, n_fft=64)),
    "melspectrogram": Operation(hs.melspectrogram),
    "mfcc": Operation(hs.mfcc),
    "bands": Operation(partial(hs.bands, sr=44100)),
    "cqt": Operation(partial(hs.cqt, fmin="C7", n_bins=14)),
    "chroma_stft": Operation(partial(hs.feature.chroma_stft, n_fft=64, tuning=0.1)),
    "spectral_centroid": Operation(partial(hs.feature.spectral_centroid, n_fft=64)),
    "power_to_db": Operation(hs.power_to_db, magnitudes),
    "amplitude_to_db": Operation(partial(hs.amplitude_to_db, ref=np.max), magnitudes),
    "rfft": Operation(partial(hs.rfft, n=400)),
    "irfft": Operation(partial(hs.irfft, n=400), spectra),
    "istft": Operation(hs.istft, spectra),
    "istft_polar": Operation(lambda x, **how: hs.istft_polar(x, x, **how), magnitudes),
    "col2im_1d": Operation(
        partial(hs.col2im_1d, stride=2, channels=5), lambda y: y.reshape(2, 3, -1, 20).copy()
    ),
    "welch": Operation(lambda x, **how: hs.welch(x, **how)[1]),
    "welch_peaks": Operation(peaks),
    "periodogram": Operation(lambda x, **how: hs.periodogram(x, nfft=400, **how)[1]),
    "csd": Operation(lambda x, **how: hs.csd(x, x[..., 1:], **how)[1]),
    "coherence": Operation(lambda x, **how: hs.coherence(x, x * x, **how)[1]),
    "csd_matrix": Operation(
        lambda x, **how: hs.csd_matrix(x, nperseg=32, **how)[1],
        lambda y: y.reshape(2, 3, 4, -1).copy(),
    ),
    "hilbert": Operation(partial(hs.hilbert, N=400)),
}


def prepared(name, speech):
    """The call and its input."""
    operation = OPERATIONS[name]
    return operation.call, operation.prepare(speech[10_000:34_000].reshape(2, 3, 4000))
