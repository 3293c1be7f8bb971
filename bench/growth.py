"""Time and memory at ten times the input: clips ten times as long."""

from functools import partial
from typing import Any

from . import audio
from .libraries import Tensor
from .rig import Rig, isolated, make_rig
from .settings import Settings
from .workloads import WORKLOADS, Workload

_FACTOR = 10
# One of each end of the pipeline: a second pass, overlap-add, and a sum over frames.
_WORKLOADS = ("whisper", "istft", "welch")


def _measure(rig: Rig, workload: Workload, clips: Tensor) -> dict[str, float]:
    x = workload.prepare(clips)
    call = partial(workload.ours, x, **rig.how)
    # A short clip pays for the plan and its kernels.
    workload.ours(workload.prepare(clips[:1, :16000]), **rig.how)
    return {"input_bytes": x.nbytes, "bytes": rig.memory_of(call), "seconds": rig.time(call)}


def _measure_all(settings: Settings) -> dict[str, list[dict[str, float]]]:
    rig = make_rig(settings)
    count = max(1, settings.clips // 4)
    long = rig.resident(audio.clips(settings.audio, count * _FACTOR).reshape(count, -1))
    short = rig.resident(audio.clips(settings.audio, count))
    return {
        name: [_measure(rig, WORKLOADS[name], clips) for clips in (short, long)]
        for name in _WORKLOADS
    }


def growth(rig: Rig) -> dict[str, Any]:
    # Large blocks then go back to the system when freed, so that none is reused unseen.
    rows = isolated(_measure_all, rig.settings, MALLOC_MMAP_THRESHOLD_="1048576")
    for name, (short, long) in rows.items():
        print(
            f"{name}, clips {_FACTOR} times as long: {long['seconds'] / short['seconds']:.1f}x the "
            f"time; memory, result included, from {short['bytes'] / 1e6:.1f} to "
            f"{long['bytes'] / 1e6:.1f} MB"
        )
    return rows
