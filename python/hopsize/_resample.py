"""A change of the sample rate."""

from collections.abc import Sequence
from typing import Any

from ._arrays import Tensor
from ._checks import flag, unsupported
from ._frameworks import adopt_beside
from ._options import Given
from ._plans import Plan, plan
from ._results import destination
from ._tracing import uncompiled
from ._transposed import refuse_transposed

_OF_THE_PLAN = (
    "orig_sr",
    "target_sr",
    "res_type",
    "lowpass_filter_width",
    "rolloff",
    "beta",
    "scale",
)
SHORTEST_CLIP = 33
"""Many shorter ones are more likely [samples, channels]."""


def resample_plan(device: str, given: Given) -> Plan:
    if not flag("fix", given["fix"]):
        unsupported("fix", False, "the length is always rounded up")
    return plan("resample", device, **{name: given[name] for name in _OF_THE_PLAN})


@uncompiled
def resample(
    y: Tensor,
    *,
    orig_sr: float,
    target_sr: float,
    res_type: str = "soxr_hq",
    fix: bool = True,
    scale: bool = False,
    axis: int = -1,
    lengths: Tensor | Sequence[int] | None = None,
    lowpass_filter_width: int = 6,
    rolloff: float = 0.99,
    beta: float = 14.769656459379492,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """As `librosa.resample`: from [..., L] to [..., ceil(L * target_sr / orig_sr)], with no delay.

    Parameters
    ----------
    y
        Floats, or int16, which is scaled to [-1, 1).
    orig_sr, target_sr
        Whole numbers of hertz.
    res_type
        "soxr_hq", or torchaudio's short filters "sinc_interp_hann" and "sinc_interp_kaiser", which
        `lowpass_filter_width`, `rolloff` and `beta` shape.
    scale
        Keeps the energy, in place of the amplitude.
    lengths : [...]
        Each clip's own sample count. The result is then the clips, with zeros past their ends, and
        their new lengths.
    """
    given = locals()
    signal, swap = adopt_beside(y, "y", lengths).along(axis)
    resampler = resample_plan(signal.where(device), given)
    if lengths is None and axis == -1:
        refuse_transposed(signal, SHORTEST_CLIP)
    sizes = () if lengths is None else signal.lengths(lengths)
    shape = (*signal.shape[:-1], resampler.results(signal.shape[-1]))
    result, view = destination(signal, shape, 1, signal.real_dtype, out, None, swap)
    signal.run(resampler, (signal.view(1),), (view,), threads, sizes)
    if lengths is None:
        return signal.export(result)
    return signal.export(result), signal.own_results(resampler, sizes)
