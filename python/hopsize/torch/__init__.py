"""torchaudio's transforms, torch's STFT and spectral losses, as operators with fused gradients.

They work under `torch.compile(fullgraph=True)`, autocast and CUDA graphs. 16-bit input is computed
in float32, and float64 on the CPU alone. There are no second derivatives.
"""

from ._functions import col2im_1d, istft, stft
from ._losses import MultiResolutionMelLoss, MultiResolutionSTFTLoss
from ._resample import Resample, resample
from ._transforms import MFCC, InverseSpectrogram, MelSpectrogram, Spectrogram

__all__ = [
    "MFCC",
    "InverseSpectrogram",
    "MelSpectrogram",
    "MultiResolutionMelLoss",
    "MultiResolutionSTFTLoss",
    "Resample",
    "Spectrogram",
    "col2im_1d",
    "istft",
    "resample",
    "stft",
]
