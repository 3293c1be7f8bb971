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

# A gradient's scratch arrays. Larger ones cost memory, and smaller ones launches.
_SCRATCH_BYTES = 64 << 20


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


def backward(
    rule: Gradient, gradient: Tensor, like: tuple[int, int], is_complex: bool, x: Tensor | None
) -> Tensor:
    """From the gradient of a result to that of the input `x`, whose last axes are `like`. Each is
    [..., items, values]. A linear operation needs no `x`."""
    given = TorchArray(gradient, "the gradient")
    dtypes = given.real_dtype, given.complex_dtype
    batch = given.shape[:-2]
    result, view = fresh(given, (*batch, *like), 2, dtypes[is_complex])
    rooms = rule.scratch(like[0])
    largest = max((4 * (1 + both) * items * values for both, items, values in rooms), default=0)
    clips = max(min(_SCRATCH_BYTES // max(largest, 1), math.prod(batch)), 1)
    scratch = [fresh(given, (clips, *shape), 2, dtypes[both])[1] for both, *shape in rooms]
    source = None if x is None else TorchArray(x, "the input").view(2)
    rule.run(source, given.view(2), scratch, view, (threads(), given.stream()))
    return result


def analysis_gradient(x: Tensor, gradient: Tensor, options: dict[str, Any]) -> Tensor:
    """From the gradient of `analyze(x, options)` to that of x, in the precision computed in."""
    rule = plan(Gradient.of_analysis, str(x.device), **options)
    return backward(rule, gradient, (x.shape[-1], 1), False, x.unsqueeze(-1)).squeeze(-1)


def real_dtype(x: Tensor) -> torch.dtype:
    return torch.float64 if x.dtype in (torch.float64, torch.complex128) else torch.float32
