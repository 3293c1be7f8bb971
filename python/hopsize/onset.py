"""The function that librosa keeps in `librosa.onset`."""

from ._along_frames import onset_strength

__all__ = ["onset_strength"]
