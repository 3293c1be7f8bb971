"""A part of a file has the very samples of the whole, and `info` has its length."""

import io
import os
import threading

import numpy as np
import pytest
from cli_support import encode, noise, sweep, wav

import hopsize as hs

pytestmark = pytest.mark.filterwarnings("ignore:.*(damaged|its header declares)")


def sound(rate, seconds=3):
    """Its bursts make encoders change their windows and bit rates."""
    frames = rate * seconds + 7
    bursts = np.arange(frames)[:, None] % 9000 < 700
    return sweep(rate, frames) + noise(frames, 2) * np.where(bursts, 0.5, 0.01)


def assert_parts_are_slices(source):
    whole, rate = hs.load(source, sr=None, mono=False)
    assert hs.info(source) == (rate, *whole.shape)
    seconds = whole.shape[1] / rate
    for offset in [*np.linspace(0.01, seconds + 0.01, 12), -0.01, -1.1]:
        part = hs.load(source, sr=None, mono=False, offset=offset, duration=0.2)[0]
        expected = whole[:, int(offset * rate) :][:, : int(0.2 * rate)]
        np.testing.assert_array_equal(part, expected, f"at {offset} s", strict=True)


@pytest.mark.parametrize(
    ("name", "rate", "options"),
    [
        *((f"a.{kind}", 44100, "") for kind in ("wav", "flac", "mp3", "ogg", "m4a", "aac")),
        *((f"a.{kind}", 16000, "") for kind in ("aiff", "w64", "opus", "webm", "ts")),
        ("a.wav", 8000, "-c:a adpcm_ima_wav"),
        ("a.flac", 16000, "-sample_fmt s32"),
        ("streamed.wav", 16000, "-seekable 0"),
        ("streamed.flac", 16000, "-seekable 0"),
        ("a.mp3", 48000, "-b:a 32k"),
        ("a.mp3", 24000, "-b:a 8k"),
        ("a.mp3", 8000, "-q:a 5 -write_xing 0"),
        ("a.mp2", 32000, ""),
        *((f"hole.{kind}", 16000, r"-af asetpts=PTS+gte(T\,1)/TB") for kind in ("ogg", "m4a")),
    ],
)
def test_every_format(tmp_path, name, rate, options):
    assert_parts_are_slices(encode(tmp_path / name, sound(rate), rate, options))


@pytest.mark.parametrize("filler", [bytes, np.random.default_rng(0).bytes])
@pytest.mark.parametrize("name", ["a.flac", "a.mp3", "a.ogg", "a.opus"])
def test_a_damaged_file(tmp_path, name, filler):
    options = "-q:a 4" if name == "a.mp3" else ""
    content = bytearray(encode(tmp_path / name, sound(32000, 4), 32000, options).read_bytes())
    middle = len(content) * 2 // 5
    content[middle : middle + 3000] = filler(3000)
    assert_parts_are_slices(content)


@pytest.mark.parametrize("kind", ["mp3", "ogg"])
def test_joined_files(tmp_path, kind):
    parts = [encode(tmp_path / f"{n}.{kind}", sound(32000, n), 32000) for n in (1, 2)]
    assert_parts_are_slices(b"".join(part.read_bytes() for part in parts))


@pytest.mark.parametrize("seconds", [(3, 3), (3, 3, 3, 3), (2, 9), (9, 2), (30, 31)])
@pytest.mark.parametrize("volume", [0, 0.001, -1])
def test_joined_flacs_are_read_as_the_first(tmp_path, seconds, volume):
    parts = [
        encode(tmp_path / f"{n}.flac", sound(16000, length) * (volume if n else 1), 16000)
        for n, length in enumerate(seconds)
    ]
    joined = b"".join(part.read_bytes() for part in parts)
    np.testing.assert_array_equal(hs.load(joined, sr=None)[0], hs.load(parts[0], sr=None)[0])
    assert_parts_are_slices(joined)


def test_times_hold_after_a_change_of_rate(tmp_path):
    first, second = (encode(tmp_path / f"{r}.ogg", sound(r)[: 2 * r], r) for r in (32000, 8000))
    joined = first.read_bytes() + second.read_bytes()
    assert hs.info(joined) == (32000, 2, 128_000)
    np.testing.assert_array_equal(
        hs.load(joined, sr=8000, offset=2.5, duration=1)[0],
        hs.load(second, sr=None)[0][4000:12000],
    )


def test_a_wav_whose_header_declares_too_little():
    assert_parts_are_slices(wav(noise(48_000, 2), data_size=40_000))


def test_a_pipe_has_an_end_to_count_from(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[wav(noise(48_000))], daemon=True).start()
    np.testing.assert_array_equal(hs.load(pipe, sr=None, offset=-1)[0], noise(48_000)[-16000:, 0])


@pytest.mark.parametrize("kind", ["wav", "flac", "mp3", "ogg"])
def test_a_cut_is_found_by_what_reaches_it(tmp_path, kind):
    content = encode(tmp_path / f"a.{kind}", sound(16000, 6), 16000).read_bytes()
    cut = content[: len(content) * 2 // 3]
    np.testing.assert_array_equal(hs.load(cut, duration=1)[0], hs.load(content, duration=1)[0])
    for offset in (5, -1):
        with pytest.raises(OSError, match="truncated"):
            hs.load(cut, offset=offset)
    with pytest.raises(OSError, match="truncated"):
        hs.info(cut)


@pytest.mark.parametrize("kind", ["wav", "flac"])
def test_seeking_leaves_most_of_a_file_unread(tmp_path, kind):
    class Counted(io.BytesIO):
        given = 0

        def read(self, size=-1):
            piece = super().read(size)
            self.given += len(piece)
            return piece

    content = encode(tmp_path / f"a.{kind}", noise(3_000_000, 2), 48000).read_bytes()
    for read in (hs.info, lambda file: hs.load(file, offset=-20, duration=1)):
        read(file := Counted(content))
        assert file.given < len(content) / 4
