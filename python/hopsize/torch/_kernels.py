"""Plans run on real tensors, from inside an operator. Items come before values in an input."""

import ctypes
import math
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from .._arrays import Shape
from .._core import Operation
from .._frameworks import TorchArray
from .._plans import Table, result_shape, scratch_words, table
from .._results import fresh


@dataclass(slots=True)
class Call:
    """An operation, and what else one call of it needs."""

    operation: Operation
    lengths: Sequence[int] = ()
    pad_to: int | None = None
    seed: int | None = None
    samples: int | None = None
    """Of an inverse transform's result."""
    keeps_type: bool = False


class _Known(NamedTuple):
    watcher: Any
    on_host: Tensor
    table: Table


_tables: dict[int, _Known] = {}


def _checksum(values: Tensor) -> Tensor:
    """Exact, so that a card and the host agree on it."""
    bits = values.float().flatten().view(torch.int32)
    return (bits * torch.arange(1, len(bits) + 1, device=bits.device)).sum()


def _bytes_of(values: Tensor) -> bytes:
    """Comparing these takes a fifth of the time of torch.equal."""
    dense = values.resolve_neg().contiguous()
    return ctypes.string_at(dense.data_ptr(), dense.nbytes)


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
    return _bytes_of(values.cpu()) == _bytes_of(on_host)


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


def device_of(x: Tensor) -> str:
    return f"cuda:{x.get_device()}" if x.is_cuda else "cpu"


def real_dtype(x: Tensor) -> torch.dtype:
    return torch.float64 if x.dtype in (torch.float64, torch.complex128) else torch.float32


def forward(call: Call, *inputs: Tensor) -> Tensor:
    """Runs on torch's number of threads, which is one in a data loader's workers."""
    operation = call.operation
    axes = operation.input_axes
    source, *others = (TorchArray(x, "the input") for x in inputs)
    items = call.samples
    if items is None:
        items = operation.results(source.shape[-axes], call.pad_to)
    dtype = source.complex_dtype if operation.is_complex else source.real_dtype
    shape = source.shape[:-axes] + result_shape(operation, items)
    result, view = fresh(
        source, shape, operation.result_axes, source.dtype if call.keeps_type else dtype
    )
    how = torch.get_num_threads(), source.stream()
    views = [each.view(axes) for each in (source, *others)]
    operation.run(views, (view,), call.lengths, call.pad_to, call.seed, how)
    return result


def backward(call: Call, gradient: Tensor, clip_shape: Shape, x: Tensor | None = None) -> Tensor:
    """From the gradient of a result to that of the input, in the precision computed in. A linear
    operation needs no `x`."""
    operation = call.operation
    given = TorchArray(
        gradient.to(real_dtype(gradient)) if call.keeps_type else gradient, "the gradient"
    )
    batch = given.shape[: -operation.result_axes]
    dtype = given.complex_dtype if operation.takes_complex else given.real_dtype
    result, view = fresh(given, batch + clip_shape, len(clip_shape), dtype)
    words = scratch_words(
        operation, math.prod(batch), clip_shape[0], bool(call.lengths), call.pad_to
    )
    scratch = fresh(given, (words,), 1, given.real_dtype)[1]
    source = view if x is None else TorchArray(x, "the input").view(len(clip_shape))
    operation.run_backward(
        (source, given.view(operation.result_axes)),
        (view, scratch),
        call.lengths,
        call.pad_to,
        call.seed,
        (torch.get_num_threads(), given.stream()),
    )
    return result


def gradient_of(call: Call, gradient: Tensor, x: Tensor) -> Tensor:
    slope = backward(call, gradient, tuple(x.shape[-call.operation.input_axes :]), x)
    return slope if slope.dtype == x.dtype or slope.is_complex() else slope.to(x.dtype)
