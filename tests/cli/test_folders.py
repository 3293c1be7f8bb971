"""Many files at once."""

import os
import pty
import subprocess

import numpy as np
import pytest
from cli_support import noise, program, wav

import hopsize as hs

KALDI = "features --preset kaldi-fbank"


def make(folder, *names):
    """Each file has a length of its own, which tells whose result an output is."""
    for index, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(wav(noise(400 + 160 * index)))


def frames_in(folder):
    return {str(path.relative_to(folder)): len(np.load(path)) for path in folder.rglob("*.npy")}


def test_a_tree_is_mirrored(succeed, tmp_path):
    make(tmp_path / "in", "a.wav", "b c/é.WAV", "b c/d/<e>.mp3", "._a.wav", "notes.txt")
    assert "3 of 3 files done" in succeed(f"{KALDI} in -o out").stderr
    assert frames_in(tmp_path / "out") == {"a.npy": 1, "b c/é.npy": 2, "b c/d/<e>.npy": 3}


def test_two_inputs_never_share_an_output(succeed, tmp_path):
    names = ["x/a.wav", "y/a.wav", "x/a.mp3", "x/A.wav", "x/a.mp3.wav"]
    make(tmp_path, *names)
    succeed(f"{KALDI} {' '.join(names)} ./y/a.wav -o out")
    assert frames_in(tmp_path / "out") == {
        "x/a.wav.npy": 1,
        "y/a.npy": 2,
        "x/a.mp3.2.npy": 3,
        "x/A.wav.2.npy": 4,
        "x/a.mp3.npy": 5,
    }


def test_a_bad_file_is_named_and_skipped(hopsize, tmp_path):
    make(tmp_path / "in", "a.wav", "b.wav", "c.wav")
    (tmp_path / "in/b.wav").write_bytes(wav(noise(1000))[:500])
    result = hopsize(*KALDI.split(), "in", "gone.wav", "-o", "out")
    assert result.returncode == 1
    for words in ("in/b.wav: truncated", "gone.wav: cannot open", "2 of 4 files done; 2 failed"):
        assert words in result.stderr
    assert frames_in(tmp_path / "out") == {"in/a.npy": 1, "in/c.npy": 3}


def test_dots_after_a_link_lead_to_another_file(succeed, tmp_path):
    make(tmp_path, "w/a.wav", "v/a.wav", "v/inner/b.wav")
    (tmp_path / "w/link").symlink_to("../v/inner")
    succeed(f"{KALDI} w/a.wav w/link/../a.wav v/inner/../a.wav w/link/b.wav -o out")
    assert frames_in(tmp_path / "out") == {"w/a.npy": 1, "v/a.npy": 2, "w/link/b.npy": 3}


def test_audio_in_the_output_folder_is_found(succeed, tmp_path):
    make(tmp_path / "in", "a.wav", "out/b.wav")
    for _ in range(2):
        succeed(f"{KALDI} in --sr 16000 -o in/out")
        assert frames_in(tmp_path / "in/out") == {"a.npy": 1, "out/b.npy": 2}


def test_no_input_is_overwritten(hopsize, tmp_path):
    np.save(tmp_path / "a.npy", np.ones(500, np.float32))
    result = hopsize(*KALDI.split(), ".", "--sr", 16000, "-o", ".")
    assert (result.returncode, np.load(tmp_path / "a.npy").shape) == (2, (500,))


def test_files_of_different_rates_to_another_format(succeed, tmp_path):
    for rate in 8000, 44100:
        (tmp_path / f"{rate}.wav").write_bytes(wav(noise(rate), rate))
    succeed("bands . --format csv -o out")
    for rate in 8000, 44100:
        assert len((tmp_path / f"out/{rate}.csv").read_text().splitlines()) == 2 + rate // 512


@pytest.mark.parametrize("backend", ["cuda", "opencl"])
def test_a_gpu_gives_each_file_its_own_bits(succeed, tmp_path, backend):
    if f"{backend}:0" not in hs.devices():
        pytest.skip(f"no usable {backend} device")
    make(tmp_path / "in", *(f"{index}.wav" for index in range(24)))
    succeed(f"features in --preset whisper-80 --device {backend} --threads 6 -o out")
    for index in range(24):
        samples = noise(400 + 160 * index)[:, 0].astype(np.float32)
        expected = hs.features(samples, "whisper-80", device=backend)
        np.testing.assert_array_equal(np.load(tmp_path / f"out/{index}.npy"), expected)


def test_only_a_terminal_gets_a_progress_bar(succeed, tmp_path):
    make(tmp_path / "in", "a.wav", "b.wav")
    assert "\r" not in succeed(f"{KALDI} in -o out").stderr
    screen, terminal = pty.openpty()
    command = [program("hopsize"), *KALDI.split(), "in", "-o", "out"]
    subprocess.run(command, cwd=tmp_path, stderr=terminal, check=True)
    os.close(terminal)
    shown = b""
    while b"done" not in shown:
        shown += os.read(screen, 4096)
    os.close(screen)
    assert b"/2 files" in shown


def test_results_are_never_taken_for_signals(succeed, tmp_path):
    make(tmp_path / "in", "a.wav")
    for output in "in", "in", "in/first", "in/second", "out":
        succeed(f"{KALDI} in --sr 16000 -o {output}")
    (tmp_path / "in").rename(tmp_path / "moved")
    succeed(f"{KALDI} moved --sr 16000 -o moved")
    assert set(frames_in(tmp_path)) == {
        f"{folder}/a.npy" for folder in ("moved", "moved/first", "moved/second", "out")
    }


def test_an_unknown_array_among_the_results_is_refused(hopsize, tmp_path):
    make(tmp_path / "in", "a.wav")
    np.save(tmp_path / "in/a.npy", np.ones((2, 500), np.float32))
    result = hopsize(*KALDI.split(), "in", "--sr", 16000, "-o", "in")
    assert result.returncode == 2
    assert "lies in the output folder" in result.stderr


def test_one_commands_results_can_be_anothers_inputs(succeed, tmp_path):
    make(tmp_path / "in", "a.wav")
    succeed("stft in --n-fft 64 -o work/spectra")
    succeed("invert work --format npy -o work/signals")
    succeed("bands in --n-fft 128 --hop-length 4 -o levels")
    succeed("welch levels --sr 4000 --nperseg 16 -o modulation")
    (tmp_path / "work/spectra/a.npy").unlink()
    succeed(f"{KALDI} work --sr 16000 -o out")
    assert frames_in(tmp_path / "modulation") == {"a.npy": 9}
    assert frames_in(tmp_path / "out") == {"signals/spectra/a.npy": 1}
