"""Features of a corpus, on Ray Data. Ray does the scheduling and the retries."""

import os
import traceback
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet
import ray.data
from ray.data.datasource import BlockBasedFileDatasink

from ._analysis import features
from ._checks import count
from ._load import load
from ._preset import Preset

__all__ = ["read_features", "write_features"]

_SCHEMA = pa.schema(
    {
        "path": pa.string(),
        "seconds": pa.float64(),
        "features": pa.large_list(pa.float32()),
        "shape": pa.list_(pa.int64()),
        "error": pa.string(),
    }
)


def _text(name: str) -> str:
    """Parquet holds only UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _absolute(path: str | os.PathLike[str]) -> bytes:
    name = os.fsencode(path)
    if b"://" in name and not os.path.exists(name):
        raise ValueError(f"paths holds {path!r}, but must name files, not URIs")
    # After a link, ".." leads out of the link's target, which abspath does not know.
    before, up, after = name.rpartition(b"../")
    climbs = up and os.path.basename(before) == b""
    return os.path.abspath(os.path.realpath(before + up) + b"/" + after if climbs else name)


def _row(path: bytes, exists: bool, preset: Preset, device: str) -> dict[str, Any]:
    name = _text(os.fsdecode(path))
    if exists and not os.path.exists(path):
        raise FileNotFoundError(
            f"the driver found {name}, but the node {ray.util.get_node_ip_address()} does not; "
            "every node needs each file under the same name"
        )
    try:
        samples, rate = load(path, sr=preset.sr)
    except (OSError, ValueError) as reason:
        return {"path": name, "error": _text(str(reason))}
    values = features(samples, preset, device=device, threads=1)
    seconds = len(samples) / rate
    return {"path": name, "seconds": seconds, "features": values.ravel(), "shape": values.shape}


@dataclass
class _Extractor:
    """Turns a table of files into their rows, or into what `store` makes of those."""

    preset: Preset
    device: str
    store: Callable[[Any, int], Any] | None

    def extract(self, batch: Any) -> Any:
        files = batch.to_pylist()
        rows = [_row(file["path"], file["exists"], self.preset, self.device) for file in files]
        table = pa.Table.from_pylist(rows, _SCHEMA)
        return self.store(table, files[0]["index"]) if self.store else table


class _DeviceActor:
    """Ray starts a new process for each task that has a GPU. An actor keeps its process."""

    def __init__(self, extractor: _Extractor) -> None:
        self._extractor = extractor
        self._has_worked = False

    def __call__(self, batch: Any) -> Any:
        try:
            table = self._extractor.extract(batch)
        except RuntimeError:
            if not self._has_worked and ray.get_runtime_context().was_current_actor_reconstructed:
                raise
            # A device's error can outlast the call. Ray retries the task in a new process.
            traceback.print_exc()
            os._exit(1)
        self._has_worked = True
        return table


class _Folder:
    """A new folder. Only who sees its marker sees the same folder as the driver, and may write."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        name = os.fspath(folder).removeprefix("local://")
        self._sink = BlockBasedFileDatasink(name if "://" in name else "/", mode="error")
        if "://" not in name:
            # Ray would parse it as a URI, which drops some characters.
            self._sink.path = str(Path(name).expanduser().absolute())
        self._marker = f"{self._sink.path}/_unfinished-{uuid.uuid4().hex}"

    def create(self) -> None:
        self._sink.on_write_start()
        self._sink.open_output_stream(self._marker).close()

    def write(self, first: int, parquet: Any) -> None:
        # A task that is retried writes the same file again.
        with self._sink.open_output_stream(f"{self._sink.path}/{first:09}.parquet") as file:
            file.write(parquet)

    def store(self, table: Any, first: int) -> Any:
        """Returns a receipt, which holds the file's bytes if they are left to the driver."""
        stream = pa.BufferOutputStream()
        pyarrow.parquet.write_table(table, stream)
        parquet = stream.getvalue().to_pybytes()
        if self._sink.filesystem.get_file_info(self._marker).type == pyarrow.fs.FileType.File:
            self.write(first, parquet)
            parquet = b""
        left = pa.array([parquet], pa.large_binary())
        return pa.table({"first": [first], "rows": [len(table)], "parquet": left})

    def finish(self) -> None:
        self._sink.filesystem.delete_file(self._marker)


def _dataset(
    paths: Iterable[str | os.PathLike[str]],
    preset: str | Preset,
    store: Callable[[Any, int], Any] | None,
    device: str = "cpu",
    files_per_task: int = 16,
    **options: Any,
) -> tuple[ray.data.Dataset, int]:
    """Also returns the number of files."""
    if isinstance(paths, (str, bytes, os.PathLike)):
        raise ValueError(f"paths={paths!r} must be a list of files")
    names = [_absolute(path) for path in paths]
    if not names:
        raise ValueError("paths is empty")
    step = count("files_per_task", files_per_task, 1)
    extractor = _Extractor(preset if isinstance(preset, Preset) else Preset(preset), device, store)
    blocks = []
    for first in range(0, len(names), step):
        part = names[first : first + step]
        exists = [os.path.exists(name) for name in part]
        indices = range(first, first + len(part))
        blocks.append(pa.table({"index": indices, "path": part, "exists": exists}))
    if device != "cpu":
        options.setdefault("num_gpus", 0.125)
        options["fn_constructor_args"] = [extractor]
        if "concurrency" not in options:
            options.setdefault("compute", ray.data.ActorPoolStrategy(min_size=1))
        if "max_retries" in options:
            options["max_task_retries"] = options.pop("max_retries")
    dataset = ray.data.from_arrow(blocks).map_batches(
        extractor.extract if device == "cpu" else _DeviceActor,
        batch_size=step,
        batch_format="pyarrow",
        **options,
    )
    return dataset, len(names)


def read_features(
    paths: Iterable[str | os.PathLike[str]],
    preset: str | Preset,
    *,
    device: str = "cpu",
    files_per_task: int = 16,
    **ray_remote_args: Any,
) -> ray.data.Dataset:
    """A lazy dataset with one row for each file, in any order.

    Parameters
    ----------
    paths
        Audio files that every worker can read under the same absolute name.
    preset
        As for `hopsize.features`. Each file is mixed down and resampled to its rate.
    device
        For any but "cpu", a pool of actors does the work, each with `num_gpus=0.125` unless that
        is given. After a device's error, the task is tried again in a new process.
    **ray_remote_args
        For `Dataset.map_batches`, such as `num_gpus` or `max_retries`.

    Returns
    -------
    The columns `path`, `seconds`, `features` (flat float32), their `shape`, and `error`. A file
    that cannot be read has its error and nulls.
    """
    return _dataset(paths, preset, None, device, files_per_task, **ray_remote_args)[0]


def write_features(
    paths: Iterable[str | os.PathLike[str]],
    preset: str | Preset,
    folder: str | os.PathLike[str],
    **options: Any,
) -> None:
    """Writes `read_features(paths, preset, **options)` as Parquet files into a new `folder`.

    `folder` is a path as the caller sees it, or a URI that Ray knows. A node that does not see the
    same folder sends its rows to the caller. If this returns, the folder has a row for each file.
    """
    target = _Folder(folder)
    receipts, files = _dataset(paths, preset, target.store, **options)
    target.create()
    rows = 0
    for receipt in receipts.iter_rows():
        if receipt["parquet"]:
            target.write(receipt["first"], receipt["parquet"])
        rows += receipt["rows"]
    if rows != files:
        raise RuntimeError(f"{os.fspath(folder)} has only {rows} rows for {files} files")
    target.finish()
