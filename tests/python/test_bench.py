"""The benchmark runs and checks its results. No time is judged here."""

import json
import mmap
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hopsize as hs
from bench.back_ends import names_of_card
from bench.rig import host_pages
from bench.workloads import WORKLOADS


@pytest.mark.usefixtures("speech")
def test_every_workload_agrees_with_float64_and_a_peer(tmp_path):
    options = "--devices cpu --clips 2 --seconds 0 --peers torch --json"
    extras = "--extras latency,sweep,growth,push,resampling,random --sizes 21,400 --draws 3"
    command = [
        sys.executable,
        "-m",
        "bench",
        *extras.split(),
        *options.split(),
        tmp_path / "figures.json",
    ]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)
    (cpu,) = json.loads((tmp_path / "figures.json").read_text())["devices"]
    assert list(cpu["workloads"]) == list(WORKLOADS)
    for row in cpu["workloads"].values():
        assert row["error"] <= row["limit"]
        assert row["best_peer"] == "torch"
        assert row["pages"] in ("fresh", "reused")
    assert list(cpu["extras"]["sweep"]["sizes"]) == ["16", "21", "400", "512"]
    assert {"hopsize", "soxr", "torchaudio", "julius"} < set(cpu["extras"]["resampling"]["44100"])
    assert len(cpu["extras"]["random"]["ratios"]) == 6
    short, long = cpu["extras"]["growth"]["whisper"]
    assert long["input_bytes"] == 10 * short["input_bytes"]
    assert long["bytes"] >= 30_000 * 128 * 4 / 2


def test_reused_pages_are_told_from_fresh_ones():
    x = np.ones(10**7, np.float32)

    def mapped_anew():
        result = np.frombuffer(mmap.mmap(-1, x.nbytes), x.dtype)
        result[:] = x
        return result

    assert host_pages(mapped_anew) == "fresh"
    assert host_pages(lambda: hs.frame(x, frame_length=1000, hop_length=1000)) == "reused"


def test_back_ends_are_compared_only_on_the_same_card():
    listing = """\
cpu        this processor, with AVX2
cuda:0     Card (X) 80GB (sm_90)
opencl:0   cpu-haswell
vulkan:0   Card (X) 80GB Mobile
vulkan:1   Card (X) 80GB
vulkan:2   Card (X) 80GB
webgpu     unavailable: no library
"""
    assert names_of_card("Card (X) 80GB", listing) == {"cuda": "cuda:0", "vulkan": "vulkan:1"}
