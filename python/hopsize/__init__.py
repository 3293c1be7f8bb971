"""Spectral analysis and synthesis in one fused pass, on any CPU or GPU.

Names, defaults and shapes follow librosa, and SciPy for Welch's method. Leading axes are batch
axes. An array comes back of the kind, and on the device, that went in.

Every operation takes these keywords:

device
    One of `devices()`; the default is where the input lives. Host arrays can run anywhere.
    A CUDA array runs on its own card, on the caller's current stream.
threads
    The most CPU threads to use; the default is one for each available core.
out
    An array of the result's shape, kind and device, to be filled and returned.

Bad arguments raise `ValueError`, and a device that is absent or fails raises `RuntimeError`.

`hopsize.torch`, `hopsize.transformers` and `hopsize.ray` each import their framework.
"""

from . import _core, feature, filters, onset
from ._along_frames import pcen
from ._analysis import bands, frame, melspectrogram, mfcc, spectrogram, stft
from ._cross import coherence, csd, csd_matrix
from ._decibels import amplitude_to_db, power_to_db
from ._descriptors import descriptors
from ._features import features
from ._fft import hilbert, irfft, rfft
from ._griffin_lim import griffinlim
from ._load import info, load
from ._music import cqt
from ._overlap_streams import Col2ImStream, SynthesisStream
from ._preset import Preset
from ._resample import resample
from ._stream import Stream
from ._synthesis import col2im_1d, istft, istft_polar
from ._tuning import estimate_tuning
from ._units import (
    db_to_amplitude,
    db_to_power,
    fft_frequencies,
    frames_to_time,
    mel_frequencies,
    time_to_frames,
)
from ._welch import periodogram, welch, welch_peaks
from ._welch_stream import CrossStream, WelchStream

__all__ = [
    "Col2ImStream",
    "CrossStream",
    "Preset",
    "Stream",
    "SynthesisStream",
    "WelchStream",
    "amplitude_to_db",
    "bands",
    "coherence",
    "col2im_1d",
    "cqt",
    "csd",
    "csd_matrix",
    "db_to_amplitude",
    "db_to_power",
    "descriptors",
    "devices",
    "estimate_tuning",
    "feature",
    "features",
    "fft_frequencies",
    "filters",
    "frame",
    "frames_to_time",
    "griffinlim",
    "hilbert",
    "info",
    "irfft",
    "istft",
    "istft_polar",
    "load",
    "mel_frequencies",
    "melspectrogram",
    "mfcc",
    "onset",
    "pcen",
    "periodogram",
    "power_to_db",
    "presets",
    "resample",
    "rfft",
    "spectrogram",
    "stft",
    "time_to_frames",
    "welch",
    "welch_peaks",
]

__version__ = _core.version


def devices() -> list[str]:
    """The usable devices, the CPU first, as `device=` accepts them."""
    return _core.devices()


def presets() -> list[str]:
    """The model front ends that `features` accepts."""
    return _core.presets()
