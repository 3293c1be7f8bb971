"""Training on CUDA, beside torchaudio: the time of a step, and a small vocoder's loss curve."""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from . import audio
from .losses import reference_loss
from .rig import Rig, isolated
from .settings import Settings

_MELS: dict[str, Any] = {"sample_rate": 22050, "n_fft": 1024, "hop_length": 256, "n_mels": 80}
_STEPS = 400
_STRETCH = 50


def _time_first_step(settings: Settings) -> float:
    import torch

    from hopsize.torch import MultiResolutionMelLoss

    x = torch.from_numpy(audio.clips(settings.audio, 16)[:, :44100].copy()).cuda().requires_grad_()
    # torch pays for its own start.
    (x @ x.T).abs().log().sum().backward()
    torch.cuda.synchronize()
    start = time.perf_counter()
    MultiResolutionMelLoss(44100)(x, x.detach().flip(0)).backward()
    torch.cuda.synchronize()
    return time.perf_counter() - start


def steps(rig: Rig) -> dict[str, Any]:
    if rig.settings.backend != "cuda":
        return {}
    import torchaudio

    import hopsize.torch

    def step(function: Callable[[Any], Any], y: Any) -> None:
        y.grad = None
        function(y).sum().backward()

    record: dict[str, Any] = {}
    modules = [
        each.MelSpectrogram(**_MELS).cuda() for each in (hopsize.torch, torchaudio.transforms)
    ]
    modules.append(hopsize.torch.MelSpectrogram(**_MELS))
    for clips, samples, target in (16, 8192, 2.5), (32, 160_000, 3):
        y = rig.resident(
            audio.clips(rig.settings.audio, clips)[:, :samples].copy()
        ).requires_grad_()
        calls = [partial(step, each, y) for each in (*modules, lambda y: 2 * y)]
        ours, theirs, unmoved, least = record[f"{clips}x{samples}"] = rig.time_in_turns([*calls])
        print(f"with the module left on the host: {unmoved * 1e6:.0f} us, {theirs / unmoved:.2f}x")
        print(
            f"mels and gradient, {clips} x {samples} samples: {ours * 1e6:.0f} us; torchaudio "
            f"takes {theirs / ours:.2f}x as long (target {target}), "
            f"and a doubling {least * 1e6:.0f} us"
        )
    with tempfile.TemporaryDirectory() as folder:
        caches = {"HOPSIZE_CACHE_DIR": folder, "CUDA_CACHE_DISABLE": "1"}
        record["first_step"] = first = isolated(_time_first_step, rig.settings, **caches)
    cores = len(os.sched_getaffinity(0))
    print(f"first step of the mel loss, empty cache, {cores} cores: {first:.2f} s (target 2)")
    return record


def _train(clips: Any, mels: Any, head: Any, distance: Any) -> list[float]:
    """Convolutions from log-mels to magnitudes and phases, as in Vocos."""
    import torch

    torch.manual_seed(0)
    layers = [torch.nn.Conv1d(*sizes, padding="same") for sizes in ((80, 256, 7), (256, 1026, 3))]
    model = torch.nn.Sequential(layers[0], torch.nn.GELU(), layers[1]).to(clips.device)
    optimizer = torch.optim.AdamW(model.parameters(), 1e-3)
    losses = []
    for start in np.random.default_rng(0).integers(clips.shape[1] - 8192, size=_STEPS):
        target = clips[:, start : start + 8192]
        magnitude, phase = model(mels(target).clamp(1e-5).log() / 5).chunk(2, 1)
        loss = distance(head(magnitude.clamp(max=4), phase), target)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


def vocoder(rig: Rig) -> dict[str, Any]:
    if rig.settings.backend != "cuda":
        return {}
    import torch
    import torchaudio

    import hopsize.torch as ours

    clips = rig.resident(audio.clips(rig.settings.audio, 16))
    window, loss = torch.hann_window(1024).cuda(), ours.MultiResolutionMelLoss(22050)

    def torchs_head(magnitude: Any, phase: Any) -> Any:
        return torch.istft(torch.polar(magnitude.exp(), phase), 1024, window=window)

    mels = [each.MelSpectrogram(**_MELS, power=1).cuda() for each in (ours, torchaudio.transforms)]
    curves = {
        "hopsize": _train(clips, mels[0], partial(ours.istft_polar, log_magnitude=True), loss),
        "torchaudio": _train(clips, mels[1], torchs_head, partial(reference_loss, loss)),
    }
    for name, losses in curves.items():
        means = np.reshape(losses, (-1, _STRETCH)).mean(1)
        print(f"vocoder's loss with {name:<10}: first {losses[0]:.5f}, then {means.round(4)}")
    return curves
