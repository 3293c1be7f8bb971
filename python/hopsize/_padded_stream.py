"""`pad_to` for a stream."""

from ._arrays import ITEM_SIZES, Array, How, View, dense_strides
from ._core import Analysis, Device, Stream


class PaddedStream:
    """The extension's stream, but each clip is cut to `pad_to` samples, or ends with zeros."""

    def __init__(
        self, plan: Analysis, pad_to: int, device: Device, chunks: tuple[int, str, bool]
    ) -> None:
        self._native = Stream(plan, device, chunks)
        self.latency = self._native.latency
        self._frame_axis = 2 if plan.frames_last else 1
        self._whole_clip = pad_to, plan.frames(pad_to)
        # The samples and the frames that each clip still lacks.
        self._lacking = [self._whole_clip] * chunks[0]

    def due(self, samples: int, stream: int) -> int:
        return self._native.due(min(samples, self._lacking[stream][0]), stream)

    def due_in_step(self, samples: int, streams: int) -> int | None:
        counts = {self.due(samples, stream) for stream in range(streams)}
        return counts.pop() if len(counts) == 1 else None

    def tail(self, stream: int) -> int:
        return self._lacking[stream][1]

    def push(self, chunk: View, out: View, lengths: list[int], how: How) -> None:
        taken, after = [], []
        for stream, (samples, frames) in enumerate(self._lacking):
            taken.append(min(lengths[stream] if lengths else chunk[2][-1], samples))
            after.append((samples - taken[-1], frames - self._native.due(taken[-1], stream)))
        self._native.push(chunk, out, taken, how)
        self._lacking = after

    def finish(self, like: Array, out: View, how: How, stream: int | None) -> None:
        """`out` has a row for every stream, even if only one ends."""
        lengths = [
            samples if stream in (None, row) else 0
            for row, (samples, _) in enumerate(self._lacking)
        ]
        zeros, start = like.allocate((max(lengths),), like.dtype)
        like.clear(zeros)
        first = self.due(max(lengths), stream or 0)
        silence = start, like.dtype, (len(lengths), max(lengths)), (0, 1), out[4], zeros
        self._native.push(silence, out, lengths, how)
        self._native.finish(self._rest(out, stream, first), stream, how)
        # The zeros must outlive the kernels.
        like.wait()
        self.reset(stream)

    def _rest(self, out: View, stream: int | None, first: int) -> View:
        """One row or all, from frame `first` on."""
        address, dtype, shape, strides, on_gpu, owner = out
        sizes = [1, *shape][-3:]
        strides = strides or dense_strides(tuple(sizes))
        address += ITEM_SIZES[dtype] * (
            (stream or 0) * strides[0] + first * strides[self._frame_axis]
        )
        sizes[0] = sizes[0] if stream is None else 1
        sizes[self._frame_axis] -= first
        return address, dtype, tuple(sizes), strides, on_gpu, owner

    def reset(self, stream: int | None) -> None:
        self._native.reset(stream)
        for row in range(len(self._lacking)) if stream is None else [stream]:
            self._lacking[row] = self._whole_clip
