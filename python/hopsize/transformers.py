"""A stand-in for transformers' Whisper extractor."""

from typing import Any

import numpy as np
import transformers

from ._analysis import features

__all__ = ["WhisperFeatureExtractor"]


class WhisperFeatureExtractor(transformers.WhisperFeatureExtractor):
    """transformers' class with hopsize's kernels, for pipelines and processors.

    Arguments, padding, masks and saved files are the same. A call's `device` is one of
    `hopsize.devices()`.
    """

    def _np_extract_fbank_features(self, waveform_batch: Any, device: Any = "cpu") -> Any:
        """From [clips, samples] to [clips, mels, frames]."""
        clips = np.asarray(waveform_batch, np.float32)
        if self.dither != 0:
            clips = clips + np.asarray(np.random.normal(0, self.dither, clips.shape), np.float32)
        return features(
            clips,
            "whisper-80",
            device=device,
            n_fft=self.n_fft,
            hop_length=self.hop_length,
            filters=self.mel_filters.T,
        )

    _torch_extract_fbank_features = _np_extract_fbank_features
