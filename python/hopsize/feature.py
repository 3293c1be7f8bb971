"""The functions that librosa keeps in `librosa.feature`."""

from ._analysis import melspectrogram, mfcc

__all__ = ["melspectrogram", "mfcc"]
