"""Each command gives what the Python function of its name gives."""

import json
import re
import resource
import struct
import subprocess

import numpy as np
import pytest
import scipy.signal
import soundfile
from cli_support import chunk, noise, program, tone, wav

import hopsize as hs

RATE = 16000
STEREO = noise(24_000, 2).astype(np.float32).T
MONO = STEREO.mean(0)


@pytest.fixture(autouse=True)
def _input(tmp_path):
    (tmp_path / "in.wav").write_bytes(wav(STEREO.T))


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


COMMANDS = {
    "spectrogram": lambda y: hs.spectrogram(y),
    "spectrogram --n_fft 500 --power 1 --no-center": lambda y: hs.spectrogram(
        y, n_fft=500, power=1, center=False
    ),
    "stft --hop-length 300 --window hamming": lambda y: hs.stft(
        y, hop_length=300, window="hamming"
    ),
    "mel --n-mels 40 --htk": lambda y: hs.melspectrogram(y, sr=RATE, n_mels=40, htk=True),
    "mfcc --n-mfcc 13": lambda y: hs.mfcc(y, sr=RATE, n_mfcc=13),
    "bands --measure magnitude": lambda y: hs.bands(y, sr=RATE, measure="magnitude"),
    "features --preset lfm2-audio": lambda y: hs.features(y, "lfm2-audio"),
    "welch --nperseg 512": lambda y: hs.welch(y, RATE, nperseg=512)[1],
    "welch --peaks 3": lambda y: np.stack(hs.welch_peaks(y, k=3, fs=RATE)),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_arrays_of_the_mean_of_one_channel_or_of_all(succeed, load, command):
    for choice, signal in ("", MONO), ("--channel 1", STEREO[1]), ("--channel all", STEREO):
        succeed(f"{command} in.wav {choice} -o out.npy")
        assert_same(load(), COMMANDS[command](signal))


PRESSURE = 101_325 + 0.01 * tone(1000, RATE, 24_000)[:, 0]


@pytest.mark.parametrize("command", COMMANDS)
def test_float64_stays_float64(succeed, load, tmp_path, command):
    np.save(tmp_path / "in.npy", PRESSURE)
    (tmp_path / "in.wav").write_bytes(wav(PRESSURE[:, None], kind="float", width=8))
    for source in f"in.npy --sr {RATE}", "in.wav":
        succeed(f"{command} {source} -o out.npy")
        assert_same(load(), COMMANDS[command](PRESSURE))


@pytest.mark.parametrize(
    "command", ["welch --nperseg 512", "stft --hop-length 300 --window hamming"]
)
def test_32_bit_pcm_is_rounded_only_in_the_result(succeed, load, tmp_path, command):
    signal = 0.5 + np.round(20 * tone(1000, RATE, 24_000)) / 2**31
    (tmp_path / "in.wav").write_bytes(wav(signal, width=4))
    succeed(f"{command} in.wav -o out.npy")
    expected = COMMANDS[command](signal[:, 0])
    assert_same(load(), expected.astype("c8" if np.iscomplexobj(expected) else "f4"))


def test_float64_in_streams_tables_and_pictures(succeed, load, tmp_path):
    signal = np.tile(PRESSURE, 100)
    np.save(tmp_path / "long.npy", signal)
    succeed(f"mfcc long.npy --sr {RATE} -o out.npy")
    np.testing.assert_allclose(load(), hs.mfcc(signal, sr=RATE), atol=1e-9, strict=True)
    np.save(tmp_path / "in.npy", PRESSURE)
    for command, expected in (
        ("welch", hs.welch(PRESSURE, RATE)[1]),
        ("bands", hs.bands(PRESSURE, sr=RATE)[-1]),
    ):
        succeed(f"{command} in.npy --sr {RATE} -o out.csv")
        assert_same(np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1)[:, -1], expected)
    np.save(tmp_path / "in.npy", MONO.astype(float))
    succeed(f"bands in.npy --sr {RATE} --title a -o wide.png")
    succeed("bands in.wav --title a -o narrow.png")
    image = pytest.importorskip("PIL.Image")
    wide, narrow = (np.float32(image.open(tmp_path / n)) for n in ("wide.png", "narrow.png"))
    assert abs(wide - narrow).mean() < 0.01


