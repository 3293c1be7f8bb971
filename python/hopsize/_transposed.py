"""Refuses [samples, channels], the layout of soundfile, sounddevice and scipy.io.wavfile.

Read as a batch, it is very many clips of a few samples, each shorter than a frame.
"""

from ._arrays import Array, Shape

_FEWEST_SAMPLES_PER_CHANNEL = 64


def _looks_transposed(shape: Shape, frame: int, most_channels: int) -> bool:
    return (
        0 < shape[-1] <= most_channels
        and shape[-1] < frame
        and len(shape) >= 2
        and shape[-2] >= _FEWEST_SAMPLES_PER_CHANNEL * shape[-1]
    )


def _refusal(shape: Shape, name: str, if_meant: str) -> ValueError:
    rows, columns = shape[-2:]
    return ValueError(
        f"{name} has shape {tuple(shape)}, which looks like [samples, channels], but samples must "
        f"be the last axis: transpose it with {name}.swapaxes(-1, -2), or mix it down with "
        f"{name}.mean(-1). If it really is {rows} signals of {columns} samples, {if_meant}"
    )


def refuse_transposed_shape(shape: Shape, name: str, frame: int, most_channels: int = 32) -> None:
    """`frame` is the length of a transform."""
    if _looks_transposed(shape, frame, most_channels):
        raise _refusal(shape, name, f"pass {name}[..., None, :]")


def refuse_transposed(signal: Array, frame: int, most_channels: int = 32) -> None:
    refuse_transposed_shape(signal.shape, signal.name, frame, most_channels)


def refuse_transposed_chunk(chunk: Array, frame: int) -> None:
    """For the chunk that sets the number of streams. Later ones can have any length."""
    # Rows that lie far apart were cut from long signals.
    if _looks_transposed(chunk.shape, frame, 8) and abs(chunk.strides[-2]) <= 32:
        raise _refusal(chunk.shape, chunk.name, f"first push the empty {chunk.name}[..., :0]")
