"""torch's STFT and its inverse, and col2im, with gradients."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import pad

from .._checks import count, unsupported
from .._synthesis import padding_sides
from ._analysis_ops import analyze
from ._synthesis_ops import col2im, synthesize, synthesize_polar

_PAD_MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge"}


def padding_of(center: bool, pad_mode: str) -> str:
    """As the operators name it."""
    if center and pad_mode not in _PAD_MODES:
        unsupported("pad_mode", pad_mode, f"use one of {', '.join(_PAD_MODES)}")
    return _PAD_MODES[pad_mode] if center else "none"


def require_one_sided(onesided: bool | None) -> None:
    if onesided is not None and not onesided:
        unsupported("onesided", onesided, "signals are real, so spectra are one-sided")


def require_a_frame(x: Tensor, n_fft: int, padding: str) -> None:
    """torch's own rules."""
    least = n_fft if padding == "none" else n_fft // 2 + 1 if padding == "reflect" else 1
    if x.ndim == 0 or x.shape[-1] < least:
        raise ValueError(
            f"the input has shape {tuple(x.shape)}, but must be [..., samples] with at least "
            f"{least} samples for n_fft={n_fft} and the padding {padding!r}; transpose "
            "[samples, channels]"
        )


def window_of(window: Tensor | None, n_fft: int, win_length: int | None) -> Tensor:
    length = n_fft if win_length is None else win_length
    if window is None:
        # On the host, where reading it waits for nothing.
        return torch.ones(length)
    if window.shape != (length,):
        raise ValueError(f"window has shape {tuple(window.shape)}, but win_length={length}")
    return window


def stft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    align_to_window: bool | None = None,
) -> Tensor:
    """As `torch.stft` of a real signal: from [..., samples] to [..., n_fft // 2 + 1, frames].

    The result is complex unless `return_complex` is False. Reading a window that lies on a card
    waits for the card; one on the host serves any input.
    """
    require_one_sided(onesided)
    if align_to_window:
        unsupported("align_to_window", align_to_window, "frames span n_fft samples")
    padding = padding_of(center, pad_mode)
    require_a_frame(input, n_fft, padding)
    spectra = analyze(
        input,
        window_of(window, n_fft, win_length),
        None,
        n_fft,
        n_fft // 4 if hop_length is None else hop_length,
        padding,
        "frame_length" if normalized else "none",
        None,
    ).mT
    return torch.view_as_real(spectra) if return_complex is False else spectra


def _natural_length(frames: int, n_fft: int, hop_length: int, padding: str) -> int:
    ends = {"center": n_fft % 2, "none": n_fft, "same": hop_length}
    if padding not in ends:
        unsupported("padding", padding, f"use one of {', '.join(ends)}")
    return (frames - 1) * hop_length + ends[padding]


def _with_length(
    operator: Callable[..., Tensor],
    spectra: Tensor,
    length: int | None,
    window: Tensor | str,
    n_fft: int,
    win_length: int,
    hop_length: int,
    padding: str,
    normalized: str,
) -> Tensor:
    if spectra.ndim < 2 or spectra.shape[-2] != n_fft // 2 + 1 or spectra.shape[-1] == 0:
        raise ValueError(
            f"the input has shape {tuple(spectra.shape)}, but n_fft={n_fft} needs "
            f"[..., {n_fft // 2 + 1}, frames] with at least one frame"
        )
    natural = _natural_length(spectra.shape[-1], n_fft, hop_length, padding)
    length = (
        natural if length is None else count("length", length) if type(length) is int else length
    )
    given = (None, window) if isinstance(window, str) else (window, "")
    settings = *given, n_fft, win_length, hop_length
    if not torch.jit.is_tracing():
        return operator(length, *settings, padding, normalized)
    # This tracer would record the operator's length as a constant.
    whole = operator(None, *settings, "none", normalized)
    inner = (n_fft - win_length) // 2 + (win_length - hop_length) // 2
    start = {"center": n_fft // 2, "none": 0, "same": inner}[padding]
    return pad(whole, (-start, start + length - whole.shape[-1]))


def inverse(
    spectra: Tensor,
    length: int | None,
    window: Tensor,
    n_fft: int,
    hop_length: int,
    center: bool,
    normalized: str,
) -> Tensor:
    if not spectra.is_complex():
        raise ValueError(f"the input has dtype {spectra.dtype}, but must be complex")
    framing = n_fft, int(window.shape[0]), hop_length, "center" if center else "none"
    return _with_length(
        lambda *given: synthesize(spectra.mT, *given), spectra, length, window, *framing, normalized
    )


def istft_polar(
    magnitude: Tensor,
    phase: Tensor,
    *,
    log_magnitude: bool = False,
    padding: str = "center",
    hop_length: int | None = None,
    win_length: int | None = None,
    n_fft: int | None = None,
    window: Tensor | str = "hann",
    length: int | None = None,
) -> Tensor:
    """As `hopsize.istft_polar`: from two real [..., n_fft // 2 + 1, frames] to [..., samples].

    Vocos's head is `padding="same"`. `window` is a tensor or a name.
    """
    if magnitude.ndim < 2 or phase.shape != magnitude.shape or phase.device != magnitude.device:
        raise ValueError(
            f"magnitude has shape {tuple(magnitude.shape)} on {magnitude.device} and phase "
            f"{tuple(phase.shape)} on {phase.device}, but both must be one [..., bins, frames]"
        )
    # Autocast leaves an exponential in float32, and the phase beside it in 16 bits.
    dtype = torch.promote_types(magnitude.dtype, phase.dtype)
    parts = magnitude.to(dtype).mT, phase.to(dtype).mT
    n_fft = 2 * (int(magnitude.shape[-2]) - 1) if n_fft is None else n_fft
    win_length = n_fft if win_length is None else win_length
    hop_length = max(win_length // 4, 1) if hop_length is None else hop_length
    return _with_length(
        lambda *given: synthesize_polar(*parts, log_magnitude, *given),
        magnitude,
        length,
        window if isinstance(window, str) else window_of(window, n_fft, win_length),
        n_fft,
        win_length,
        hop_length,
        padding,
        "none",
    )


def istft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
) -> Tensor:
    """As `torch.istft`: from complex [..., n_fft // 2 + 1, frames] to real [..., samples]."""
    require_one_sided(onesided)
    if return_complex:
        unsupported("return_complex", return_complex, "the signal is real")
    return inverse(
        input,
        length,
        window_of(window, n_fft, win_length),
        n_fft,
        n_fft // 4 if hop_length is None else hop_length,
        center,
        "frame_length" if normalized else "none",
    )


def col2im_1d(
    columns: Tensor,
    *,
    stride: int,
    channels: int,
    padding: int | tuple[int, int] = 0,
    output_padding: int = 0,
    dilation: int = 1,
) -> Tensor:
    """As `hopsize.col2im_1d`: from [..., steps, channels * K] to [..., channels, samples]."""
    return col2im(columns, channels, stride, *padding_sides(padding), output_padding, dilation)
