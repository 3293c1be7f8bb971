"""Refuses [samples, channels], the layout of soundfile, sounddevice and scipy.io.wavfile.

Read as a batch, it is very many clips of a few samples, each shorter than a frame.
"""

from ._arrays import Array

_FEWEST_SAMPLES_PER_CHANNEL = 64


def _looks_transposed(signal: Array, frame: int, most_channels: int) -> bool:
    shape = signal.shape
    return (
        0 < shape[-1] <= most_channels
        and shape[-1] < frame
        and len(shape) >= 2
        and shape[-2] >= _FEWEST_SAMPLES_PER_CHANNEL * shape[-1]
    )


def _refusal(signal: Array, if_meant: str) -> ValueError:
    name, (rows, columns) = signal.name, signal.shape[-2:]
    return ValueError(
        f"{name} has shape {signal.shape}, which looks like [samples, channels], but samples must "
        f"be the last axis: transpose it with {name}.swapaxes(-1, -2), or mix it down with "
        f"{name}.mean(-1). If it really is {rows} signals of {columns} samples, {if_meant}"
    )


def refuse_transposed(signal: Array, frame: int, most_channels: int = 32) -> None:
    """`frame` is the length of a transform."""
    if _looks_transposed(signal, frame, most_channels):
        raise _refusal(signal, f"pass {signal.name}[..., None, :]")


def refuse_transposed_chunk(chunk: Array, frame: int) -> None:
    """For the chunk that sets the number of streams. Later ones can have any length."""
    # Rows that lie far apart were cut from long signals.
    if _looks_transposed(chunk, frame, 8) and abs(chunk.strides[-2]) <= 32:
        raise _refusal(chunk, f"first push the empty {chunk.name}[..., :0]")