def test_a_gpu_rounds_float64_only_where_that_loses_nothing(hopsize, succeed, load, tmp_path):
    if not re.search("^opencl:0", hopsize("devices").stdout, re.MULTILINE):
        pytest.skip("no usable opencl device")
    line = f"welch in.npy --sr {RATE} --nperseg 16 --device opencl -o out.npy"
    np.save(tmp_path / "in.npy", MONO.astype(float))
    succeed(line)
    np.testing.assert_allclose(load(), hs.welch(MONO, RATE, nperseg=16)[1], 1e-5, strict=True)
    np.save(tmp_path / "in.npy", PRESSURE)
    assert "use --device cpu" in hopsize(*line.split()).stderr
    line = "resample in.npy --orig-sr 3 --sr 1 --res-type sinc_interp_hann --device opencl -o y.npy"
    assert "use --device cpu" in hopsize(*line.split()).stderr


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", ">i2", "u2", "i4", "u4", "i8", "u8"])
def test_welch_takes_an_arrays_integers_at_face_value(succeed, load, tmp_path, dtype):
    signal = np.round(60 + 100 * STEREO[0]).clip(0, 127).astype(dtype)
    np.save(tmp_path / "in.npy", signal)
    succeed(f"welch in.npy --sr {RATE} -o out.npy")
    np.testing.assert_allclose(load(), scipy.signal.welch(signal, RATE)[1], 1e-4, strict=True)


def test_other_commands_take_int16_as_pcm(succeed, load, tmp_path):
    np.save(tmp_path / "in.npy", (STEREO * 32768).astype(np.int16))
    content = (tmp_path / "in.npy").read_bytes()
    succeed(f"spectrogram - --sr {RATE} --channel all -o out.npy", input=content)
    assert_same(load(), hs.spectrogram(STEREO))


