"""Who hopsize is timed against. To add a peer, add an entry to PEERS."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from .libraries import Cupy, Function, Jax, Scipy, Tensor, Torch, TracedTorch
from .workloads import Workload

Call: TypeAlias = Callable[[], Any]


@dataclass(frozen=True)
class Peer:
    backends: tuple[str, ...]
    build: Callable[[Workload, Tensor, str], Call | None]
    """From the workload, its input and the device; None if the peer lacks this operation."""


def _whole(function: Function, x: Tensor) -> Call:
    return partial(function, x)


def _clip_by_clip(function: Function, x: Tensor) -> Call:
    """One clip's intermediates stay in the cache. The results are not even joined."""
    clips = [x[index : index + 1] for index in range(len(x))]
    return lambda: [function(clip) for clip in clips]


def _fastest_split(device: str) -> Callable[[Function, Tensor], Call]:
    return _clip_by_clip if device == "cpu" else _whole


def _tensor(x: Tensor) -> Tensor:
    return importlib.import_module("torch").as_tensor(x)


def _torch(workload: Workload, x: Tensor, device: str) -> Call:
    return _whole(workload.formula(Torch(device)), _tensor(x))


def _torch_clips(workload: Workload, x: Tensor, device: str) -> Call | None:
    return _clip_by_clip(workload.formula(Torch(device)), _tensor(x)) if len(x) > 1 else None


def _torch_compiled(workload: Workload, x: Tensor, device: str) -> Call:
    import torch

    # Workloads share functions, and would otherwise use up their allowance of recompilations.
    torch.compiler.reset()
    compiled = torch.compile(workload.formula(TracedTorch(device)), dynamic=False)
    return _fastest_split(device)(compiled, _tensor(x))


def _jax(workload: Workload, x: Tensor, device: str) -> Call:
    import jax

    resident = jax.numpy.asarray(x) if device == "cpu" else jax.numpy.from_dlpack(x)
    call = _fastest_split(device)(jax.jit(workload.formula(Jax())), resident)
    return lambda: jax.block_until_ready(call())


def _cupy(workload: Workload, x: Tensor, device: str) -> Call:
    library = Cupy()
    return _whole(workload.formula(library), library.xp.from_dlpack(x))


def _scipy(workload: Workload, x: Tensor, device: str) -> Call:
    return _clip_by_clip(workload.formula(Scipy()), x)


def _packaged(module: str, workload: Workload, x: Tensor, device: str) -> Call | None:
    if module not in workload.packaged:
        return None
    function = workload.packaged[module](importlib.import_module(module))
    if module == "torch":
        return _fastest_split(device)(function, _tensor(x))
    return _whole(function, x)


PEERS = {
    "torch": Peer(("cpu", "cuda"), _torch),
    "torch-clips": Peer(("cpu",), _torch_clips),
    "torch-builtin": Peer(("cpu", "cuda"), partial(_packaged, "torch")),
    "torch-compile": Peer(("cpu", "cuda"), _torch_compiled),
    "jax": Peer(("cpu", "cuda"), _jax),
    "cupy": Peer(("cuda",), _cupy),
    "librosa": Peer(("cpu",), partial(_packaged, "librosa")),
    "scipy-fft": Peer(("cpu",), _scipy),
    "scipy-signal": Peer(("cpu",), partial(_packaged, "scipy.signal")),
    "kaldi-native": Peer(("cpu",), partial(_packaged, "kaldi_native_fbank")),
    "flashmel": Peer(("cuda",), partial(_packaged, "flashmel")),
    "audioflux": Peer(("cpu",), partial(_packaged, "audioflux")),
}
