"""What the streams share. The first chunk of a clip sets the kind of all that follow.

Ctrl-C can strike after the extension has advanced, so a call that advances stays inside one `try`
up to its `return`, and any exception but a refusal breaks its streams. Python looks for signals
after a call to C, so the public methods return such a call's result directly.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from math import prod
from threading import Lock
from typing import Any, ClassVar, TypeAlias

from ._arrays import Array, Shape, Tensor, View, clip_lengths
from ._checks import count
from ._frameworks import adopt
from ._plans import open_device

Moved: TypeAlias = list[Collection[int]]
"""The streams that a call has begun to advance."""


class Chunked:
    _axes: ClassVar[int]
    """Of one stream's part of a chunk."""

    def __init__(
        self, open_native: Callable[..., Any], device: Any, threads: int | None, sample: Tensor
    ) -> None:
        """`open_native` makes the extension's stream for a device and a kind of chunk. `sample` is
        an empty chunk of the likeliest kind, with which the options are checked."""
        self._open = open_native
        self._device = None if device is None else str(device)
        self._threads = 0 if threads is None else count("threads", threads, 0, 2**31 - 1)
        self._lock = Lock()
        self._kind: tuple[Any, ...] = ()
        self._started = False
        self._broken: set[int] = set()
        self._bind(adopt(sample, "chunk"))

    def _require_unbroken(self, stream: int | None = None) -> None:
        if self._broken and (stream is None or stream in self._broken):
            raise ValueError(
                "the stream lost part of its clip in a call that failed or was interrupted: "
                "reset() it first"
            )

    def _bind(self, chunk: Array) -> None:
        if self._broken:
            self._require_unbroken()
        kind = chunk.shape[: -self._axes], chunk.dtype, chunk.device, type(chunk)
        if kind == self._kind:
            return
        if self._started:
            raise ValueError(
                f"{chunk.name} has batch shape {kind[0]} and dtype {kind[1]} on {kind[2]}, but the "
                f"stream began with {self._batch} and {self._like.dtype} on {self._like.device}; "
                "chunks must be alike, and of one framework, until finish() or reset()"
            )
        chunks = prod(kind[0]), chunk.dtype, chunk.device != "cpu"
        self._native: Any = self._open(open_device(chunk.where(self._device)), chunks)
        self._kind = kind
        self._like: Array = chunk
        self._batch: Shape = kind[0]
        self._streams: int = chunks[0]
        self._rows = range(self._streams)

    @property
    def latency(self) -> int:
        """In samples; see the class."""
        samples: int = self._native.latency
        return samples


class Producing(Chunked, ABC):
    """A stream whose pushes give results."""

    @abstractmethod
    def _result(self, batch: Shape, length: int) -> tuple[Tensor, View]:
        """An empty result with this many frames or samples."""

    def _advance(self, step: Callable[..., Any], *arguments: Any) -> Any:
        """Any exception but a refusal breaks the streams that `step` has noted as moved."""
        moved: Moved = []
        try:
            with self._lock:
                return step(moved, *arguments)
        except ValueError:
            raise
        except BaseException:
            self._broken.update(*moved)
            raise

    def _push(self, moved: Moved, chunk: Array, items: int, lengths: Any, *views: View) -> Tensor:
        """`views` is the chunk as the extension takes it: one array, or magnitudes and phases."""
        self._bind(chunk)
        native = self._native
        if lengths is None:
            sizes, counts = [], None
            length = native.due_in_step(items, self._streams)
            if length is None:
                raise ValueError("the streams are out of step, so push needs their lengths")
        else:
            sizes = clip_lengths(lengths, self._batch)
            counts = [
                native.due(count(f"lengths[{index}]", size, 0, items), index)
                for index, size in enumerate(sizes)
            ]
            length = max(counts)
        result, view = self._result(self._batch, length)
        if counts is not None:
            chunk.clear(result)
        push = native.push if len(views) == 1 else native.push_polar
        moved.append(self._rows)
        push(*views, view, sizes, (self._threads, chunk.stream()))
        self._started = True
        result = self._like.export(result)
        return result if counts is None else (result, chunk.counts(counts, self._batch))

    def _index(self, stream: int | None) -> int | None:
        return None if stream is None else count("stream", stream, 0, self._streams - 1)

    def _finish(self, moved: Moved, stream: int | None, *length: int | None) -> Tensor:
        """Only a synthesis takes a `length`."""
        index = self._index(stream)
        self._require_unbroken(index)
        rows = self._rows if index is None else [index]
        tails = {self._native.tail(row, *length) for row in rows}
        if len(tails) > 1:
            raise ValueError("the streams are out of step, so finish(stream) must end each")
        moved.append(rows)
        result, view = self._result(self._batch if index is None else (), tails.pop())
        self._native.finish(view, index, *length, self._like.how(self._threads))
        self._started = self._started and len(rows) < self._streams
        return self._like.export(result)

    def reset(self, stream: int | None = None) -> None:
        """Forgets one stream's clip, by its place in the flattened batch, or by default all."""
        with self._lock:
            index = self._index(stream)
            self._native.reset(index)
            self._broken = set() if index is None else self._broken - {index}
            self._started = self._started and stream is not None and self._streams > 1
