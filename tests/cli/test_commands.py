import os
import re
import resource
import signal
import subprocess
import time
import wave
from pathlib import Path

import numpy as np
import pytest
from cli_support import noise, program, wav

SPEECH = Path(os.environ.get("HOPSIZE_SPEECH_DATA", "/usr/share/pocketsphinx/test/data/librivox"))
FEATURES = ("features", "in.wav", "--preset", "whisper-80", "-o", "out.npy")
OLD = b"an earlier result"


@pytest.fixture
def folder(tmp_path):
    """Holds in.wav and an earlier out.npy."""
    (tmp_path / "in.wav").write_bytes(wav(noise(16_000)))
    (tmp_path / "out.npy").write_bytes(OLD)
    return tmp_path


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def assert_whisper(features, samples, mels=80):
    """Against Whisper's formulas in float64."""
    filters = pytest.importorskip("librosa").filters.mel(sr=16000, n_fft=400, n_mels=mels)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, 200, "reflect"), 400)[::160]
    power = np.abs(np.fft.rfft(frames[:-1] * np.hanning(401)[:-1])) ** 2
    log = np.log10(np.maximum(filters @ power.T, 1e-10))
    assert features.dtype == np.float32
    np.testing.assert_allclose(features, (np.maximum(log, log.max() - 8) + 4) / 4, atol=1e-4)


def listed_devices(hopsize):
    lines = hopsize("devices").stdout.splitlines()
    return [line.split()[0] for line in lines if "unavailable: " not in line]


