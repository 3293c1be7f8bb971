"""Model front ends, torchaudio's transforms, torch's STFT and spectral losses, with gradients.

They work under `torch.compile(fullgraph=True)`, `torch.export`, `torch.func`, autocast and CUDA
graphs, and have derivatives of any order. 16-bit input is computed in float32, and float64 on the
CPU alone.
"""

from . import _onnx  # noqa: F401
from ._features import Features, features
from ._functions import col2im_1d, istft, istft_polar, stft
from ._griffin_lim import GriffinLim
from ._losses import MultiResolutionMelLoss, MultiResolutionSTFTLoss
from ._resample import Resample, resample
from ._transforms import (
    MFCC,
    AmplitudeToDB,
    InverseSpectrogram,
    MelScale,
    MelSpectrogram,
    Spectrogram,
)

__all__ = [
    "MFCC",
    "AmplitudeToDB",
    "Features",
    "GriffinLim",
    "InverseSpectrogram",
    "MelScale",
    "MelSpectrogram",
    "MultiResolutionMelLoss",
    "MultiResolutionSTFTLoss",
    "Resample",
    "Spectrogram",
    "col2im_1d",
    "features",
    "istft",
    "istft_polar",
    "resample",
    "stft",
]
