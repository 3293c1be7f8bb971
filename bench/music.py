"""The constant-Q transform, chroma and the tuning, with librosa's defaults."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import hopsize as hs

from . import audio
from .libraries import Function, Tensor
from .rig import Rig, describe, to_host

_MOST_CLIPS = 64
# A peer with other filters only has to show that it was called rightly.
_PEER_LIMIT = 0.2
_ROWS: dict[str, tuple[Callable[[Any], Any], dict[str, Any]]] = {
    "cqt": (lambda library: library.cqt, {}),
    "chroma_stft, given tuning": (lambda library: library.feature.chroma_stft, {"tuning": 0.0}),
    "chroma_stft": (lambda library: library.feature.chroma_stft, {}),
    "chroma_cqt": (lambda library: library.feature.chroma_cqt, {}),
    "estimate_tuning": (lambda library: library.estimate_tuning, {}),
}


def _nnaudio(layer: str, device: str) -> Function:
    torch = importlib.import_module("torch")
    make = getattr(importlib.import_module("nnAudio.features"), layer)
    module = make(pad_mode="constant", output_format="Complex", verbose=False).to(device)
    return lambda x: torch.view_as_complex(module(torch.as_tensor(x)).contiguous())


def _peers(row: str, backend: str, device: str) -> dict[str, Callable[[], Function]]:
    find, options = _ROWS[row]

    def librosa() -> Function:
        function = find(importlib.import_module("librosa"))
        return lambda x: function(y=x, **options)

    peers = {"librosa": librosa} if backend == "cpu" else {}
    if row == "cqt" and backend in ("cpu", "cuda"):
        for layer in ("CQT1992v2", "CQT2010v2"):
            peers[f"nnAudio {layer}"] = partial(_nnaudio, layer, device)
    return peers


def _error(result: Any, expected: Any) -> float:
    """Of the magnitudes. For a tuning, in bins."""
    if isinstance(expected, float):
        return abs(float(result) - expected)
    gap = np.abs(to_host(result)) - np.abs(expected)
    return float(np.linalg.norm(gap) / np.linalg.norm(expected))


def _calls(rig: Rig, row: str, clips: Tensor) -> dict[str, Callable[[], Any]]:
    find, options = _ROWS[row]
    x = rig.resident(clips)
    calls: dict[str, Callable[[], Any]] = {"hopsize": partial(find(hs), x, **options, **rig.how)}
    expected = find(hs)(clips.astype(np.float64), **options)
    if not (error := _error(calls["hopsize"](), expected)) <= 1e-5:
        raise ValueError(f"{row} is off by {error:.1e} from the CPU's float64")
    peers = _peers(row, rig.settings.backend, rig.settings.device) if rig.settings.peers else {}
    for name, build in peers.items():
        try:
            call = partial(build(), x)
            if not (error := _error(call(), expected)) <= _PEER_LIMIT:
                raise ValueError(f"its result is off by {error:.1e}")
            calls[name] = call
        except Exception as reason:
            print(f"  {name} FAILED: {describe(reason)}")
        rig.release_memory()
    return calls


def music(rig: Rig) -> dict[str, Any]:
    clips = audio.clips(rig.settings.audio, min(rig.settings.clips, _MOST_CLIPS))
    record: dict[str, Any] = {}
    for row in _ROWS:
        print(f"{row}, {len(clips)} clips of {clips.shape[1]} samples:")
        calls = _calls(rig, row, clips)
        record[row] = times = dict(zip(calls, rig.time_in_turns(list(calls.values())), strict=True))
        for name, seconds in times.items():
            print(f"  {name:24}{seconds * 1e3:9.2f} ms{seconds / times['hopsize']:7.2f}x")
    return record
