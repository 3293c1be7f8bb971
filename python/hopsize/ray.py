"""Features of a corpus, on Ray Data. Ray does the scheduling and the retries."""

import os
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import ray.data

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


def _row(path: bytes, preset: Preset, device: str) -> dict[str, Any]:
    row: dict[str, Any] = {"path": _text(os.fsdecode(path))}
    try:
        samples, rate = load(path, sr=preset.sr)
    except (OSError, ValueError) as reason:
        # Only the file's own faults. A failing device must fail the task, for Ray to retry.
        return row | {"error": _text(str(reason))}
    values = features(samples, preset, device=device, threads=1)
    return row | {"seconds": len(samples) / rate, "features": values.ravel(), "shape": values.shape}


def _extract(batch: Any, preset: Preset, device: str) -> Any:
    rows = [_row(path, preset, device) for path in batch["path"].to_pylist()]
    return pa.Table.from_pylist(rows, _SCHEMA)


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
        For any but "cpu", each task asks Ray for `num_gpus=0.125` unless that is given.
    **ray_remote_args
        For `Dataset.map_batches`, such as `num_gpus` or `max_retries`.

    Returns
    -------
    The columns `path`, `seconds`, `features` (flat float32), their `shape`, and `error`. A file
    that cannot be read has its error and nulls.
    """
    if isinstance(paths, (str, bytes, os.PathLike)):
        raise ValueError(f"paths={paths!r} must be a list of files")
    names = np.array([os.fsencode(os.path.abspath(path)) for path in paths], object)
    if len(names) == 0:
        raise ValueError("paths is empty")
    step = count("files_per_task", files_per_task, 1)
    if device != "cpu":
        ray_remote_args.setdefault("num_gpus", 0.125)
    blocks = [
        pa.table({"path": pa.array(names[first : first + step], pa.binary())})
        for first in range(0, len(names), step)
    ]
    checked = preset if isinstance(preset, Preset) else Preset(preset)
    return ray.data.from_arrow(blocks).map_batches(
        partial(_extract, preset=checked, device=device),
        batch_size=step,
        batch_format="pyarrow",
        **ray_remote_args,
    )


def write_features(
    paths: Iterable[str | os.PathLike[str]],
    preset: str | Preset,
    folder: str | os.PathLike[str],
    **options: Any,
) -> None:
    """Writes `read_features(paths, preset, **options)` as Parquet files into a new `folder`."""
    read_features(paths, preset, **options).write_parquet(os.fspath(folder), mode="error")
