"""A device to time calls on, in a process of its own."""

import multiprocessing
import os
import platform
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar
from unittest import mock

import numpy as np

from .libraries import Tensor
from .settings import Settings

_Result = TypeVar("_Result")

_FEWEST_REPEATS = 5
# A call so slow that this many periods pass is not repeated further.
_PATIENCE = 3
_MOST_REPEATS = 2000
_TURNS = 9


def isolated(
    function: Callable[[Settings], _Result], settings: Settings, **environment: str
) -> _Result:
    """Runs in a fresh process: libraries size their thread pools and read their caches once."""
    context = multiprocessing.get_context("spawn")
    with mock.patch.dict(os.environ, environment), ProcessPoolExecutor(1, context) as pool:
        return pool.submit(function, settings).result()


def to_host(x: Tensor) -> Tensor:
    """A NumPy array from one of any library."""
    if hasattr(x, "cpu"):
        return x.cpu().numpy()
    return x.get() if hasattr(x, "get") else np.asarray(x)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"


def _status_bytes(field: str) -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * int(status.partition(f"{field}:")[2].split()[0])


def host_pages(call: Callable[[], Any]) -> str:
    """Whether a repeated call's result lies in pages that the process already had."""
    call()
    before = _status_bytes("VmRSS")
    result = call()
    size = (result[-1] if isinstance(result, tuple) else result).nbytes
    return "fresh" if _status_bytes("VmRSS") - before >= size / 2 else "reused"


class Rig:
    """Host arrays, on the CPU or through a back end that copies them."""

    copy_bytes = 2**28

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.how: dict[str, Any] = {"device": settings.device, "threads": 1}

    def hardware(self) -> str:
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        models = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
        host = models[0] if models else platform.machine()
        return f"one thread of {host}" if self.settings.device == "cpu" else "host arrays"

    def resident(self, x: Tensor) -> Tensor:
        return x

    def ones(self, count: int) -> Tensor:
        return np.ones(count, np.float32)

    def wait(self) -> None:
        """Until the device has finished."""

    def release_memory(self) -> None:
        """Lets the next library have what this one's allocator holds."""

    def time(self, call: Callable[[], Any], share: float = 1) -> float:
        """The median, in seconds, from the call to its finished result."""
        call()
        self.wait()
        times: list[float] = []
        period, began, spent = self.settings.seconds * share, time.perf_counter(), 0.0
        while len(times) < _MOST_REPEATS and spent <= period * (
            _PATIENCE if len(times) < _FEWEST_REPEATS else 1
        ):
            start = time.perf_counter()
            result = call()
            self.wait()
            times.append(time.perf_counter() - start)
            del result
            spent = time.perf_counter() - began
        return statistics.median(times)

    def time_in_turns(self, calls: list[Callable[[], Any]]) -> list[float]:
        """So that a change in the machine's load meets every call alike."""
        turns = [[self.time(call, share=1 / _TURNS) for call in calls] for _ in range(_TURNS)]
        return [statistics.median(times) for times in zip(*turns, strict=True)]

    def pages(self, call: Callable[[], Any]) -> str:
        """Of a repeated call's result: "reused", or "fresh", which the system must first clear."""
        return host_pages(call)

    def memory_of(self, call: Callable[[], Any]) -> int:
        """The most bytes that a call adds, its result included."""
        # Resets the peak to what is resident now.
        Path("/proc/self/clear_refs").write_text("5")
        before = _status_bytes("VmHWM")
        call()
        return _status_bytes("VmHWM") - before

    def copy_rate(self) -> float:
        """Bytes read and written in a second."""
        source, target = self.ones(self.copy_bytes // 4), self.ones(self.copy_bytes // 4)
        return 2 * self.copy_bytes / self.time(lambda: target.__setitem__(..., source))


class CudaRig(Rig):
    """torch tensors that stay on the card."""

    copy_bytes = 2**30

    def __init__(self, settings: Settings) -> None:
        import torch

        super().__init__(settings)
        self.how = {}
        self._torch = torch
        torch.cuda.set_device(torch.device(settings.device).index or 0)
        # The default stream, which CuPy uses too.
        self._stream = torch.cuda.current_stream()

    def hardware(self) -> str:
        return str(self._torch.cuda.get_device_name())

    def resident(self, x: Tensor) -> Tensor:
        return self._torch.from_numpy(x).cuda()

    def ones(self, count: int) -> Tensor:
        return self._torch.ones(count, device="cuda")

    def wait(self) -> None:
        self._stream.synchronize()

    def release_memory(self) -> None:
        self._torch.cuda.empty_cache()
        if cupy := sys.modules.get("cupy"):
            cupy.get_default_memory_pool().free_all_blocks()

    def pages(self, call: Callable[[], Any]) -> str:
        call()
        before = self._torch.cuda.memory_reserved()
        call()
        return "fresh" if self._torch.cuda.memory_reserved() > before else "reused"

    def memory_of(self, call: Callable[[], Any]) -> int:
        # torch and hopsize both keep what they have allocated, so the peak is still there.
        self.release_memory()
        before: int = self._torch.cuda.mem_get_info()[0]
        call()
        self.wait()
        after: int = self._torch.cuda.mem_get_info()[0]
        return before - after


def make_rig(settings: Settings) -> Rig:
    return CudaRig(settings) if settings.backend == "cuda" else Rig(settings)
