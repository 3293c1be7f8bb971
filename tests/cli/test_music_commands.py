"""`chroma` and `cqt` against the Python functions."""

import numpy as np
import pytest
from cli_support import tone, wav

import hopsize as hs


@pytest.fixture
def y(tmp_path):
    """A fifth, a little sharp."""
    samples = np.round((tone(445, 22050, 30_000) + tone(666, 22050, 30_000)) * 16384) / 32768
    (tmp_path / "a.wav").write_bytes(wav(samples, 22050))
    return samples[:, 0].astype(np.float32)


@pytest.mark.parametrize(
    ("line", "function", "options"),
    [
        ("chroma", hs.feature.chroma_stft, {}),
        ("chroma --tuning 0.1 --norm 2", hs.feature.chroma_stft, {"tuning": 0.1, "norm": 2}),
        ("chroma --cqt", hs.feature.chroma_cqt, {}),
        ("chroma --cqt --bins-per-octave 12", hs.feature.chroma_cqt, {"bins_per_octave": 12}),
        ("cqt", hs.cqt, {}),
        (
            "cqt --tuning auto --fmin 110 --n-bins 40",
            hs.cqt,
            {"tuning": None, "fmin": 110, "n_bins": 40},
        ),
    ],
)
def test_arrays(succeed, tmp_path, y, line, function, options):
    succeed(f"{line} a.wav -o a.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), function(y, **options), strict=True)


@pytest.mark.usefixtures("y")
@pytest.mark.parametrize("command", ["chroma", "cqt"])
def test_pictures(succeed, tmp_path, command):
    succeed(f"{command} a.wav --width 400 --height 200 -o a.png")
    assert (tmp_path / "a.png").read_bytes()[16:24] == (400).to_bytes(4, "big") + (200).to_bytes(
        4, "big"
    )


@pytest.mark.usefixtures("y")
@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("chroma --n-bins 36", "--n-bins needs --cqt"),
        ("chroma --cqt --n-fft 512", "--n-fft must not be combined with --cqt"),
        ("cqt --n-bins 120", "half of sr=22050"),
    ],
)
def test_refusals(hopsize, tmp_path, line, words):
    result = hopsize(*line.split(), "a.wav", "-o", "a.npy")
    assert result.returncode != 0
    assert words in result.stderr
    assert not (tmp_path / "a.npy").exists()


def test_describe_writes_a_table(succeed, load, tmp_path, y):
    succeed("describe a.wav -o out.csv")
    table = np.genfromtxt(tmp_path / "out.csv", delimiter=",", names=True, dtype=np.float32)
    assert len(table.dtype.names) == 7
    np.testing.assert_allclose(table["time"], np.arange(59) * 512 / 22050, atol=1e-6)
    for name, values in hs.descriptors(y, table.dtype.names[1:]).items():
        np.testing.assert_array_equal(table[name], values[0])
    succeed("describe a.wav --spectral-contrast --contrast-bands 3 -o out.npy")
    np.testing.assert_array_equal(load(), hs.feature.spectral_contrast(y, n_bands=3, top_db=None))


@pytest.mark.parametrize("order", [np.ascontiguousarray, np.asfortranarray])
def test_invert_finds_phases(succeed, load, tmp_path, y, order):
    powers = hs.spectrogram(np.stack([y, y[::-1] / 2]), n_fft=512)
    np.save(tmp_path / "in.npy", order(powers))
    succeed("invert in.npy --power 2 --n-iter 60 -o out.npy")
    gap = hs.spectrogram(load(), n_fft=512, power=1) - np.sqrt(powers)
    assert np.linalg.norm(gap) < 0.15 * np.linalg.norm(np.sqrt(powers))
