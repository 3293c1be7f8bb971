"""python main_job.py FOLDER [COMMAND]: an installed hopsize does a user's job. Needs only NumPy.

With --prepare, it first fills the folder with recordings and with this build's own results.
"""

import argparse
import io
import json
import shutil
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np

import hopsize as hs

ENCODINGS = {
    "wav": [],
    "flac": [],
    "mp3": [],
    "m4a": [],
    "opus": [],
    "ogg": [],
    "webm": [],
    "wma": [],
    "wv": [],
    "short.m4a": ["-t", "0.3"],
    "alac.m4a": ["-c:a", "alac"],
    "film.mp4": ["-f", "lavfi", "-i", "testsrc=size=64x48", "-shortest"],
}
NAME = "речь 声 é🎵"


def features_of(source):
    y, sr = hs.load(source, sr=None)
    return hs.features(y, "whisper-128", sr=sr)


def prepare(folder, speech):
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, options in ENCODINGS.items():
        file = folder / f"speech.{suffix}"
        rate = ["-ac", "2", "-ar", "48000" if suffix in ("opus", "webm") else "44100"]
        subprocess.run(
            ["ffmpeg", "-v", "error", "-y", "-i", speech, *options, *rate, file], check=True
        )
        np.save(f"{file}.npy", features_of(file))


# Decoders round differently from one processor to the next, which shows in the faintest bands.
def assert_same(actual, expected, what, within=2e-3):
    # numpy.testing asks for a service that wine lacks.
    assert actual.shape == expected.shape, what
    assert (largest := np.abs(actual - expected).max()) <= within, (what, largest)


def check_files(folder, scratch, run):
    corpus, results = scratch / NAME, scratch / f"{NAME} features"
    corpus.mkdir()
    files = {
        suffix: Path(shutil.copy(folder / f"speech.{suffix}", corpus / f"{NAME}{index}.{suffix}"))
        for index, suffix in enumerate(ENCODINGS)
    }
    run("features", corpus, "--preset", "whisper-128", "-o", results)
    for suffix, file in files.items():
        expected = np.load(folder / f"speech.{suffix}.npy")
        assert_same(features_of(file), expected, suffix)
        assert_same(features_of(io.BytesIO(file.read_bytes())), expected, suffix)
        assert_same(np.load(results / f"{file.stem}.npy"), expected, suffix)

    before = {file: file.stat().st_mtime_ns for file in results.glob("*.npy")}
    run("features", corpus, "--preset", "whisper-128", "-o", results, "--skip-existing")
    assert before == {file: file.stat().st_mtime_ns for file in results.glob("*.npy")}
    run("features", corpus, "--preset", "whisper-80", "-o", results)
    assert {np.load(file).shape[0] for file in before} == {80}

    out = scratch / "piped.npy"
    run("features", "-", "--preset", "whisper-128", "-o", out, input=files["m4a"].read_bytes())
    assert_same(np.load(out), np.load(folder / "speech.m4a.npy"), "a pipe")
    kept = out.read_bytes()
    (scratch / f"{NAME}.wav").write_bytes(files["wav"].read_bytes()[:-5000])
    failed = run(
        "features", scratch / f"{NAME}.wav", "--preset", "whisper-128", "-o", out, status=1
    )
    assert NAME in failed.stderr.decode()
    assert out.read_bytes() == kept
    assert not list(scratch.rglob("*.tmp"))


def check_decoders_side_by_side(folder, scratch, run):
    """Only a new process has tables still to make, which its threads could race for."""
    files = [
        shutil.copy(folder / "speech.short.m4a", scratch / f"{index}.m4a") for index in range(8)
    ]
    for _ in range(20):
        run("mel", *files, "--threads", "8", "-o", scratch / "mels")
        assert len({file.read_bytes() for file in (scratch / "mels").glob("*.npy")}) == 1


def check_picture(folder, scratch, run):
    picture = scratch / f"{NAME}.png"
    run("spectrogram", folder / "speech.flac", "-o", picture)
    data, packed = picture.read_bytes(), b""
    width, height = np.frombuffer(data, ">u4", 2, 16)
    at = 8
    while at < len(data):
        size = int.from_bytes(data[at : at + 4], "big")
        packed += data[at + 8 : at + 8 + size] if data[at + 4 : at + 8] == b"IDAT" else b""
        at += size + 12
    rows = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(height, 1 + 3 * width)[:, 1:]
    # Nothing but the two axes' titles lies in these margins.
    for margin in (rows[:, : 3 * 24], rows[-20:]):
        assert len(np.unique(margin)) > 50


def check_export(scratch, run):
    for language in ("spirv", "metal", "spirv"):
        run("export", "stft", "--n-fft", "64", "--language", language, "-o", scratch / "kernels")
        (step,) = json.loads((scratch / "kernels" / "manifest.json").read_text())["steps"]
        assert (scratch / "kernels" / step["file"]).stat().st_size > 1000


def check_numbers(folder):
    features = hs.features(hs.load(folder / "speech.wav", sr=16000)[0], "whisper-128")
    assert features.shape == (128, 710)
    assert abs(features.max() - features.min() - 2) < 1e-6

    y = np.random.default_rng(0).standard_normal((4, 300_000), np.float32)
    frames = np.lib.stride_tricks.sliding_window_view(y, 400, -1)[:, ::160]
    expected = np.fft.rfft(frames * np.hanning(401)[:-1]).swapaxes(-1, -2)
    for device in hs.devices():
        spectra = hs.stft(y, n_fft=400, hop_length=160, center=False, device=device)
        assert_same(spectra, expected, device, within=3e-5)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("command", nargs="?", default=shutil.which("hopsize"))
    parser.add_argument("--prepare", type=Path, metavar="SPEECH")
    arguments = parser.parse_args()
    if arguments.prepare:
        prepare(arguments.folder, arguments.prepare)

    def run(*words, status=0, **options):
        done = subprocess.run([arguments.command, *words], capture_output=True, **options)
        assert done.returncode == status, done.stderr.decode()
        return done

    listing = run("devices").stdout.decode()
    assert "leaves the back end out" not in listing, listing
    with tempfile.TemporaryDirectory() as scratch:
        check_files(arguments.folder, Path(scratch), run)
        check_decoders_side_by_side(arguments.folder, Path(scratch), run)
        check_picture(arguments.folder, Path(scratch), run)
        check_export(Path(scratch), run)
    check_numbers(arguments.folder)
    if "cuda:0" not in hs.devices():
        print("SKIPPED: CUDA, for lack of a card")
    print(f"Python {sys.version.split()[0]} on {sys.platform} does the job on {hs.devices()}")


if __name__ == "__main__":
    main()
