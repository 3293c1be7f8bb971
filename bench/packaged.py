"""Libraries' own functions for a workload: from the module, in the formula's layout."""

from typing import Any

import numpy as np

from .libraries import Function, Numpy, Tensor


def librosa_whisper(librosa: Any) -> Function:
    def run(y: Tensor) -> Tensor:
        mels = librosa.feature.melspectrogram(
            y=y, sr=16000, n_fft=400, hop_length=160, pad_mode="reflect"
        )
        return (librosa.power_to_db(mels[..., :-1]).mT + 40) / 40

    return run


def torch_istft(torch: Any, n_fft: int, hop: int) -> Function:
    return lambda z: torch.istft(z.mT, n_fft, hop, window=torch.hann_window(n_fft, device=z.device))


def torch_fold(torch: Any, kernel: int, stride: int) -> Function:
    def run(columns: Tensor) -> Tensor:
        size = (1, (columns.shape[1] - 1) * stride + kernel)
        return torch.nn.functional.fold(columns.mT, size, (1, kernel), stride=stride)[:, :, 0]

    return run


def flashmel_mel(flashmel: Any, sr: int, n_fft: int, hop: int) -> Function:
    mel = flashmel.MelSpectrogram(
        sr, n_fft, hop_length=hop, pad_mode="constant", norm="slaney", mel_scale="slaney"
    )
    return lambda x: mel(x).mT


def scipy_peaks(signal: Any, nperseg: int) -> Function:
    return lambda x: Numpy().largest(signal.welch(x, nperseg=nperseg, detrend=False)[1], 5)


def kaldi_fbank(knf: Any) -> Function:
    options = knf.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = 80

    def features(clip: Tensor) -> Tensor:
        fbank = knf.OnlineFbank(options)
        fbank.accept_waveform(16000, (clip * 32768).tolist())
        fbank.input_finished()
        return np.array([[fbank.get_frame(t) for t in range(fbank.num_frames_ready)]])

    return lambda x: [features(clip) for clip in x]


def _audioflux_stft(af: Any, n_fft: int, hop: int) -> Any:
    transform = af.STFT(n_fft.bit_length() - 1, af.type.WindowType.HANN, hop)
    transform.enable_padding(True)
    return transform


def audioflux_stft(af: Any, n_fft: int, hop: int) -> Function:
    transform = _audioflux_stft(af, n_fft, hop)
    return lambda x: [transform.stft(clip).T[None] for clip in x]


def audioflux_istft(af: Any, n_fft: int, hop: int) -> Function:
    transform = _audioflux_stft(af, n_fft, hop)
    return lambda z: [transform.istft(clip.T)[None, n_fft // 2 : -n_fft // 2] for clip in z]


def audioflux_spectrogram(af: Any, n_fft: int, hop: int, filters: Tensor = None) -> Function:
    """Magnitudes, or power through filters: its own mel scale is not Slaney's."""
    kinds = af.type.SpectralDataType
    transform = af.BFT(
        n_fft // 2 + 1,
        n_fft.bit_length() - 1,
        slide_length=hop,
        data_type=kinds.MAG if filters is None else kinds.POWER,
    )
    matrix = None if filters is None else Numpy().constant(filters)

    def spectrogram(clip: Tensor) -> Tensor:
        spectra = transform.bft(np.pad(clip, n_fft // 2), result_type=1).T
        return (spectra if matrix is None else spectra @ matrix)[None]

    return lambda x: [spectrogram(clip) for clip in x]
