"""From a file's own rate: 30 s clips of 44.1 and 48 kHz to 16 kHz."""

import importlib
from collections.abc import Callable
from functools import partial
from math import gcd
from typing import Any

import numpy as np

import hopsize as hs

from . import audio
from .libraries import Function, Tensor
from .rig import Rig, describe, to_host

_RATE = 16000
# Each peer has a filter of its own; this only catches a wrong call.
_PEER_LIMIT = 0.1


def _soxr(soxr: Any, sr: int, device: str) -> Function:
    return lambda clips: [soxr.resample(clip, sr, _RATE, "HQ") for clip in clips]


def _as_tensors(module: Any, device: str) -> Function:
    torch = importlib.import_module("torch")
    module.to(device)
    if device != "cpu":
        return lambda clips: module(clips)
    return lambda clips: [module(torch.as_tensor(clip)) for clip in clips]


def _cupy(signal: Any, sr: int, device: str) -> Function:
    cupy, common = importlib.import_module("cupy"), gcd(sr, _RATE)
    return lambda x: signal.resample_poly(cupy.from_dlpack(x), _RATE // common, sr // common, -1)


_PEERS: dict[str, tuple[tuple[str, ...], Callable[[Any, int, str], Function]]] = {
    "soxr": (("cpu",), _soxr),
    "torchaudio": (
        ("cpu", "cuda"),
        lambda module, sr, device: _as_tensors(module.transforms.Resample(sr, _RATE), device),
    ),
    "julius": (
        ("cpu", "cuda"),
        lambda module, sr, device: _as_tensors(module.ResampleFrac(sr, _RATE), device),
    ),
    "cupyx.scipy.signal": (("cuda",), _cupy),
}


def _error(result: Any, expected: Tensor) -> float:
    return float(np.linalg.norm(to_host(result[0]) - expected) / np.linalg.norm(expected))


def _peer_calls(rig: Rig, x: Tensor, sr: int, expected: Tensor) -> dict[str, Callable[[], Any]]:
    calls: dict[str, Callable[[], Any]] = {}
    for name, (backends, build) in _PEERS.items():
        if rig.settings.backend not in backends or not rig.settings.peers:
            continue
        try:
            call = partial(build(importlib.import_module(name), sr, rig.settings.device), x)
            if not (error := _error(call(), expected)) <= _PEER_LIMIT:
                raise ValueError(f"its result is off by {error:.1e}")
            calls[name] = call
        except Exception as reason:
            print(f"  {name} FAILED: {describe(reason)}")
        rig.release_memory()
    return calls


def resampling(rig: Rig) -> dict[str, Any]:
    speech = rig.resident(audio.clips(rig.settings.audio, rig.settings.clips))
    copy_rate = rig.copy_rate()
    record = {}
    for sr in (44100, 48000):
        x = hs.resample(speech, orig_sr=_RATE, target_sr=sr, **rig.how)
        resample = partial(hs.resample, orig_sr=sr, target_sr=_RATE)
        functions: dict[str, Callable[..., Tensor]] = {
            "hopsize": resample,
            "hopsize, short filter": partial(resample, res_type="sinc_interp_hann"),
            "hopsize, to whisper-128": partial(hs.features, preset="whisper-128", sr=sr),
        }
        wide = to_host(x[0]).astype(np.float64)
        for (name, function), limit in zip(functions.items(), (1e-6, 1e-6, 1e-4), strict=True):
            if not (error := _error(function(x, **rig.how), function(wide))) <= limit:
                raise ValueError(f"{name} is off by {error:.1e} from {sr} Hz")
        calls = {name: partial(function, x, **rig.how) for name, function in functions.items()}
        print(f"from {sr} Hz to 16 kHz, {len(x)} clips of 30 s:")
        everyone = calls | _peer_calls(rig, x, sr, resample(wide))
        times = dict(zip(everyone, rig.time_in_turns(list(everyone.values())), strict=True))
        times["floor"] = (x.nbytes + speech.nbytes) / copy_rate
        for name, seconds in times.items():
            print(f"  {name:24}{seconds * 1e3:9.2f} ms{seconds / times['hopsize']:7.2f}x")
        record[str(sr)] = times
    return record