@pytest.mark.parametrize("backend", ["cpu", "cuda", "opencl", "vulkan", "webgpu"])
def test_features_of_real_speech(hopsize, tmp_path, backend):
    if not any(name.startswith(backend) for name in listed_devices(hopsize)):
        assert backend not in os.environ.get("HOPSIZE_REQUIRE", "").split(",")
        pytest.skip(f"no usable {backend} device")
    clip = min(SPEECH.glob("*.wav"), default=None) or pytest.skip(f"no recordings in {SPEECH}")
    result = hopsize(
        "features", clip, "--preset", "whisper-128", "--device", backend, "-o", "a.npy"
    )
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    with wave.open(str(clip)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
    assert_whisper(np.load(tmp_path / "a.npy"), samples, 128)


@pytest.mark.parametrize("length", ["8000", "0480000"])
def test_pad_to_extends_or_cuts(hopsize, folder, length):
    assert hopsize(*FEATURES, "--pad-to", length).returncode == 0
    padded = np.pad(noise(16_000)[:, 0], (0, 480_000))[: int(length)]
    assert_whisper(np.load(folder / "out.npy"), padded)


def test_a_pipe_and_any_thread_count_give_the_same_bytes(hopsize, folder):
    content = wav(noise(1_000_000, 2), 44100)
    (folder / "in.wav").write_bytes(content)
    hopsize(*FEATURES, "--threads", 1)
    hopsize("features", "-", "--preset", "whisper-80", "-o", "piped.npy", input=content)
    assert np.load(folder / "out.npy").shape == (80, 2267)
    assert (folder / "out.npy").read_bytes() == (folder / "piped.npy").read_bytes()


def test_every_listed_preset_gives_its_listed_shape(hopsize, folder):
    rows = re.findall(
        r"^(\S+) +(\d+) +\d+ +(\d+) +\[(.*)\]$", hopsize("presets").stdout, re.MULTILINE
    )
    assert ("whisper-128", "16000", "160", "128, frames") in rows
    for name, rate, hop, axes in rows:
        # Of one second, less those that a window's length leaves out.
        frames = np.array([-4, 2]) + int(rate) / int(hop)
        result = hopsize("features", "in.wav", "--preset", name, "-o", "out.npy")
        assert result.returncode == 0, result.stderr
        for axis, extent in zip(axes.split(", "), np.load(folder / "out.npy").shape, strict=True):
            assert frames[0] < extent <= frames[1] if axis == "frames" else extent == int(axis)


@pytest.mark.parametrize(
    ("flags", "fields"),
    [
        (
            "--no-standardize --window kaiser,9 --log-base ten --log-top 3 --layout frames_first",
            {
                "standardize": False,
                "window": 9,
                "log_base": "ten",
                "log_top": 3,
                "layout": "frames_first",
            },
        ),
        (
            "--n-fft 4 --win-length 3 --window 1,2,1 --filters 1,1,0;0,.5,1 --fixed-frames 7",
            {
                "n_fft": 4,
                "win_length": 3,
                "window": [1, 2, 1],
                "filters": [[1, 1, 0], [0, 0.5, 1]],
                "fixed_frames": 7,
            },
        ),
        (
            "--spectrum complex --n-mels none --log-base None --no-standardize",
            {"spectrum": "complex", "n_mels": None, "log_base": None, "standardize": False},
        ),
    ],
)
def test_flags_change_a_preset_as_keywords_do(hopsize, folder, flags, fields):
    hs = pytest.importorskip("hopsize")
    result = hopsize("features", "in.wav", "--preset", "nemo-80", "-o", "out.npy", *flags.split())
    assert result.returncode == 0, result.stderr
    expected = hs.features(hs.load(folder / "in.wav", sr=None)[0], "nemo-80", **fields)
    np.testing.assert_array_equal(np.load(folder / "out.npy"), expected)


def test_every_field_of_a_preset_is_a_flag(hopsize):
    hs = pytest.importorskip("hopsize")
    with pytest.raises(ValueError, match="the options are: sr, ") as refusal:
        hs.Preset("clap", unknown=1)
    fields = set(str(refusal.value).split(": ")[-1].split(", ")) - {
        "kaiser_beta",
        "window_parameters",
    }
    for command in (["features"], ["export", "features"]):
        flags = re.findall(r"^  --(?:preset-)?(\S+)", hopsize(*command, "--help").stdout, re.M)
        assert fields <= {flag.replace("-", "_") for flag in flags}


def test_a_clip_shorter_than_a_frame_gives_no_frames(hopsize, folder):
    (folder / "in.wav").write_bytes(wav(noise(159)))
    assert "too short" in hopsize(*FEATURES).stderr
    assert np.load(folder / "out.npy").shape == (80, 0)


@pytest.mark.parametrize("name", ["a b é 音.wav", "pipe:0", "<b>{0}%d$(x)'.mp3", "-x", "[a,b]"])
def test_a_name_is_only_a_name(hopsize, folder, name):
    (folder / "in.wav").rename(folder / name)
    result = hopsize("features", "--preset", "whisper-80", f"--output={name}.npy", "--", name)
    assert result.returncode == 0, result.stderr
    assert np.load(folder / f"{name}.npy").shape == (80, 100)


@pytest.mark.parametrize(
    ("command", "status", "cause"),
    [
        ("in.wav --preset whisper-81 -o out.npy", 2, "whisper-81.*whisper-80"),
        ("in.wav -o out.npy", 2, "--preset"),
        ("in.wav --preset whisper-80", 2, "--output"),
        ("in.wav --preset whisper-80 -o out.npy --colour", 2, "--colour"),
        ("in.wav notes.txt --preset whisper-80 -o out.npy", 2, "notes.txt.*must be a folder"),
        ("in.wav --preset whisper-80 -o out.npy --threads -1", 2, '--threads "-1"'),
        ("in.wav --preset whisper-80 -o out.npy --pad-to 30s", 2, '--pad-to.*"30s"'),
        ("in.wav --preset whisper-80 -o out.npy --pad-to 99999999999", 2, "to 4000000000"),
        ("in.wav --preset whisper-80 -o out.npy --device abacus", 2, "abacus"),
        ("in.wav --preset whisper-80 -o out.npy --device cuda:99", 3, "(cuda|CUDA)"),
        ("in.wav --preset whisper-80 -o notes.txt", 2, r"\.npy"),
        ("in.wav --preset whisper-80 -o nowhere/out.npy", 1, "folder does not exist"),
        ("in.wav --preset whisper-80 -o folder.npy", 1, "not a regular file"),
        ("in.wav --preset whisper-80 -o link.npy", 2, "is the input"),
        ("missing.wav --preset whisper-80 -o out.npy", 1, "missing.wav.*No such file"),
        ("notes.txt --preset whisper-80 -o out.npy", 1, "notes.txt.*not audio"),
        ("empty.wav --preset whisper-80 -o out.npy", 1, "empty.wav: is empty"),
        ("cut.wav --preset whisper-80 -o out.npy", 1, "cut.wav: truncated"),
        (". --preset whisper-80 -o out.npy", 2, "is a folder"),
        ("in.wav --preset whisper-80 -o out.npy --channel 1", 1, "has no channel 1"),
        ("in.wav --preset whisper-80 -o out.npy --n-fft 1", 2, "n_fft=1"),
        ("in.wav --preset whisper-80 -o out.npy --n-fft 4e2", 2, "n_fft=400.0 must be"),
        ("in.wav --preset whisper-80 -o out.npy --lifter 22", 2, "lifter.*set n_mfcc too"),
        ("in.wav --preset whisper-80 -o out.npy --window kaiser", 2, "needs its parameter"),
        ("in.wav --preset whisper-80 -o out.npy --filters 1,x", 2, 'filters holds "x"'),
        ("in.wav --preset whisper-80 -o out.png --spectrum none", 2, "picture needs"),
    ],
)
def test_a_failure_names_its_cause_and_changes_nothing(hopsize, folder, command, status, cause):
    (folder / "notes.txt").write_text("Not audio.\n")
    (folder / "empty.wav").touch()
    (folder / "cut.wav").write_bytes(wav(noise(1000))[:1000])
    (folder / "folder.npy").mkdir()
    (folder / "link.npy").symlink_to("in.wav")
    before = contents(folder)
    result = hopsize("features", *command.split())
    assert (result.returncode, result.stdout) == (status, "")
    assert re.match(f"hopsize: .*{cause}", result.stderr)
    assert contents(folder) == before


def test_a_write_that_fails_midway_changes_nothing(hopsize, folder):
    before = contents(folder)
    limit = (10_000, 10_000)
    result = hopsize(*FEATURES, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))
    assert result.returncode == 1
    assert "out.npy: cannot write" in result.stderr
    assert contents(folder) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_changes_nothing(folder, stop):
    before = contents(folder)
    with subprocess.Popen(
        [program("hopsize"), "features", "-", *FEATURES[2:]],
        cwd=folder,
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and contents(folder) == before:
            time.sleep(0.01)
        process.send_signal(stop)
        assert process.wait(60) == -stop
    assert contents(folder) == before


def test_replacing_keeps_links_and_permissions(hopsize, folder):
    kept = (folder / "out.npy").rename(folder / "kept.npy")
    kept.chmod(0o600)
    (folder / "out.npy").symlink_to(kept)
    assert hopsize(*FEATURES).returncode == 0
    assert np.load(kept).shape == (80, 100)
    assert kept.stat().st_mode & 0o777 == 0o600
    assert sorted(contents(folder)) == ["in.wav", "kept.npy", "out.npy"]


def test_devices_lists_the_cpu_first_and_every_back_end(hopsize):
    names = [line.split()[0].partition(":")[0] for line in hopsize("devices").stdout.splitlines()]
    assert names[0] == "cpu"
    assert {"cuda", "opencl"} <= set(names)


def test_version(hopsize):
    assert re.fullmatch(r"hopsize \d+\.\d+\.\d+\n", hopsize("--version").stdout)


COMMANDS = ["features", "spectrogram", "mel", "mfcc", "bands", "stft", "welch", "invert", "tune"]


@pytest.mark.parametrize("command", ["", *COMMANDS, "devices", "presets"])
def test_help_shows_an_example(hopsize, command):
    result = hopsize(*command.split(), "--help")
    assert result.returncode == 0
    assert re.search(f"Examples?:\n  hopsize {command}", result.stdout)


@pytest.mark.parametrize(("arguments", "hint"), [((), "Usage"), (("feature",), "feature\n")])
def test_a_command_is_needed(hopsize, arguments, hint):
    result = hopsize(*arguments)
    assert result.returncode == 2
    assert hint in result.stderr


def test_tune_can_measure_without_saving(hopsize, folder):
    if "opencl:0" not in listed_devices(hopsize):
        pytest.skip("no usable opencl device")
    shapes = folder / "shapes.txt"
    environment = {"env": os.environ | {"HOPSIZE_SHAPES_FILE": str(shapes)}}
    tune = ["tune", "--device=opencl", "--clips=1", "--samples=2000", "--measure", "magnitude/16/4"]
    assert re.fullmatch(r"magnitude/16/4: \S+ ns per frame\n", hopsize(*tune, **environment).stdout)
    assert not shapes.exists()
