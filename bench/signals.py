"""Cross-spectra and complex signals, beside SciPy and CuPy."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import hopsize as hs

from . import audio
from .libraries import Tensor
from .rig import Rig, describe, to_host

_MOST_CLIPS = 64
_CHANNELS = 8
_PEER_LIMIT = 2e-3


def _matrix(m: Any, x: Tensor, y: Tensor, iq: Tensor, **how: Any) -> Tensor:
    channels = x[:_CHANNELS]
    if m is hs:
        return hs.csd_matrix(channels, nperseg=1024, **how)[1]
    return m.csd(channels[:, None], channels[None], nperseg=1024)[1]


# Each takes the library, two batches of clips, and both as one complex batch.
_ROWS: dict[str, tuple[Callable[..., Tensor], float]] = {
    # Faint bins weigh as much as loud ones in a ratio.
    "coherence 1024": (lambda m, x, y, iq, **how: m.coherence(x, y, nperseg=1024, **how)[1], 2e-5),
    "welch 1024 of IQ": (lambda m, x, y, iq, **how: m.welch(iq, nperseg=1024, **how)[1], 1e-6),
    "csd 1024": (lambda m, x, y, iq, **how: m.csd(x, y, nperseg=1024, **how)[1], 1e-6),
    "median welch 1024": (
        lambda m, x, y, iq, **how: m.welch(x, nperseg=1024, average="median", **how)[1],
        1e-6,
    ),
    f"csd_matrix 1024 of {_CHANNELS}": (_matrix, 1e-6),
    "periodogram": (lambda m, x, y, iq, **how: m.periodogram(x, **how)[1], 1e-6),
    "hilbert": (lambda m, x, y, iq, **how: m.hilbert(x, **how), 1e-6),
}


def _error(result: Tensor, expected: Tensor) -> float:
    actual = result[: len(expected)]
    actual = actual.get() if hasattr(actual, "get") else to_host(actual)
    return float(np.linalg.norm(actual - expected) / np.linalg.norm(expected))


def _peer_call(
    rig: Rig, function: Callable[..., Tensor], arrays: list[Tensor], expected: Tensor
) -> dict[str, Callable[[], Any]]:
    name = {"cpu": "scipy.signal", "cuda": "cupyx.scipy.signal"}.get(rig.settings.backend)
    if name is None or not rig.settings.peers:
        return {}
    try:
        if rig.settings.backend == "cuda":
            arrays = [importlib.import_module("cupy").from_dlpack(each) for each in arrays]
        call = partial(function, importlib.import_module(name), *arrays)
        if not (error := _error(call(), expected)) <= _PEER_LIMIT:
            raise ValueError(f"its result is off by {error:.1e}")
    except Exception as reason:
        print(f"  {name} FAILED: {describe(reason)}")
        return {}
    return {name: call}


def signals(rig: Rig) -> dict[str, Any]:
    x = audio.clips(rig.settings.audio, min(rig.settings.clips, _MOST_CLIPS))
    y = np.roll(x, 3, -1) + x[:, ::-1] / 2
    on_host = x, y, x + 1j * y
    arrays = [rig.resident(each) for each in on_host]
    wide = [each[:_CHANNELS].astype(np.promote_types(each.dtype, np.float64)) for each in on_host]
    print(f"signals, {len(x)} clips of {x.shape[1]} samples:")
    record = {}
    for row, (function, limit) in _ROWS.items():
        expected = function(importlib.import_module("scipy.signal"), *wide)
        ours = partial(function, hs, *arrays, **rig.how)
        if not (error := _error(ours(), expected)) <= limit:
            raise ValueError(f"{row} is off by {error:.1e}")
        calls = {"hopsize": ours} | _peer_call(rig, function, arrays, expected)
        times = dict(zip(calls, rig.time_in_turns(list(calls.values())), strict=True))
        figures = (
            f"{name} {seconds * 1e3:.3f} ms ({seconds / times['hopsize']:.1f}x)"
            for name, seconds in times.items()
        )
        print(f"  {row:24}{', '.join(figures)}")
        record[row] = times
        rig.release_memory()
    return record
