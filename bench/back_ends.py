"""The other GPU APIs beside CUDA on one card, and host arrays through it."""

import os
import re
import subprocess
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import hopsize as hs

from . import audio
from .rig import Rig, describe, host_pages

# Python cannot keep arrays on these devices, so `hopsize tune --measure` times them, on noise.
_WORKLOADS = {
    "whisper-128": 400,
    "mel/2048/512": 2048,
    "magnitude/1024/256": 1024,
    "stft/1024/256": 1024,
    "istft/1024/256": 1024,
    "welch/256/128": 256,
    "bands/1024/512": 1024,
}


def program() -> Path:
    return Path(os.environ.get("HOPSIZE_BUILD", "build")).resolve() / "bin" / "hopsize"


def _output_of(*arguments: str) -> str:
    # Python's copy of the environment, which the drivers that it has loaded cannot have changed.
    return subprocess.check_output([program(), *arguments], text=True, env=os.environ)


def names_of_card(hardware: str, listing: str) -> dict[str, str]:
    """Its first name in each back end that has it. Index 0 can be a driver for the CPU."""
    found = re.findall(rf"^((\w+):\d+) +{re.escape(hardware)}(?: \(.*)?$", listing, re.MULTILINE)
    return {backend: name for name, backend in reversed(found)}


def _frame_times(device: str, clips: int) -> list[float]:
    lines = _output_of("tune", "--measure", "--device", device, "--clips", str(clips), *_WORKLOADS)
    return [float(figure) for figure in re.findall(r": (\S+) ns", lines)]


def _bare_vkfft(rig: Rig, n_fft: int) -> float:
    """Nanoseconds for each frame, through OpenCL."""
    import pyopencl
    import pyopencl.array
    from pyvkfft.opencl import VkFFTApp

    queue = pyopencl.CommandQueue(pyopencl.create_some_context(interactive=False))
    frames = np.resize(audio.clips(rig.settings.audio, 1), (2**27 // n_fft, n_fft))
    source = pyopencl.array.to_device(queue, frames)
    target = pyopencl.array.empty(queue, (len(frames), n_fft // 2 + 1), np.complex64)
    app = VkFFTApp(frames.shape, np.float32, queue, ndim=1, inplace=False, r2c=True)
    seconds = rig.time(lambda: (app.fft(source, target), queue.finish()))
    np.testing.assert_allclose(target[-1].get(), np.fft.rfft(frames[-1]), atol=1e-3)
    return seconds / len(frames) * 1e9


def back_ends(rig: Rig) -> dict[str, Any]:
    if rig.settings.backend != "cuda":
        return {}
    names = names_of_card(rig.hardware(), _output_of("devices"))
    columns: dict[str, list[float]] = {}
    for backend in ("cuda", "opencl", "vulkan", "webgpu"):
        if backend in names:
            columns[backend] = _frame_times(names[backend], rig.settings.clips)
        else:
            print(f"{backend} SKIPPED: it does not list {rig.hardware()}")
    try:
        bare = {n_fft: _bare_vkfft(rig, n_fft) for n_fft in set(_WORKLOADS.values())}
        columns["VkFFT"] = [bare[n_fft] for n_fft in _WORKLOADS.values()]
    except Exception as error:
        print(f"VkFFT FAILED: {describe(error)}")
    print("resident, ns/frame, and times CUDA's (target 1.25, and 2 for WebGPU):")
    print(" " * 20 + "".join(f"{name:>15}" for name in columns))
    for row, workload in enumerate(_WORKLOADS):
        times = [column[row] for column in columns.values()]
        print(f"{workload:20}" + "".join(f"{ns:9.3f}{ns / times[0]:5.2f}x" for ns in times))
    return {name: dict(zip(_WORKLOADS, times, strict=True)) for name, times in columns.items()}


def transfers(rig: Rig) -> dict[str, Any]:
    if rig.settings.backend != "cuda":
        return {}
    import torch

    clips = audio.clips(rig.settings.audio, rig.settings.clips)
    call = partial(hs.features, preset="whisper-128", device=rig.settings.device)
    result = call(clips)
    pinned = [torch.from_numpy(array).pin_memory() for array in (clips, result)]
    resident = [array.cuda() for array in pinned]
    seconds = {
        "copies": rig.time(lambda: (resident[0].copy_(pinned[0]), pinned[1].copy_(resident[1]))),
        "pinned": rig.time(partial(call, pinned[0], out=pinned[1])),
        "pageable": rig.time(partial(call, clips, out=result)),
        "pageable, new result": rig.time(partial(call, clips)),
    }
    np.testing.assert_array_equal(pinned[1], result)
    print("host arrays; `copies` is a pinned copy there, then one back (target 70% of its rate):")
    for name, spent in seconds.items():
        rate = (clips.nbytes + result.nbytes) / spent
        share = seconds["copies"] / spent
        print(f"  {name:22}{spent * 1e3:7.1f} ms{rate / 1e9:7.1f} GB/s{share:6.0%}")
    pages = host_pages(partial(call, clips))
    print(f"  the new result lies in {pages} pages")
    return {**seconds, "pages": pages}
