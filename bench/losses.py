"""The spectral losses from torchaudio's transforms, and the benchmark of a training step."""

from functools import cache
from typing import Any


@cache
def _transforms(loss: Any, device: Any, dtype: Any) -> list[Any]:
    import torchaudio

    transforms = []
    for index, n_fft in enumerate(loss.n_ffts):
        framing = {
            "n_fft": n_fft,
            "win_length": loss.win_lengths[index],
            "hop_length": loss.hop_lengths[index],
            "power": 1,
            "wkwargs": {"dtype": dtype},
        }
        if not loss.n_mels:
            transforms.append(torchaudio.transforms.Spectrogram(**framing))
            continue
        rate = int(loss._mel_hertz[0])
        mel = {"n_mels": loss.n_mels[index], "norm": "slaney", "mel_scale": "slaney"}
        transforms.append(torchaudio.transforms.MelSpectrogram(rate, **framing, **mel))
    return [transform.to(device, dtype) for transform in transforms]


def reference_loss(loss: Any, x: Any, target: Any) -> Any:
    """What one of hopsize.torch's losses computes, with its default filters."""
    convergence, logarithmic, linear = loss.weights
    total = 0
    for transform in _transforms(loss, x.device, x.dtype):
        ours, theirs = transform(x), transform(target)
        if convergence:
            total += convergence * (ours - theirs).norm() / theirs.norm()
        if logarithmic:
            gap = ours.clamp(loss.floor).log() - theirs.clamp(loss.floor).log()
            total += logarithmic * gap.abs().mean()
        if linear:
            total += linear * (ours - theirs).abs().mean()
    return total / len(loss.n_ffts)
