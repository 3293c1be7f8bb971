"""Power spectrograms over N, each against the nearest power of two: a search for cliffs."""

import math
from functools import partial
from typing import Any

import numpy as np

import hopsize as hs

from . import audio, formulas
from .libraries import Numpy, Tensor
from .rig import Rig, to_host

_CLIFF = 2
_SHOWN = 30


def _is_smooth(size: int) -> bool:
    return 210**12 % size == 0


SMOOTH_SIZES = [size for size in range(16, 4097) if _is_smooth(size)]
# Sizes in use, and the worst of each kind: a GPU compiles a kernel for every one.
SAMPLE_SIZES = [21, 49, 100, 243, 343, 400, 625, 960, 1280, 1715, 2187, 2401, 3125, 3969]


def _nearest_power_of_two(size: int) -> int:
    return 1 << round(math.log2(size))


def _measure(rig: Rig, clips: Tensor, size: int) -> dict[str, float]:
    hop = max(1, size // 4)
    call = partial(hs.spectrogram, clips, n_fft=size, hop_length=hop, center=False, **rig.how)
    result = call()
    frames = result.shape[0] * result.shape[2]
    exact = Numpy(np.float64)
    start = to_host(clips[-1:, : 8 * size]).astype(np.float64)
    expected = exact.power(formulas.stft(exact, size, hop, None)(start))[0]
    actual = to_host(result[-1, :, : len(expected)]).T
    del result
    error = float(np.linalg.norm(actual - expected) / np.linalg.norm(expected))
    if not error <= 1e-6:
        raise ValueError(f"N = {size} is off by {error:.1e}")
    seconds = rig.time(call, share=0.05) / frames
    return {"frame_seconds": seconds, "unit_seconds": seconds / (size * math.log2(size))}


def sweep(rig: Rig) -> dict[str, Any]:
    settings = rig.settings
    sizes = settings.sizes or (SMOOTH_SIZES if settings.backend == "cpu" else SAMPLE_SIZES)
    clips = rig.resident(audio.clips(settings.audio, max(1, settings.clips // 8)))
    rows = {
        size: _measure(rig, clips, size)
        for size in sorted({*sizes, *map(_nearest_power_of_two, sizes)})
    }
    for size, row in rows.items():
        row["ratio"] = row["unit_seconds"] / rows[_nearest_power_of_two(size)]["unit_seconds"]

    ranked = sorted(rows, key=lambda size: (size.bit_count() > 1, -rows[size]["ratio"]))
    print(f"power spectrogram, hop N/4, {len(rows)} sizes; powers of two and the slowest others:")
    print(f"{'N':>8}{'ns/frame':>11}{'ps/(N log2 N)':>15}{'of nearest 2^k':>16}")
    for size in sorted(ranked[:_SHOWN]):
        row = rows[size]
        print(
            f"{size:8}{row['frame_seconds'] * 1e9:11.2f}{row['unit_seconds'] * 1e12:15.3f}"
            f"{row['ratio']:15.2f}x"
        )
    cliffs = [size for size, row in rows.items() if _is_smooth(size) and row["ratio"] > _CLIFF]
    print(f"sizes of 2, 3, 5 and 7 beyond {_CLIFF}x (target none): {cliffs or 'none'}")
    return {"sizes": rows, "cliffs": cliffs}
