"""From a folder of FLAC and MP3 files to a folder of whisper-128 features, on all cores."""

import multiprocessing
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

import hopsize as hs

from . import audio, formulas
from .back_ends import program
from .libraries import Function, Torch
from .rig import Rig

_RATE = 44100
_FILES_PER_CORE = 48


@cache
def _whisper() -> Function:
    return formulas.whisper(Torch("cpu"), 128)


def _by_peers(path: Path) -> None:
    import soundfile
    import soxr
    import torch

    stereo, rate = soundfile.read(path, dtype="float32")
    y = soxr.resample((stereo[:, 0] + stereo[:, 1]) * 0.5, rate, 16000, "HQ")
    np.save(path.parents[1] / "theirs" / path.stem, _whisper()(torch.from_numpy(y)[None])[0].T)


def _write_files(rig: Rig, folder: Path, suffix: str, count: int) -> list[Path]:
    """Stereo, of 10 to 30 s. Encoding is slow, so they are copies of eight."""
    import soundfile

    folder.mkdir()
    clips = hs.resample(audio.clips(rig.settings.audio, 16), orig_sr=16000, target_sr=_RATE)
    paths = [folder / f"{index}.{suffix}" for index in range(count)]
    for index, path in enumerate(paths):
        if index < 8:
            samples = int(_RATE * (10 + 20 * index / 7)) // 441 * 441
            soundfile.write(path, clips[2 * index : 2 * index + 2, :samples].T, _RATE)
        else:
            shutil.copy(paths[index % 8], path)
    return paths


def _measure(rig: Rig, folder: Path, suffix: str, pool: ProcessPoolExecutor) -> dict[str, float]:
    paths = _write_files(rig, folder / "in", suffix, _FILES_PER_CORE * len(os.sched_getaffinity(0)))
    (folder / "theirs").mkdir()
    command = [str(program()), "features", "in", "--preset", "whisper-128", "-o", "ours"]

    def ours() -> None:
        subprocess.run([*command, "--overwrite"], cwd=folder, check=True, capture_output=True)

    def decode(sr: int | None) -> None:
        for path in paths[:8]:
            y = hs.load(path, sr=sr)[0]
            if sr:
                hs.features(y, "whisper-128", threads=1)

    seconds = rig.time_in_turns([ours, lambda: list(pool.map(_by_peers, paths))])
    gaps = abs(np.load(folder / "ours" / "0.npy") - np.load(folder / "theirs" / "0.npy"))
    np.testing.assert_array_less(gaps.mean(), 1e-3)
    hours = sum(hs.info(path).duration for path in paths) / 3600
    decoding, whole = rig.time_in_turns([partial(decode, None), partial(decode, 16000)])
    return {"hopsize": hours / seconds[0], "peers": hours / seconds[1], "decoder": decoding / whole}


def corpus(rig: Rig) -> dict[str, Any]:
    """hopsize is a whole process. The peers' processes have started, and imported their modules."""
    if rig.settings.backend != "cpu":
        return {}
    cores = len(os.sched_getaffinity(0))
    record = {}
    with ProcessPoolExecutor(cores, multiprocessing.get_context("spawn")) as pool:
        for suffix in ("flac", "mp3"):
            with tempfile.TemporaryDirectory() as name:
                row = record[suffix] = _measure(rig, Path(name), suffix, pool)
            print(
                f"{suffix} files to whisper-128 on {cores} cores: {row['hopsize']:.2f} hours a "
                f"second, {row['decoder']:.0%} decoding and mixing; soundfile, soxr and torch "
                f"{row['peers']:.2f} ({row['hopsize'] / row['peers']:.1f}x)"
            )
    return record
