"""From magnitudes back to a signal."""

from typing import Any

import numpy as np

from ._arrays import Tensor
from ._checks import flag, unsupported
from ._frameworks import adopt
from ._plans import Window
from ._results import requested_dtype
from ._synthesis import _prepare, istft_polar
from ._tracing import uncompiled


@uncompiled
def griffinlim(
    S: Tensor,
    *,
    n_iter: int = 32,
    hop_length: int | None = None,
    win_length: int | None = None,
    n_fft: int | None = None,
    window: Window = "hann",
    center: bool = True,
    dtype: Any = None,
    length: int | None = None,
    pad_mode: str = "constant",
    momentum: float = 0.99,
    init: str | Tensor | None = "random",
    rng: Any = None,
    random_state: Any = None,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """A signal whose STFT has about these magnitudes: from [..., bins, frames] to [..., samples].

    Parameters
    ----------
    init
        The first phases: "random", None for zeros, or those of a signal like the result.
    rng, random_state
        A seed or a NumPy generator, which draws librosa's own phases on the host. Without one, they
        are those of new noise that the device makes.

    The other arguments are those of `istft` and `stft`. On a card, the call waits for its result.
    """
    magnitudes = adopt(S, "S")
    if magnitudes.dtype not in ("float32", "float64"):
        raise ValueError(f"S has dtype {magnitudes.dtype}, but must be float32 or float64")
    if dtype is not None and requested_dtype(dtype) != magnitudes.dtype:
        unsupported("dtype", dtype, f"the result has the type of S, {magnitudes.dtype}")
    rng = random_state if rng is None else rng
    framing: dict[str, Any] = {"hop_length": hop_length, "win_length": win_length, "window": window}
    framing["padding"] = "center" if flag("center", center) else "none"
    rounds = {"n_iter": n_iter, "momentum": momentum, "pad_mode": pad_mode}
    search, result, view = _prepare(
        "griffinlim", magnitudes, n_fft, length, dtype, device, out, **framing, **rounds
    )
    if isinstance(init, str) and init != "random":
        unsupported("init", init, "use 'random', None or a signal")
    if init is None or (isinstance(init, str) and rng is not None):
        phases = magnitudes.native * 0
        if init is not None:
            turns = np.random.default_rng(rng).random(magnitudes.shape)
            phases = magnitudes.from_numpy((2 * np.pi * turns).astype(magnitudes.dtype))
        how = {"device": device, "threads": threads}
        init = istft_polar(magnitudes.native, phases, n_fft=n_fft, length=length, **framing, **how)
    inputs = [magnitudes.swapped().view(2)]
    if not isinstance(init, str):
        start = adopt(init, "init")
        start.require_beside(magnitudes)
        inputs.append(start.view(1))
    seed = int(np.random.default_rng().integers(2**31)) if isinstance(init, str) else None
    magnitudes.run(search, inputs, (view,), threads, seed=seed)
    return magnitudes.export(result)
