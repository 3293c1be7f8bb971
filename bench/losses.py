"""The spectral losses from torchaudio's transforms, and the benchmark of a training step."""

from functools import cache, partial
from typing import Any

from . import audio
from .rig import Rig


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


def training_step(rig: Rig) -> dict[str, Any]:
    """Forward and backward of the multi-resolution mel loss."""
    if rig.settings.backend != "cuda":
        return {}
    import torch

    from hopsize.torch import MultiResolutionMelLoss

    def step(function: Any, x: Any, target: Any) -> Any:
        return torch.autograd.grad(function(x, target), x)[0]

    def peak_bytes(call: Any) -> int:
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        call()
        return int(torch.cuda.max_memory_allocated() - before)

    loss = MultiResolutionMelLoss(44100)
    record = {}
    for clips, samples in (16, 44100), (32, 441_000):
        x, target = (
            rig.resident(audio.clips(rig.settings.audio, 2 * clips))[:, :samples].clone().chunk(2)
        )
        x = x.clone().requires_grad_()
        calls = [partial(step, f, x, target) for f in (loss, partial(reference_loss, loss))]
        torch.testing.assert_close(
            loss(x, target), reference_loss(loss, x, target), rtol=1e-4, atol=0
        )
        (ours, theirs), (our_bytes, their_bytes) = map(rig.time, calls), map(peak_bytes, calls)
        print(
            f"mel loss and gradient, {clips} x {samples} samples: {ours * 1e3:.2f} ms in "
            f"{our_bytes / 1e6:.0f} MB; torchaudio takes {theirs / ours:.1f}x as long (target 3) "
            f"and {their_bytes / our_bytes:.1f}x the memory (target 3)"
        )
        record[f"{clips}x{samples}"] = {
            "seconds": [ours, theirs],
            "bytes": [our_bytes, their_bytes],
        }
    return record
