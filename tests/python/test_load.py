"""hopsize.load against librosa.load."""

import librosa
import numpy as np
import pytest
import soundfile

import hopsize as hs
from accuracy import assert_same, error


@pytest.fixture
def stereo(speech, tmp_path):
    path = tmp_path / "à deux.flac"
    soundfile.write(path, speech[:96_000].reshape(2, -1).T, 16000)
    return path


@pytest.mark.parametrize("mono", [True, False])
@pytest.mark.parametrize("part", [{}, {"offset": 0.5, "duration": 1.25}, {"offset": 2.5}])
def test_the_files_own_rate(stereo, mono, part):
    samples, rate = hs.load(stereo, sr=None, mono=mono, **part)
    assert rate == 16000
    assert_same(samples, librosa.load(stereo, sr=None, mono=mono, **part)[0])


def test_the_default_rate_is_librosas(stereo):
    samples, rate = hs.load(str(stereo), dtype=np.float64)
    assert (rate, samples.dtype) == (22050, np.float64)
    assert error(samples, librosa.load(stereo)[0]) < 1e-5


@pytest.mark.parametrize("subtype", ["DOUBLE", "PCM_32"])
@pytest.mark.parametrize("mono", [True, False])
def test_float64_keeps_every_bit(tmp_path, subtype, mono):
    path = tmp_path / "a.wav"
    soundfile.write(path, np.random.default_rng(0).uniform(-1, 1, (5000, 2)), 8000, subtype)
    options = {"sr": None, "mono": mono, "dtype": np.float64}
    np.testing.assert_array_equal(
        hs.load(path, **options)[0], librosa.load(path, **options)[0], strict=True
    )


@pytest.mark.parametrize("rate", [8000, 16000, 48000])
@pytest.mark.parametrize("subtype", ["OPUS", "VORBIS"])
def test_ogg_has_the_rate_and_samples_of_librosa(speech, tmp_path, subtype, rate):
    path = tmp_path / "a.ogg"
    soundfile.write(path, speech[:40_002].reshape(2, -1).T, rate, subtype)
    samples, found = hs.load(path, sr=None, mono=False)
    assert found == rate
    expected = librosa.load(path, sr=None, mono=False)[0]
    np.testing.assert_allclose(samples, expected, atol=1e-4, strict=True)


def test_bad_files_and_arguments(stereo, tmp_path):
    with pytest.raises(FileNotFoundError, match="missing"):
        hs.load(tmp_path / "missing.wav")
    with pytest.raises(FileNotFoundError):
        hs.load(f"file:{stereo}")
    with pytest.raises(ValueError, match="res_type='kaiser_best'"):
        hs.load(stereo, res_type="kaiser_best")
    with pytest.raises(ValueError, match="offset=-1"):
        hs.load(stereo, offset=-1)
    stereo.write_bytes(stereo.read_bytes()[:20_000])
    with pytest.raises(OSError, match=r"à deux\.flac: .*truncated"):
        hs.load(stereo)
