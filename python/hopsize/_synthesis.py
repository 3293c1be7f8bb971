"""Overlap-add: the inverse STFT and col2im."""

from typing import Any

from ._arrays import Array, Tensor, View
from ._checks import count, flag
from ._frameworks import adopt, adopt_beside
from ._plans import Plan, Window, plan
from ._results import destination
from ._tracing import uncompiled


def _prepare(
    kind: str,
    spectra: Array,
    n_fft: int | None,
    length: int | None,
    dtype: Any,
    device: Any,
    out: Tensor | None,
    **options: Any,
) -> tuple[Plan, Tensor, View]:
    spectra.require_axes(2, "[..., bins, frames]")
    *batch, bins, frames = spectra.shape
    if n_fft is None:
        n_fft = 2 * (bins - 1)
    synthesis = plan(kind, spectra.where(device), n_fft=n_fft, **options)
    if bins != n_fft // 2 + 1:
        raise ValueError(
            f"{spectra.name} has shape {spectra.shape}, but n_fft={n_fft} needs "
            f"[..., {n_fft // 2 + 1}, frames]"
        )
    samples = synthesis.results(frames) if length is None else count("length", length)
    return synthesis, *destination(spectra, (*batch, samples), 1, spectra.real_dtype, out, dtype)


@uncompiled
def istft(
    stft_matrix: Tensor,
    *,
    hop_length: int | None = None,
    win_length: int | None = None,
    n_fft: int | None = None,
    window: Window = "hann",
    center: bool = True,
    dtype: Any = None,
    length: int | None = None,
    padding: str | None = None,
    window_align: str = "center",
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The inverse of `stft`, as `librosa.istft`.

    Parameters
    ----------
    stft_matrix : [..., n_fft // 2 + 1, frames], complex
    n_fft
        Default: 2 * (bins - 1), so an odd size must be given.
    length
        Cuts the signal, or extends it with zeros, to exactly this many samples.
    padding
        In place of `center`: "center", "none", or "same", which trims
        (win_length - hop_length) / 2 from each end and leaves frames * hop_length samples.

    The other arguments are those of `stft`. A window and hop that leave gaps are refused.

    Returns
    -------
    [..., samples]
    """
    spectra = adopt(stft_matrix, "stft_matrix")
    if not flag("center", center):
        if padding not in (None, "none"):
            raise ValueError(f"center=False contradicts padding={padding!r}: give one of them")
        padding = "none"
    synthesis, result, view = _prepare(
        "istft",
        spectra,
        n_fft,
        length,
        dtype,
        device,
        out,
        hop_length=hop_length,
        win_length=win_length,
        window=window,
        window_align=window_align,
        padding="center" if padding is None else padding,
    )
    spectra.run(synthesis, (spectra.swapped().view(2),), (view,), threads)
    return spectra.export(result)


@uncompiled
def istft_polar(
    magnitude: Tensor,
    phase: Tensor,
    *,
    log_magnitude: bool = False,
    padding: str = "center",
    hop_length: int | None = None,
    win_length: int | None = None,
    n_fft: int | None = None,
    window: Window = "hann",
    length: int | None = None,
    window_align: str = "center",
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """`istft(magnitude * exp(1j * phase))` in one pass, for a vocoder's last layer.

    From two real arrays, [..., n_fft // 2 + 1, frames], to [..., samples]. With `log_magnitude`,
    the first holds natural logarithms. The other arguments are those of `istft`.
    """
    radii = adopt_beside(magnitude, "magnitude", phase)
    angles = adopt_beside(phase, "phase", magnitude)
    angles.require_beside(radii)
    if angles.shape != radii.shape:
        raise ValueError(f"phase has shape {angles.shape}, but magnitude has shape {radii.shape}")
    synthesis, result, view = _prepare(
        "log_polar" if flag("log_magnitude", log_magnitude) else "istft",
        radii,
        n_fft,
        length,
        None,
        device,
        out,
        hop_length=hop_length,
        win_length=win_length,
        window=window,
        window_align=window_align,
        padding=padding,
    )
    radii.run(synthesis, (radii.swapped().view(2), angles.swapped().view(2)), (view,), threads)
    return radii.export(result)


def padding_sides(padding: Any) -> tuple[int, int]:
    sides = padding if isinstance(padding, (tuple, list)) else (padding, padding)
    if len(sides) != 2:
        raise ValueError(f"padding={padding!r} must be an integer or (left, right)")
    return count("padding", sides[0]), count("padding", sides[1])


def col2im_plan(
    device: str,
    channels: int,
    kernel_size: int,
    stride: int,
    padding: Any,
    output_padding: int,
    dilation: int,
) -> Plan:
    left, right = padding_sides(padding)
    return plan(
        "col2im",
        device,
        channels=channels,
        kernel_size=kernel_size,
        stride=stride,
        padding_left=left,
        padding_right=right,
        output_padding=output_padding,
        dilation=dilation,
    )


@uncompiled
def col2im_1d(
    columns: Tensor,
    *,
    stride: int,
    channels: int,
    padding: int | tuple[int, int] = 0,
    output_padding: int = 0,
    dilation: int = 1,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The overlap-add half of a transposed convolution, in ggml's layout.

        out[c, t * stride + k * dilation - left padding] += columns[t, c * K + k]

    Parameters
    ----------
    columns : [..., steps, channels * K]
    padding
        Samples to trim from both ends, or (left, right).
    output_padding, dilation
        As in `torch.nn.functional.conv_transpose1d`.

    Returns
    -------
    [..., channels, samples], of the type of `columns`; 16-bit types are summed in float32.
    """
    source = adopt(columns, "columns")
    source.require_axes(2, "[..., steps, channels * K]")
    *batch, steps, width = source.shape
    channels = count("channels", channels, 1)
    if width == 0 or width % channels:
        raise ValueError(
            f"columns has shape {source.shape}, but its last axis must be a positive multiple of "
            f"channels={channels}"
        )
    col2im = col2im_plan(
        source.where(device), channels, width // channels, stride, padding, output_padding, dilation
    )
    shape = (*batch, channels, col2im.results(steps))
    result, view = destination(source, shape, 2, source.dtype, out)
    source.run(col2im, (source.view(2),), (view,), threads)
    return source.export(result)
