"""hopsize.load against librosa.load."""

import io
import os
import types

import librosa
import numpy as np
import pytest
import soundfile

import hopsize as hs
from accuracy import assert_same, error

PARTS = [
    {"offset": 0.50004, "duration": 1.25004},
    {"offset": 2.5},
    {"offset": -0.70004},
    {"offset": -2, "duration": 0.5},
]


@pytest.fixture
def stereo(speech, tmp_path):
    path = tmp_path / "à deux.flac"
    soundfile.write(path, speech[:96_000].reshape(2, -1).T, 16000)
    return path


@pytest.mark.parametrize("mono", [True, False])
@pytest.mark.parametrize("part", [{}, *PARTS])
def test_the_files_own_rate(stereo, mono, part):
    samples, rate = hs.load(stereo, sr=None, mono=mono, **part)
    assert rate == 16000
    assert_same(samples, librosa.load(stereo, sr=None, mono=mono, **part)[0])


def test_the_default_rate_is_librosas(stereo):
    samples, rate = hs.load(str(stereo), dtype=np.float64)
    assert (rate, samples.dtype) == (22050, np.float64)
    assert error(samples, librosa.load(stereo)[0]) < 2e-3


@pytest.mark.parametrize("mono", [True, False])
@pytest.mark.parametrize("part", PARTS)
def test_a_part_is_cut_out_before_it_is_resampled(stereo, mono, part):
    cut = librosa.load(stereo, sr=None, mono=mono, **part)[0]
    assert_same(
        hs.load(stereo, mono=mono, **part)[0], hs.resample(cut, orig_sr=16000, target_sr=22050)
    )


def test_a_part_is_kept_within_the_file(stereo):
    assert_same(hs.load(stereo, offset=-1e300)[0], hs.load(stereo)[0])
    for part in ({"offset": 3}, {"offset": 1e308}, {"duration": 0}):
        assert hs.load(stereo, mono=False, **part)[0].shape == (2, 0)


class Trickle(io.BytesIO):
    """Gives less than it is asked for, as a raw stream may."""

    def read(self, size=-1):
        return super().read(min(size, 1000))


def unseekable(content):
    return types.SimpleNamespace(read=io.BytesIO(content).read)


@pytest.mark.parametrize("hold", [bytes, bytearray, memoryview, io.BytesIO, Trickle, unseekable])
@pytest.mark.parametrize("kind", ["wav", "flac", "ogg", "mp3"])
def test_a_file_in_memory(speech, tmp_path, kind, hold):
    path = tmp_path / f"a.{kind}"
    soundfile.write(path, speech[:80_000], 16000)
    for part in ({}, {"offset": -1}):
        assert_same(hs.load(hold(path.read_bytes()), **part)[0], hs.load(path, **part)[0])
    assert hs.info(hold(path.read_bytes())) == (16000, 1, 80_000)


def test_bytes_may_hold_a_path(stereo):
    assert_same(hs.load(os.fsencode(stereo))[0], hs.load(stereo)[0])
    with pytest.raises(FileNotFoundError):
        hs.load(os.fsencode(stereo) + b".absent")


def test_a_file_object_is_read_from_its_position_and_left_there(stereo):
    file = io.BytesIO(b"prefix" + stereo.read_bytes())
    file.seek(6)
    assert hs.info(file).duration == 3
    assert_same(hs.load(file)[0], hs.load(stereo)[0])
    assert file.tell() == 6
    file.read()
    with pytest.raises(OSError, match=r"call seek\(0\)"):
        hs.load(file)


@pytest.mark.parametrize("kind", ["wav", "flac", "ogg", "mp3"])
def test_a_file_objects_error_comes_through(tmp_path, kind):
    class Failing(Trickle):
        def read(self, size=-1):
            if self.tell() > len(self.getvalue()) * 0.9:
                raise ConnectionResetError
            return super().read(size)

    path = tmp_path / f"a.{kind}"
    soundfile.write(path, np.random.default_rng(0).uniform(-1, 1, 400_000), 16000)
    with pytest.raises(ConnectionResetError):
        hs.load(Failing(path.read_bytes()))


@pytest.mark.parametrize(
    ("source", "kind", "words"),
    [
        (lambda: bytes(1 << 20), OSError, "<bytes>: is not audio"),
        (lambda: b"<html>" * 500, OSError, "<bytes>: is not audio"),
        (lambda: b"", OSError, "is empty"),
        (lambda: "UklG" * 100_000, ValueError, "too long for a name"),
        (lambda: {"bytes": bytes(1 << 20)}, ValueError, "of type dict"),
        (lambda: io.StringIO("RIFF"), ValueError, "binary mode"),
    ],
)
def test_what_is_no_audio_gets_a_short_error(source, kind, words):
    for function in (hs.load, hs.info):
        with pytest.raises(kind, match=words) as caught:
            function(source())
        assert len(str(caught.value)) < 150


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
    with pytest.raises(ValueError, match=r"res_type=.kaiser_best."):
        hs.load(stereo, res_type="kaiser_best")
    with pytest.raises(ValueError, match="duration=-1"):
        hs.load(stereo, duration=-1)
    with pytest.raises(ValueError, match="offset=nan"):
        hs.load(stereo, offset=np.nan)
    stereo.write_bytes(stereo.read_bytes()[:20_000])
    with pytest.raises(OSError, match=r"à deux\.flac: .*truncated"):
        hs.load(stereo)
