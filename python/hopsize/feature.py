"""The functions that librosa keeps in `librosa.feature`."""

from ._analysis import melspectrogram, mfcc
from ._music import chroma_cqt, chroma_stft

__all__ = ["chroma_cqt", "chroma_stft", "melspectrogram", "mfcc"]
