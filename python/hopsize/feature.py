"""The functions that librosa keeps in `librosa.feature`."""

from ._along_frames import delta
from ._analysis import melspectrogram, mfcc
from ._descriptors import (
    rms,
    spectral_bandwidth,
    spectral_centroid,
    spectral_contrast,
    spectral_flatness,
    spectral_rolloff,
    zero_crossing_rate,
)
from ._music import chroma_cqt, chroma_stft

__all__ = [
    "chroma_cqt",
    "chroma_stft",
    "delta",
    "melspectrogram",
    "mfcc",
    "rms",
    "spectral_bandwidth",
    "spectral_centroid",
    "spectral_contrast",
    "spectral_flatness",
    "spectral_rolloff",
    "zero_crossing_rate",
]
