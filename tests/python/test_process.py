"""Threads, forks and the plan cache."""

import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import hopsize as hs
from accuracy import assert_same
from hopsize import _plans

pytestmark = pytest.mark.filterwarnings("ignore:.*fork")


def test_the_cpu_is_the_first_device():
    assert hs.devices()[0] == "cpu"


def test_threads_share_a_plan(device, speech):
    clips = [speech[start : start + 20_000 + start] for start in range(16)]
    expected = [hs.features(clip, "whisper-80", device=device) for clip in clips]
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda clip: hs.features(clip, "whisper-80", device=device), clips)
        for result, alone in zip(results, expected, strict=True):
            assert_same(result, alone)


def test_other_threads_run_during_a_call():
    clips = np.broadcast_to(np.ones(1_000_000, np.float32), (200, 1_000_000))
    out = np.zeros((200, 1, 1), np.float32), np.zeros((200, 1, 1), np.float32)
    go, ran = threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    hs.welch_peaks(clips[:1, None], out=(out[0][:1], out[1][:1]))
    # No thread is interrupted now, so the other one runs only if the call releases the lock.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        hs.welch_peaks(clips[:, None], threads=1, out=out)
        assert ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_a_forked_child_has_the_cpu_and_a_clear_error_for_a_gpu(device, speech):
    clips = np.tile(speech, (8, 1))
    on_cpu = hs.features(clips, "whisper-80", threads=2)
    hs.features(clips, "whisper-80", device=device)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        assert_same(child.submit(hs.features, clips, "whisper-80", threads=2).result(60), on_cpu)
        if device != "cpu":
            with pytest.raises(RuntimeError, match="fork"):
                child.submit(hs.features, clips, "whisper-80", device=device).result(60)


def test_one_plan_serves_every_length(speech):
    _plans.cached.cache_clear()
    for length in range(10_000):
        assert hs.features(speech[:length], "whisper-80").shape == (80, length // 160)
    assert _plans.cached.cache_info().misses == 1


def test_the_plan_cache_is_bounded(speech, monkeypatch):
    monkeypatch.setattr(_plans, "_points_cached", 0)
    for hop in range(1, 300):
        hs.stft(speech[:100], n_fft=16, hop_length=hop)
    assert _plans.cached.cache_info().currsize == 128


def test_long_transforms_do_not_pile_up_in_the_cache(speech):
    for hop in range(1, 10):
        hs.stft(speech[:100], n_fft=2**20, hop_length=hop, center=False)
    assert 1 <= _plans.cached.cache_info().currsize <= 4


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_stops_a_long_call(speech, threads):
    # Hours of work, which only an interruption ends.
    endless = np.broadcast_to(np.float32(1), (2, 10**13))
    # A test run in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        hs.welch(endless, threads=threads)
    assert hs.features(speech, "whisper-80").shape == (80, 710)
