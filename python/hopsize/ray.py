"""Features of a corpus, on Ray Data. Ray does the scheduling and the retries."""

import io
import os
import re
import reprlib
import traceback
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet
import ray.data
from ray.data.datasource import BlockBasedFileDatasink

from ._checks import count
from ._features import features
from ._load import load
from ._preset import Preset, preset_plan

__all__ = ["read_features", "write_features"]

_Audio: TypeAlias = Iterable[str | os.PathLike[str]] | ray.data.Dataset
_RESULTS = pa.schema(
    {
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


def _listed_files(batch: Any) -> tuple[list[Any], Any]:
    """What to load, and the columns to keep."""
    paths = batch["path"].to_pylist()
    names = [_text(os.fsdecode(path)) for path in paths]
    for path, name, exists in zip(paths, names, batch["exists"].to_pylist(), strict=True):
        if exists and not os.path.exists(path):
            raise FileNotFoundError(
                f"the driver found {name}, but the node {ray.util.get_node_ip_address()} does not; "
                "every node needs each file under the same name"
            )
    return paths, pa.table({"path": names})


def _encoded_files(batch: Any, column: str) -> tuple[list[Any], Any]:
    """As `_listed_files`."""
    names = batch.column_names
    if column not in names:
        raise ValueError(f"column={column!r} must be one of the dataset's: {names}")
    if taken := [name for name in _RESULTS.names if name in names and name != column]:
        raise ValueError(f"the dataset has a column {taken[0]!r}, as the result does; rename it")
    sources = []
    for value in batch[column].to_pylist():
        cell = value if isinstance(value, dict) and "bytes" in value else {"bytes": value}
        content, path = cell["bytes"], cell.get("path")
        if not isinstance(content, bytes | None):
            raise ValueError(
                f"column={column!r} is of type {batch[column].type}, but must hold the bytes of "
                "files, or structs with a field 'bytes'"
            )
        # Wrapped, since `load` may take bytes for a name.
        sources.append(path if content is None and path else io.BytesIO(content or b""))
    return sources, batch.drop_columns(column)


def _row(source: Any, preset: Preset, device: str) -> dict[str, Any]:
    res_type = preset.overrides.get("res_type", "soxr_hq")
    # A bad device is no fault of the file's, so it must show before the file is tried.
    preset_plan(preset, device, {})
    try:
        samples, rate = load(source, sr=preset.sr, res_type=res_type, device=device)
    except (OSError, ValueError) as reason:
        return {"error": _text(str(reason))}
    values = features(samples, preset, sr=rate, device=device, threads=1)
    seconds = len(samples) / rate
    return {"seconds": seconds, "features": values.ravel(), "shape": values.shape}


@dataclass
class _Extractor:
    """Turns a table of files into their rows, or into what `store` makes of those."""

    preset: Preset
    device: str
    store: Callable[[Any, str], Any] | None
    # None for a list of paths.
    column: str | None

    def extract(self, batch: Any) -> Any:
        if self.column is None:
            sources, kept = _listed_files(batch)
            stem = f"{batch['index'][0].as_py():09}"
        else:
            sources, kept = _encoded_files(batch, self.column)
            stem = uuid.uuid4().hex
        rows = [_row(source, self.preset, self.device) for source in sources]
        results = pa.Table.from_pylist(rows, _RESULTS)
        table = pa.table(kept.columns + results.columns, kept.column_names + _RESULTS.names)
        return self.store(table, f"{stem}.parquet") if self.store else table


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

    def write(self, name: str, parquet: Any) -> None:
        with self._sink.open_output_stream(f"{self._sink.path}/{name}") as file:
            file.write(parquet)

    def store(self, table: Any, name: str) -> Any:
        """Returns a receipt, which holds the file's bytes if they are left to the driver."""
        stream = pa.BufferOutputStream()
        pyarrow.parquet.write_table(table, stream)
        parquet = stream.getvalue().to_pybytes()
        if self._sink.filesystem.get_file_info(self._marker).type == pyarrow.fs.FileType.File:
            self.write(name, parquet)
            parquet = b""
        left = pa.array([parquet], pa.large_binary())
        return pa.table({"name": [name], "rows": [len(table)], "parquet": left})

    def finish(self, receipted: set[str]) -> None:
        """Removes what a task wrote under another name before it was retried."""
        for file in self._sink.filesystem.get_file_info(pyarrow.fs.FileSelector(self._sink.path)):
            if (
                re.fullmatch(r"[0-9a-f]{32}\.parquet", file.base_name)
                and file.base_name not in receipted
            ):
                self._sink.filesystem.delete_file(file.path)
        self._sink.filesystem.delete_file(self._marker)


def _listing(paths: Iterable[str | os.PathLike[str]], step: int) -> ray.data.Dataset:
    if isinstance(paths, (str, bytes, os.PathLike)):
        raise ValueError(f"paths={reprlib.repr(paths)} must be a list of files, or a Ray dataset")
    names = [_absolute(path) for path in paths]
    if not names:
        raise ValueError("paths is empty")
    blocks = []
    for first in range(0, len(names), step):
        part = names[first : first + step]
        exists = [os.path.exists(name) for name in part]
        indices = range(first, first + len(part))
        blocks.append(pa.table({"index": indices, "path": part, "exists": exists}))
    return ray.data.from_arrow(blocks)


def _dataset(
    paths: _Audio,
    preset: str | Preset,
    store: Callable[[Any, str], Any] | None,
    device: str = "cpu",
    files_per_task: int = 16,
    column: str = "audio",
    **options: Any,
) -> tuple[ray.data.Dataset, ray.data.Dataset]:
    """The results, and the files that they are made from."""
    step = count("files_per_task", files_per_task, 1)
    is_dataset = isinstance(paths, ray.data.Dataset)
    files: ray.data.Dataset = paths if is_dataset else _listing(paths, step)
    preset = preset if isinstance(preset, Preset) else Preset(preset)
    extractor = _Extractor(preset, device, store, column if is_dataset else None)
    if device != "cpu":
        options.setdefault("num_gpus", 0.125)
        options["fn_constructor_args"] = [extractor]
        if "concurrency" not in options:
            options.setdefault("compute", ray.data.ActorPoolStrategy(min_size=1))
        if "max_retries" in options:
            options["max_task_retries"] = options.pop("max_retries")
    dataset = files.map_batches(
        extractor.extract if device == "cpu" else _DeviceActor,
        batch_size=step,
        batch_format="pyarrow",
        **options,
    )
    return dataset, files


def read_features(
    paths: _Audio,
    preset: str | Preset,
    *,
    device: str = "cpu",
    files_per_task: int = 16,
    column: str = "audio",
    **ray_remote_args: Any,
) -> ray.data.Dataset:
    """A lazy dataset with one row for each file, in any order.

    Parameters
    ----------
    paths
        Audio files that every worker can read under the same absolute name, or a Ray dataset
        with a column of encoded audio.
    preset
        As for `hopsize.features`. Each file is mixed down and resampled to its rate.
    device
        For any but "cpu", a pool of actors does the work, each with `num_gpus=0.125` unless that
        is given. After a device's error, the task is tried again in a new process.
    column
        That column. It holds each file's bytes, or Hugging Face's struct of `bytes` and `path`.
    **ray_remote_args
        For `Dataset.map_batches`, such as `num_gpus` or `max_retries`.

    Returns
    -------
    The columns `path`, `seconds`, `features` (flat float32), their `shape`, and `error`. A file
    that cannot be read has its error and nulls. A dataset's other columns take the place of
    `path`.
    """
    return _dataset(paths, preset, None, device, files_per_task, column, **ray_remote_args)[0]


def write_features(
    paths: _Audio,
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
    rows, names = 0, set()
    for receipt in receipts.iter_rows():
        if receipt["parquet"]:
            target.write(receipt["name"], receipt["parquet"])
        rows += receipt["rows"]
        names.add(receipt["name"])
    # Counting may read a dataset again, and Ray drops rows only if it is told that it may.
    if receipts.context.max_errored_blocks != 0 and rows != (total := files.count()):
        raise RuntimeError(f"{os.fspath(folder)} has only {rows} rows for {total} files")
    target.finish(names)