@pytest.mark.parametrize(
    ("command", "function", "tolerance"),
    [
        ("features --preset whisper-128", lambda y: hs.features(y, "whisper-128"), 0),
        ("features --preset kaldi-fbank", lambda y: hs.features(y, "kaldi-fbank"), 0),
        ("features --preset lfm2-audio", lambda y: hs.features(y, "lfm2-audio"), 1e-6),
        ("mfcc", lambda y: hs.mfcc(y, sr=RATE), 1e-6),
        ("stft", hs.stft, 0),
    ],
)
def test_a_long_signal_is_streamed(succeed, load, tmp_path, command, function, tolerance):
    signal = (
        noise(2_500_000, 2).astype(np.float32).T * np.linspace(1, 0, 2_500_000, dtype="f4") ** 4
    )
    np.save(tmp_path / "in.npy", signal)
    succeed(f"{command} in.npy --sr {RATE} --channel all -o out.npy")
    expected = function(signal)
    # Statistics that are taken afterwards round differently.
    np.testing.assert_allclose(load(), expected, 0, tolerance * abs(expected).max(), strict=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.npy", "in.wav", "out.npy"]


def test_sr_resamples_audio_and_is_needed_for_an_array(hopsize, succeed, load, tmp_path):
    succeed("mel in.wav --sr 8000 -o out.npy")
    assert_same(load(), hs.melspectrogram(hs.load(tmp_path / "in.wav", sr=8000)[0], sr=8000))
    np.save(tmp_path / "in.npy", MONO)
    assert "--sr" in hopsize("mel", "in.npy", "-o", "out.npy").stderr


def test_resample_keeps_the_channels_unless_told(succeed, load, tmp_path):
    expected = hs.resample(STEREO, orig_sr=RATE, target_sr=11025)
    succeed("resample in.wav --sr 11025 -o out.wav")
    samples, rate = soundfile.read(tmp_path / "out.wav", dtype="float32")
    assert rate == 11025
    assert_same(samples.T, expected)
    succeed("resample in.wav --sr 11025 -o out.npy")
    assert_same(load(), expected)
    succeed("resample in.wav --sr 11025 --channel 1 -o out.npy")
    assert_same(load(), expected[1])
    succeed("resample in.wav --sr 11025 --mono --res-type sinc_interp_kaiser -o out.npy")
    assert_same(
        load(), hs.resample(MONO, orig_sr=RATE, target_sr=11025, res_type="sinc_interp_kaiser")
    )


def test_resample_takes_an_array_and_its_rate(hopsize, succeed, load, tmp_path):
    np.save(tmp_path / "in.npy", MONO.astype(np.float64))
    succeed("resample in.npy --orig-sr 360 --sr 250 -o out.npy")
    assert_same(load(), hs.resample(MONO.astype(np.float64), orig_sr=360, target_sr=250))
    assert "--orig-sr" in hopsize("resample", "in.npy", "--sr", 250, "-o", "out.npy").stderr
    assert "--sr=0.5" in hopsize("resample", "in.wav", "--sr", 0.5, "-o", "out.npy").stderr


@pytest.mark.parametrize("flag", ["--sr", "--input-sr"])
def test_features_of_an_array_at_another_rate(succeed, load, tmp_path, flag):
    np.save(tmp_path / "in.npy", MONO)
    succeed(
        f"features in.npy --preset whisper-80 {flag} 48000 --res-type sinc_interp_hann -o out.npy"
    )
    assert_same(load(), hs.features(MONO, "whisper-80", sr=48000, res_type="sinc_interp_hann"))


def test_two_rates_of_one_array_must_agree(hopsize, tmp_path):
    np.save(tmp_path / "in.npy", MONO)
    arguments = "features in.npy --preset whisper-80 --sr 48000 --input-sr 8000 -o out.npy"
    assert "--input-sr 8000 and --sr" in hopsize(*arguments.split()).stderr
    assert not (tmp_path / "out.npy").exists()


def test_band_tables(succeed, tmp_path):
    expected = hs.bands(STEREO, sr=RATE, edges=(0, 250.5, 8000))
    times = np.arange(expected.shape[-1]) * 512 / RATE
    succeed("bands in.wav --edges 0,250.5,8000 --channel 0 -o out.csv")
    assert (tmp_path / "out.csv").read_text().startswith("time,0-250.5 Hz,250.5-8000 Hz\n")
    table = np.loadtxt(tmp_path / "out.csv", np.float32, delimiter=",", skiprows=1)
    assert_same(table, np.vstack([times, expected[0]], dtype=np.float32).T)
    succeed("bands in.wav --edges 0,250.5,8000 --channel all -o out.json")
    frames = json.loads((tmp_path / "out.json").read_text())["frames"]
    assert [frame["time"] for frame in frames] == times.tolist()
    assert_same(np.float32([frame["levels"] for frame in frames]), expected.transpose(2, 0, 1))


def test_density_tables(succeed, tmp_path):
    frequencies, psd = hs.welch(MONO, RATE)
    succeed("welch in.wav -o out.csv")
    table = np.loadtxt(tmp_path / "out.csv", np.float32, delimiter=",", skiprows=1)
    assert_same(table.T, np.float32([frequencies, psd]))
    succeed("welch in.wav -o out.json")
    result = json.loads((tmp_path / "out.json").read_text())
    assert_same(np.float32([result["frequencies"], result["psd"]]), table.T)


def test_peaks_as_a_table_and_as_strict_json(succeed, tmp_path):
    (tmp_path / "in.wav").write_bytes(wav(tone(1000, RATE, 8000) + tone(3000, RATE, 8000) / 10))
    lines = succeed("welch in.wav --peaks 2").stdout.splitlines()
    assert [line.split()[:2] for line in lines] == [
        ["rank", "frequency"],
        ["1", "1000"],
        ["2", "3000"],
    ]
    succeed("welch in.wav --peaks 200 -o out.json")
    result = json.loads((tmp_path / "out.json").read_text(), parse_constant=pytest.fail)
    assert result["frequencies"][0] == 1000
    assert result["frequencies"][-1] is None


@pytest.mark.parametrize("order", [np.asfortranarray, np.ascontiguousarray])
@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_invert(succeed, load, tmp_path, order, dtype):
    spectra = hs.stft(np.tile(STEREO, 12), n_fft=512, hop_length=100).astype(dtype)
    np.save(tmp_path / "in.npy", order(spectra))
    succeed(f"invert in.npy --hop-length 100 --sr {RATE} -o out.wav")
    samples, rate = soundfile.read(tmp_path / "out.wav", dtype=spectra.real.dtype)
    assert rate == RATE
    assert_same(samples.T, hs.istft(spectra, hop_length=100))
    for length in 1000, 288_100, 2_000_000:
        succeed(f"invert in.npy --hop-length 100 --length {length} -o out.npy")
        assert_same(load(), hs.istft(spectra, hop_length=100, length=length))


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("invert spectra.npy -o out.wav", 2, "--sr"),
        ("invert real.npy -o out.npy", 1, "must be complex"),
        ("invert spectra.npy --n-fft 64 -o out.npy", 1, "needs 33 bins"),
        ("invert spectra.npy --hop-length 99 -o out.npy", 2, "hop_length=99"),
        ("mel stereo.npy --sr 16000 -o out.npy", 1, "looks like [samples, channels]"),
        ("welch many.npy --sr 16000 -o out.npy", 1, "its transpose"),
        ("mel int32.npy --sr 16000 -o out.npy", 1, "full scale"),
        ("welch in.wav --nperseg 32768", 1, "has 24000 samples"),
        ("mel in.wav -o out.csv", 2, ".npy, .png, .svg"),
        ("bands in.wav --edges 0,1,2 -o out.csv", 2, "holds no bin"),
        ("spectrogram in.wav --axis log --fmin 0 -o out.png", 2, "above 0"),
        ("spectrogram in.wav --width 9999 -o out.png", 2, "320 to 8192"),
        ("tune --device cpu whisper-80", 2, "must be a GPU"),
    ],
)
def test_refusals(hopsize, tmp_path, line, status, cause):
    np.save(tmp_path / "spectra.npy", np.ones((9, 5), np.complex64))
    np.save(tmp_path / "real.npy", np.ones((9, 5)))
    np.save(tmp_path / "stereo.npy", STEREO.T)
    np.save(tmp_path / "many.npy", np.ones((2000, 128), np.int16))
    np.save(tmp_path / "int32.npy", np.ones(5000, np.int32))
    result = hopsize(*line.split())
    assert result.returncode == status
    assert cause in result.stderr
    assert not list(tmp_path.glob("*out*"))


@pytest.mark.parametrize(
    "line",
    ["features --preset whisper-80 -o out.npy", "bands -o out.csv", "spectrogram -o out.png"],
)
def test_eleven_hours_take_little_memory(tmp_path, line):
    data_bytes = 11 * 3600 * RATE * 2
    header = wav(noise(0), data_size=data_bytes)[12:]
    with (tmp_path / "in.wav").open("wb") as file:
        file.write(chunk(b"RIFF", b"WAVE" + header, 4 + len(header) + data_bytes))
        # Silence that takes no room on the disk.
        file.truncate(file.tell() + data_bytes - 2)
        file.seek(0, 2)
        file.write(struct.pack("<h", 9999))
    limit = (300_000_000, 300_000_000)
    subprocess.run(
        [program("hopsize"), *line.split(), "in.wav", "--threads", "2"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, limit),
        check=True,
    )
    (output,) = tmp_path.glob("out.*")
    if output.suffix == ".npy":
        features = np.load(output, mmap_mode="r")
        assert features.shape == (80, 3_960_000)
        assert features[:, -1].min() > features[:, -3].max()
    else:
        assert output.stat().st_size > 5000
    output.unlink()
