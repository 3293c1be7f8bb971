"""One workload, by hopsize and by each peer."""

import time
from functools import cache, partial
from typing import Any

import numpy as np

from . import audio
from .libraries import Numpy, Scipy, Tensor
from .peers import PEERS, Call
from .rig import Rig, describe, to_host
from .workloads import Workload

_LINEAR_LIMIT = 1e-6
# Peers keep their defaults, such as TF32 products; this only catches a wrong formula.
_PEER_LIMIT = 2e-3
# How far the speed of a shared core can move between two timings.
_NOISE = 2


def _checked_array(result: Any) -> Tensor:
    return result[-1] if isinstance(result, tuple) else result


class Judge:
    """Compares an excerpt of each result with the formula in float64."""

    def __init__(self, workload: Workload, x: Tensor) -> None:
        self.workload = workload
        excerpt = to_host(workload.input_excerpt(x))
        wide = excerpt.astype(np.promote_types(excerpt.dtype, np.float64))
        self.expected = self._excerpt(workload.formula(Numpy(np.float64))(wide))
        self.limit = _LINEAR_LIMIT
        if workload.is_model:
            # NumPy would transform float32 more precisely than a model does.
            self.limit = 2 * self.error(workload.formula(Scipy())(excerpt))

    def _excerpt(self, result: Any) -> Tensor:
        if isinstance(result, list):
            result = np.concatenate([to_host(_checked_array(part)) for part in result])
        return to_host(self.workload.result_excerpt(_checked_array(result)))

    def error(self, result: Any, transposed: bool = False) -> float:
        """Relative, in the L2 norm."""
        actual = self._excerpt(result).mT if transposed else self._excerpt(result)
        if actual.shape != self.expected.shape:
            raise ValueError(f"shape {actual.shape} instead of {self.expected.shape}")
        return float(np.linalg.norm(actual - self.expected) / np.linalg.norm(self.expected))


def _time_ours(rig: Rig, judge: Judge, call: Call, x: Tensor) -> dict[str, Any]:
    result = call()
    error = judge.error(result, judge.workload.frames_last)
    moved = x.nbytes + _checked_array(result).nbytes
    del result
    return {"seconds": rig.time(call), "error": error, "limit": judge.limit, "bytes": moved}


def _time_peer(rig: Rig, judge: Judge, call: Call) -> dict[str, Any]:
    start = time.perf_counter()
    error = judge.error(call())
    first = time.perf_counter() - start
    if not error <= _PEER_LIMIT:
        raise ValueError(f"its result is off by {error:.1e}")
    return {"seconds": rig.time(call), "error": error, "first_call_seconds": first}


def _time_peers(
    rig: Rig, judge: Judge, x: Tensor, names: list[str]
) -> tuple[dict[str, dict[str, Any]], dict[str, Call]]:
    """Also returns the calls of those that may be the fastest."""
    records, calls = {}, {}
    for name in names:
        if rig.settings.backend not in PEERS[name].backends:
            continue
        try:
            if call := PEERS[name].build(judge.workload, x, rig.settings.device):
                records[name], calls[name] = _time_peer(rig, judge, call), call
        except Exception as error:
            records[name] = {"failure": describe(error)}
        rig.release_memory()
    limit = _NOISE * min((records[name]["seconds"] for name in calls), default=0)
    return records, {name: call for name, call in calls.items() if records[name]["seconds"] < limit}


@cache
def _time_bare_fft(rig: Rig, n_fft: int) -> dict[str, Any]:
    """Seconds for each frame: on the CPU the best of several batches, some within the cache."""
    try:
        import torch

        if rig.settings.backend == "cuda":
            name, batches = "cuFFT", [2**28]
        else:
            name = "MKL" if torch.backends.mkl.is_available() else "pocketfft"
            batches = [2**17, 2**20]
        frames = np.resize(audio.clips(rig.settings.audio, 1), (max(2**16 // n_fft, 2), n_fft))
        clip = torch.as_tensor(rig.resident(frames))
        tiled = [clip.repeat(max(values // clip.numel(), 1), 1) for values in batches]
        best = min(rig.time(partial(torch.fft.rfft, rows)) / len(rows) for rows in tiled)
    except Exception as error:
        return {"name": "FFT", "failure": describe(error)}
    return {"name": name, "frame_seconds": best}


def measure(
    rig: Rig, workload: Workload, clips: Tensor, copy_rate: float, in_brief: bool = False
) -> dict[str, Any]:
    """In brief, it leaves out the bare FFT, and torch.compile, which takes seconds for a size."""
    x = workload.prepare(clips)
    judge = Judge(workload, x)
    call = partial(workload.ours, x, **rig.how)
    ours = _time_ours(rig, judge, call, x)
    names = [name for name in rig.settings.peers if not (in_brief and name == "torch-compile")]
    peers, rivals = _time_peers(rig, judge, x, names)
    if rivals and rig.settings.backend == "cpu":
        ours["seconds"], *in_turns = rig.time_in_turns([call, *rivals.values()])
        for name, seconds in zip(rivals, in_turns, strict=True):
            peers[name]["seconds"] = seconds
    times = {name: peer["seconds"] for name, peer in peers.items() if "seconds" in peer}
    # It has a target of its own.
    flashmel = times.pop("flashmel", None)
    best = min(times, key=times.__getitem__, default=None)
    wants_fft = workload.n_fft and peers and not in_brief
    return {
        **ours,
        "passed": ours["error"] <= ours["limit"],
        "pages": rig.pages(call),
        "shape": list(x.shape),
        "frames": workload.frames * len(clips),
        "floor_share": ours["bytes"] / copy_rate / ours["seconds"],
        "peers": peers,
        "best_peer": best,
        "ratio": times[best] / ours["seconds"] if best else None,
        "flashmel_ratio": flashmel and flashmel / ours["seconds"],
        "target": workload.targets.get(rig.settings.backend),
        "target_ns": workload.h100_ns if rig.settings.backend == "cuda" else None,
        "bare_fft": _time_bare_fft(rig, workload.n_fft) if wants_fft else None,
    }
