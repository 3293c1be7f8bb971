"""A second run into the same folder: what it keeps, what it replaces and what it refuses."""

import contextlib
import ctypes
import os
import shlex
import shutil
import subprocess
import time

import numpy as np
import pytest
from cli_support import noise, program, wav

MEL = "mel --n-fft 256 --n-mels 8"
RESUME = f"{MEL} in --skip-existing -o out"


def put(path, gain=1.0):
    """Files of different gains have the same size."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(wav(gain * noise(2000)))


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def rewrite_keeping_time(path, content):
    before = path.stat()
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def output(succeed, tmp_path):
    """out/a.npy, made from in/a.wav."""
    put(tmp_path / "in/a.wav")
    succeed(f"{MEL} in -o out")
    return tmp_path / "out/a.npy"


@pytest.fixture
def refuse(hopsize, tmp_path):
    def run(line, cause):
        before = contents(tmp_path)
        result = hopsize(*line.split())
        assert result.returncode == 1
        assert cause in result.stderr
        assert "--overwrite" in result.stderr
        assert contents(tmp_path) == before

    return run


def checksum(content):
    class Halves(ctypes.Structure):
        _fields_ = (("low", ctypes.c_uint64), ("high", ctypes.c_uint64))

    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_128bits
    xxh3.restype = Halves
    halves = xxh3(content, ctypes.c_size_t(len(content)))
    return f"{halves.high:016x}{halves.low:016x}"


def test_the_record_has_the_documented_form(succeed, tmp_path, output):
    header, _, text = (output.parent / ".hopsize" / checksum(b"a.npy")).read_text().partition("\n")
    command, settings, source, *fingerprints = shlex.split(text)
    version = succeed("--version").stdout.split()[1]
    assert (header, command, source) == ("hopsize-record 1", "mel", "../in/a.wav")
    assert settings == f"{version} --device='cpu' --n-fft='256' --n-mels='8'"
    assert len(fingerprints) == 4
    assert fingerprints[::2] == [
        checksum((tmp_path / "in/a.wav").read_bytes()),
        checksum(output.read_bytes()),
    ]


def test_only_what_is_missing_is_made(succeed, tmp_path, output):
    put(tmp_path / "in/b.wav")
    inode = output.stat().st_ino
    assert "1 of 1 files done, and 1 done before" in succeed(RESUME).stderr
    assert output.stat().st_ino == inode
    output.unlink()
    assert "1 of 1 files done, and 1 done before" in succeed(RESUME).stderr
    assert "2 of 2 files done\n" in succeed(f"{MEL} in -o out").stderr


def test_options_that_leave_the_result_alone_do_not_count(succeed, output):
    line = "mel --n_mels=8 ./in/a.wav --n-fft 256 --threads 1 --device cpu --format npy -o out/"
    assert "1 done before" in succeed(f"{line} --skip_existing --overwrite").stderr


@pytest.mark.parametrize(
    "command",
    [f"{MEL} --htk", f"{MEL} --hop_length 64", "mel --n-fft 256", MEL.replace("mel", "mfcc", 1)],
)
def test_other_options_are_not_skipped(succeed, tmp_path, output, command):
    command += " --n-mfcc 4" * command.startswith("mfcc")
    succeed(f"{command} in/a.wav -o expected.npy")
    assert output.read_bytes() != (tmp_path / "expected.npy").read_bytes()
    succeed(f"{command} in --skip-existing -o out")
    assert output.read_bytes() == (tmp_path / "expected.npy").read_bytes()


def test_another_versions_result_is_not_skipped(succeed, output):
    (record,) = output.parent.glob(".hopsize/*")
    version = succeed("--version").stdout.split()[1]
    record.write_text(record.read_text().replace(f'"{version} ', '"0.0.1 '))
    assert "1 of 1 files done\n" in succeed(RESUME).stderr


def test_an_input_replaced_with_its_size_and_time_is_not_skipped(succeed, tmp_path, output):
    loud = np.load(output)
    rewrite_keeping_time(tmp_path / "in/a.wav", wav(0.5 * noise(2000)))
    succeed(RESUME)
    np.testing.assert_allclose(np.load(output), loud / 4, rtol=1e-2)


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("moved", ["in", "out"])
def test_a_moved_or_copied_folder_stays_current(succeed, tmp_path, output, move, moved):
    move(tmp_path / moved, tmp_path / "far/away")
    line = RESUME.replace(f" {moved}", " far/away")
    assert "1 done before" in succeed(line).stderr
    put(tmp_path / ("far/away" if moved == "in" else "in") / "a.wav", 0.5)
    assert "1 of 1 files done\n" in succeed(line).stderr


def test_a_picture_of_a_renamed_input_is_drawn_again(succeed, tmp_path):
    put(tmp_path / "in/a.wav")
    succeed(f"{RESUME} --format png")
    (tmp_path / "in/a.wav").rename(tmp_path / "in/a.wave")
    assert "1 of 1 files done\n" in succeed(f"{RESUME} --format png").stderr


def test_a_folder_of_the_tree_can_be_resumed_alone(succeed, tmp_path):
    put(tmp_path / "in/part/a.wav")
    succeed(RESUME)
    assert "1 done before" in succeed(f"{MEL} in/part --skip-existing -o out/part").stderr


@pytest.mark.parametrize("flag", ["", "--skip-existing"])
def test_another_folders_file_of_the_same_name(succeed, refuse, tmp_path, output, flag):
    put(tmp_path / "other/a.wav", 0.5)
    refuse(f"{MEL} other {flag} -o out", f'was made from "{tmp_path}/in/a.wav"')
    loud = np.load(output)
    succeed(f"{MEL} other {flag} --overwrite -o out")
    np.testing.assert_allclose(np.load(output), loud / 4, rtol=1e-2)
    refuse(RESUME, "other/a.wav")


def test_an_original_recording_and_a_transcript_are_kept(succeed, refuse, tmp_path):
    put(tmp_path / "in/song.wav")
    (tmp_path / "in/song.json").write_text('{"text": "la la"}')
    refuse("bands in --format json -o in", "in/song.json: exists")
    succeed("stft in -o in")
    refuse("invert in --sr 16000 -o in", "in/song.wav: exists")


def test_a_link_under_an_outputs_name_is_kept(refuse, tmp_path):
    put(tmp_path / "in/a.wav")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.npy").symlink_to("unmounted/a.npy")
    refuse(RESUME, "out/a.npy: exists")


def test_an_output_that_was_edited_is_kept(refuse, output):
    rewrite_keeping_time(output, output.read_bytes()[:-4] + bytes(4))
    refuse(RESUME, "out/a.npy: exists")


@pytest.mark.parametrize(
    "damage",
    [
        None,
        lambda text: b"",
        lambda text: text[: len(text) // 2],
        lambda text: text[:17] + bytes(range(256)),
        lambda text: text.replace(b"hopsize-record 1", b"hopsize-record 12"),
    ],
)
def test_without_a_readable_record_only_the_same_bytes_are_replaced(
    succeed, refuse, output, damage
):
    (record,) = output.parent.glob(".hopsize/*")
    if damage:
        record.write_bytes(damage(record.read_bytes()))
    else:
        shutil.rmtree(record.parent)
    refuse(f"{RESUME} --htk", "no record")
    assert "1 of 1 files done\n" in succeed(RESUME).stderr
    assert "1 done before" in succeed(RESUME).stderr


def test_any_bytes_in_a_name(succeed, tmp_path):
    names = [b'a"\n\\', b" \xff\t'", b"x" * 251]
    for name in names:
        put(tmp_path / "in" / os.fsdecode(name + b".wav"))
    succeed(RESUME)
    assert "3 done before" in succeed(RESUME).stderr


def test_a_file_that_is_named_is_skipped_only_if_current(succeed, tmp_path):
    put(tmp_path / "a.wav")
    put(tmp_path / "b.wav", 0.5)
    output = tmp_path / "out.npy"
    output.write_text("older")
    inodes, results = [], []
    for name in "aab":
        succeed(f"{MEL} {name}.wav --skip-existing -o out.npy")
        inodes.append(output.stat().st_ino)
        results.append(np.load(output))
    assert inodes[0] == inodes[1]
    np.testing.assert_allclose(results[2], results[0] / 4, rtol=1e-2)


@contextlib.contextmanager
def waiting_run(folder, name):
    """A run into `out` that has begun its output, and waits for its input in a pipe."""
    before = set(folder.glob("out/.hopsize-*.tmp"))
    (folder / name).parent.mkdir(exist_ok=True)
    os.mkfifo(folder / name)
    command = [program("hopsize"), *MEL.split(), name, "-o", "out/"]
    with subprocess.Popen(command, cwd=folder) as process, (folder / name).open("wb") as pipe:
        while not (begun := set(folder.glob("out/.hopsize-*.tmp")) - before):
            assert process.poll() is None
            time.sleep(0.01)
        yield process, pipe, begun.pop()


def test_only_a_dead_runs_temporary_file_is_removed(succeed, tmp_path, output):
    (tmp_path / "out/.hopsize-notes.tmp").touch()
    with waiting_run(tmp_path, "live.wav") as (live, pipe, needed):
        with waiting_run(tmp_path, "dead.wav") as (dead, _, abandoned):
            dead.kill()
        assert abandoned.exists()
        succeed(RESUME)
        assert (needed.exists(), abandoned.exists()) == (True, False)
        pipe.write(wav(noise(2000)))
    assert live.returncode == 0
    names = {path.name for path in output.parent.iterdir()}
    assert names == {".hopsize", ".hopsize-notes.tmp", "a.npy", "live.npy"}


def test_an_export_removes_a_killed_ones_folder(succeed, tmp_path):
    put(tmp_path / ".hopsize-0123456789abcdef.tmp/new/table.bin")
    succeed("export rfft --n 16 --language glsl -o kernels")
    assert [path.name for path in tmp_path.iterdir()] == ["kernels"]


def test_of_two_runs_at_once_the_later_keeps_the_earliers_output(tmp_path):
    with waiting_run(tmp_path, "slow/a.wav") as (slow, slow_pipe, _):
        with waiting_run(tmp_path, "fast/a.wav") as (fast, fast_pipe, _):
            fast_pipe.write(wav(noise(2000)))
        slow_pipe.write(wav(noise(4000)))
    assert (fast.returncode, slow.returncode) == (0, 1)
    assert np.load(tmp_path / "out/a.npy").shape == (8, 4)


def test_runs_at_once_on_one_corpus_all_succeed(succeed, tmp_path):
    for index in range(40):
        put(tmp_path / f"in/{index}.wav", index / 40)
    command = [program("hopsize"), *MEL.split(), "in", "-o", "out"]
    runs = [subprocess.Popen(command, cwd=tmp_path) for _ in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert "40 done before" in succeed(RESUME).stderr
