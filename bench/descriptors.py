"""Descriptors and Griffin-Lim, beside librosa on the CPU and torchaudio on CUDA."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import hopsize as hs

from . import audio
from .libraries import Tensor
from .rig import Rig, to_host

_MOST_CLIPS = 64
_SIX = (
    "spectral_centroid",
    "spectral_bandwidth",
    "spectral_rolloff",
    "spectral_flatness",
    "rms",
    "mfcc",
)

_Calls = dict[str, Callable[[], Any]]


def _librosa(y: Tensor, sizes: Tensor) -> _Calls:
    import librosa

    return {
        "centroid": partial(librosa.feature.spectral_centroid, y=y),
        "six descriptors": lambda: [getattr(librosa.feature, name)(y=y) for name in _SIX],
        "Griffin-Lim": partial(librosa.griffinlim, sizes),
    }


def _torchaudio(y: Tensor, sizes: Tensor) -> _Calls:
    from torchaudio import transforms

    centroid = transforms.SpectralCentroid(22050, 2048, hop_length=512).cuda()
    search = transforms.GriffinLim(1024, hop_length=256, power=1).cuda()
    return {"centroid": partial(centroid, y), "Griffin-Lim": partial(search, sizes)}


def descriptors(rig: Rig) -> dict[str, Any]:
    clips = audio.clips(rig.settings.audio, min(rig.settings.clips, _MOST_CLIPS))
    y = rig.resident(clips)
    sizes = hs.spectrogram(y, n_fft=1024, power=1, **rig.how)
    ours: _Calls = {
        "centroid": partial(hs.feature.spectral_centroid, y, **rig.how),
        "six descriptors": partial(hs.descriptors, y, _SIX, **rig.how),
        "Griffin-Lim": partial(hs.griffinlim, sizes, **rig.how),
    }
    for name, expected in hs.descriptors(clips[:1].astype(np.float64), _SIX).items():
        gap = to_host(ours["six descriptors"]()[name][:1]) - expected
        if not np.linalg.norm(gap) <= 1e-3 * np.linalg.norm(expected):
            raise ValueError(f"{name} is off from the CPU's float64")
    peer = {"cpu": _librosa, "cuda": _torchaudio}.get(rig.settings.backend)
    theirs = peer(y, sizes) if peer and rig.settings.peers else {}
    record = {}
    for name, call in ours.items():
        seconds = record[name] = [rig.time(each) for each in (call, theirs.get(name)) if each]
        line = f"{name}, {len(clips)} clips: {seconds[0] * 1e3:.3f} ms"
        if peer and name in theirs:
            line += f"; {peer.__name__[1:]} takes {seconds[1] / seconds[0]:.1f}x as long"
        print(line)
    return record
