"""Plans run on real tensors, from inside an operator. Results are [..., frames, values]."""

import math
import weakref
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from .._core import Analysis, Gradient
from .._frameworks import TorchArray
from .._plans import Table, plan, table
from .._results import fresh
from .._transposed import refuse_transposed

# Recomputed spectra. Larger pieces cost memory, and smaller ones launches.
_SPECTRA_BYTES = 64 << 20


class _Known(NamedTuple):
    watcher: Any
    on_host: Tensor
    table: Table


_tables: dict[int, _Known] = {}


def _checksum(values: Tensor) -> Tensor:
    """Exact, so that a card and the host agree on it."""
    bits = values.float().flatten().view(torch.int32)
    return (bits * torch.arange(1, len(bits) + 1, device=bits.device)).sum()


def _is_unchanged(values: Tensor, on_host: Tensor) -> bool:
    """torch records no change made through `.data` or to an inference tensor, so this compares."""
    if values.dtype != on_host.dtype or values.shape != on_host.shape:
        return False
    if values.is_cuda and torch.cuda.is_current_stream_capturing():
        # A graph cannot wait for the answer, so each replay checks for itself.
        torch._assert_async(
            _checksum(values.detach()) == _checksum(on_host).item(),
            "hopsize: a window or filterbank changed after graph capture",
        )
        return True
    same: bool = values.cpu().equal(on_host)
    return same


def table_of(values: Tensor) -> Table:
    """The present values, for which a card has to be waited for."""
    key = id(values)
    known = _tables.get(key)
    if known is None or not _is_unchanged(values, known.on_host):
        # A filterbank is [bins, mels] here and [mels, bins] in a plan.
        rows = table("window", values, 1) if values.ndim < 2 else table("fb", values.T, 2)
        watcher = weakref.ref(values, lambda _: _tables.pop(key, None))
        known = _tables[key] = _Known(watcher, values.detach().to("cpu", copy=True), rows)
    return known.table


def window_scale(window: Table, n_fft: int, normalized: str) -> float:
    if normalized == "window":
        return 1 / float(np.linalg.norm(np.frombuffer(window.data)))
    return 1 / math.sqrt(n_fft) if normalized == "frame_length" else 1.0


def analysis_options(
    window: Tensor,
    filters: Tensor | None,
    n_fft: int,
    hop_length: int,
    pad_mode: str,
    normalized: str,
    power: float | None,
) -> dict[str, Any]:
    """A `pad_mode` of "none" leaves the frames uncentred."""
    values = table_of(window)
    options = {
        "n_fft": n_fft,
        "hop_length": hop_length,
        "win_length": values.shape[0],
        "window": values,
        "input_scale": window_scale(values, n_fft, normalized),
        "padding" if pad_mode == "none" else "pad_mode": pad_mode,
    }
    if power is not None:
        options |= {"spectrum": "power", "power": power}
    if filters is not None:
        options["filters"] = table_of(filters)
    return options


def threads() -> int:
    """torch's own setting, which is one in a data loader's workers."""
    count: int = torch.get_num_threads()
    return count


def analyze(x: Tensor, options: dict[str, Any]) -> Tensor:
    signal = TorchArray(x, "the input")
    refuse_transposed(signal, options["n_fft"])
    analysis = plan(Analysis.of_options, signal.device, **options)
    shape = signal.shape[:-1] + analysis.clip_shape(signal.shape[-1])
    dtype = signal.complex_dtype if analysis.is_complex else signal.real_dtype
    result, view = fresh(signal, shape, 2, dtype)
    analysis.run(signal.view(1), view, (), None, (threads(), signal.stream()))
    return result


def padded_gradient(x: Tensor, gradient: Tensor, options: dict[str, Any], pad: int) -> Tensor:
    """From the gradient of `analyze(x, options)` to that of x and of `pad` samples on each side."""
    signal, given = TorchArray(x, "the input"), TorchArray(gradient, "the gradient")
    *batch, samples = signal.shape
    result, view = fresh(signal, (*batch, samples + 2 * pad), 1, signal.real_dtype)
    frames, bins = given.shape[-2], options["n_fft"] // 2 + 1
    fitting = max(_SPECTRA_BYTES // max(8 * frames * bins, 1), 1)
    clips = 0 if gradient.is_complex() else min(fitting, math.prod(batch))
    spectra = fresh(signal, (clips, frames, bins), 2, signal.complex_dtype)[1]
    plan(Gradient.of_options, signal.device, **options).run(
        signal.view(1), given.view(2), spectra, view, -pad, (threads(), signal.stream())
    )
    return result


def fold_padding(padded: Tensor, pad: int, pad_mode: str) -> Tensor:
    """Adds the padding's gradient, in place, to the samples that it repeats."""
    if pad == 0:
        return padded
    left, inside, right = padded.split((pad, padded.shape[-1] - 2 * pad, pad), -1)
    if pad_mode == "reflect":
        inside[..., 1 : pad + 1].add_(left.flip(-1))
        inside[..., -pad - 1 : -1].add_(right.flip(-1))
    else:
        inside[..., 0].add_(left.sum(-1))
        inside[..., -1].add_(right.sum(-1))
    return inside.clone(memory_format=torch.contiguous_format)


def real_dtype(x: Tensor) -> torch.dtype:
    return torch.float64 if x.dtype in (torch.float64, torch.complex128) else torch.float32
