"""Figures other than throughput, here of whisper-128. Each prints and returns a record."""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import hopsize as hs

from . import audio
from .back_ends import back_ends, transfers
from .commands import commands
from .corpus import corpus
from .descriptors import descriptors
from .extractors import speed_ups
from .growth import growth
from .losses import training_step
from .music import music
from .random_sizes import random_sizes
from .resampling import resampling
from .rig import Rig, isolated
from .settings import Settings
from .signals import signals
from .streaming import push_times
from .sweep import sweep
from .training import steps, vocoder

_PRESET = "whisper-128"


def latency(rig: Rig) -> dict[str, Any]:
    clip = rig.resident(audio.clips(rig.settings.audio, 1)[0])
    call = partial(hs.features, clip, _PRESET, **rig.how)
    finished = rig.time(call)
    returns = []
    for _ in range(101):
        start = time.perf_counter()
        call()
        returns.append(time.perf_counter() - start)
        rig.wait()
    returned = float(np.median(returns))
    record = {"seconds": finished, "call_seconds": returned, "pages": rig.pages(call)}
    line = f"one 30 s clip, {record['pages']} pages: {finished * 1e6:.1f} us"
    if rig.settings.backend == "cuda":
        import torch

        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            call()
        replayed = record["graph_seconds"] = rig.time(graph.replay)
        line += f" (target 25), of which {returned * 1e6:.1f} us in the call"
        line += f"; {replayed * 1e6:.1f} us as a CUDA graph"
    print(line)
    return record


def _time_first_call(settings: Settings) -> float:
    clip = audio.clips(settings.audio, 1)[0, :16000]
    # Another operation pays for opening the device.
    hs.power_to_db(np.ones(4, np.float32), device=settings.device)
    start = time.perf_counter()
    hs.features(clip, _PRESET, device=settings.device)
    return time.perf_counter() - start


def first_call(rig: Rig) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        caches = {"HOPSIZE_CACHE_DIR": folder, "CUDA_CACHE_DISABLE": "1"}
        cold = isolated(_time_first_call, rig.settings, **caches)
        if rig.settings.backend == "cpu":
            print(f"first call, 1 s clip: {cold * 1e3:.2f} ms (target 5)")
            return {"seconds": cold}
        warm = isolated(_time_first_call, rig.settings, **caches)
    print(
        f"first call, 1 s clip: {cold * 1e3:.0f} ms (target 1500 on CUDA); "
        f"from the disk cache {warm * 1e3:.1f} ms (target 20)"
    )
    return {"seconds": cold, "cached_seconds": warm}


def _time_threads(settings: Settings) -> tuple[dict[int, float], str]:
    cores = len(os.sched_getaffinity(0))
    clips = audio.clips(settings.audio, 8 * cores)
    counts = sorted({2**power for power in range(cores.bit_length())} | {cores})
    rig = Rig(settings)
    call = partial(hs.features, clips, _PRESET)
    return {n: rig.time(partial(call, threads=n)) for n in counts}, rig.pages(call)


def thread_scaling(rig: Rig) -> dict[str, Any]:
    if rig.settings.backend != "cpu":
        return {}
    times, pages = isolated(_time_threads, rig.settings)
    gains = ", ".join(f"{times[1] / seconds:.1f}x on {n}" for n, seconds in times.items())
    print(f"threads, {8 * max(times)} clips, {pages} pages: {gains} (target 10x on 16)")
    return {"seconds": times, "pages": pages}


EXTRAS: dict[str, Callable[[Rig], dict[str, Any]]] = {
    "latency": latency,
    "first-call": first_call,
    "threads": thread_scaling,
    "sweep": sweep,
    "random": random_sizes,
    "growth": growth,
    "push": push_times,
    "resampling": resampling,
    "music": music,
    "signals": signals,
    "commands": commands,
    "corpus": corpus,
    "transfers": transfers,
    "back-ends": back_ends,
    "loss": training_step,
    "descriptors": descriptors,
    "training": steps,
    "vocoder": vocoder,
    "extractors": speed_ups,
}
ON_ALL_CORES = "threads", "commands", "corpus"
