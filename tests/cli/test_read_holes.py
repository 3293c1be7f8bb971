"""Sound that is missing or damaged becomes silence, so that later times stay true."""

import numpy as np
import pytest
from cli_support import encode, ffmpeg, noise, rms, sweep, wav

RATE = 48000
SOUND = sweep(RATE, 5 * RATE) + noise(5 * RATE) / 50


def assert_stays_in_time(decoded, expected):
    """To the millisecond, in which Matroska counts."""
    end = len(expected) - 2000
    errors = [
        rms(decoded[end - 8000 + lag : end + lag] - expected[end - 8000 : end])
        for lag in range(-48, 49)
    ]
    assert min(errors) < 0.03


def assert_ends_in_time(decoded, expected):
    assert_stays_in_time(decoded, expected)
    assert abs(len(decoded) - len(expected)) <= 48


def damaged(path, share=1 / 3):
    content = bytearray(path.read_bytes())
    start = int(len(content) * share)
    content[start : start + 1500] = np.random.default_rng(0).bytes(1500)
    return bytes(content)


@pytest.mark.parametrize("codec", ["aac", "mp3", "flac", "libvorbis", "libopus"])
def test_a_codecs_delay_is_no_hole(decode, tmp_path, codec):
    path = encode(tmp_path / "a.mka", sweep(8000, 8000), 8000, f"-c:a {codec}")
    assert 8000 <= len(decode(path, 8000)) <= 8000 + 2048


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.m4a", ""), ("a.webm", ""), ("a.mkv", "-c:a flac"), ("a.ogg", ""), ("a.opus", "")],
)
def test_a_hole_in_the_timestamps(decode, tmp_path, name, options):
    path = encode(tmp_path / name, SOUND, RATE, rf"-af asetpts=PTS+gte(T\,2)*2/TB {options}")
    decoded = decode(path, RATE, warning="2.000 s of missing or damaged audio became silence")
    assert not decoded[int(2.2 * RATE) : 3 * RATE].any()
    assert_ends_in_time(decoded, np.pad(SOUND[:, 0], (2 * RATE, 0)))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((f"a.{kind}", "") for kind in ("m4a", "ogg", "opus", "flac", "ts", "ac3", "avi")),
        ("a.webm", "-cluster_time_limit 500"),
        ("alac.m4a", "-c:a alac"),
    ],
)
def test_damaged_bytes(decode, tmp_path, name, options):
    path = encode(tmp_path / name, SOUND, RATE, options)
    whole = decode(path, RATE)
    decoded = decode(damaged(path), RATE, warning="became silence")
    np.testing.assert_array_equal(decoded[: RATE // 2], whole[: RATE // 2])
    assert_ends_in_time(decoded, whole)


def test_a_damaged_mp3_stays_in_time(decode, tmp_path):
    path = encode(tmp_path / "a.mp3", SOUND, RATE)
    decoded = decode(damaged(path), RATE, warning="became silence")
    assert_stays_in_time(decoded, decode(path, RATE))
    # FFmpeg finds the encoder's padding by counting frames, so the last one stays whole.
    assert 0 <= len(decoded) - len(SOUND) < 1152


@pytest.mark.parametrize("film", ["", "-f lavfi -i color=size=32x32:rate=1:duration=7 -g 99"])
def test_damage_to_the_last_cluster_of_a_matroska(decode, tmp_path, film):
    options = f"{film} -c:v mpeg4 -c:a libvorbis -cluster_time_limit 9000 -cluster_size_limit 1M"
    path = encode(tmp_path / "a.mkv", SOUND, RATE, options)
    whole = decode(path, RATE)
    decoded = decode(damaged(path), RATE, warning="became silence")
    assert not decoded[3 * RATE :].any()
    assert abs(len(decoded) - len(whole)) < 1024


@pytest.mark.parametrize("options", ["-c:a libvorbis", "-c:a flac"])
def test_damage_to_the_last_page_of_an_ogg(decode, tmp_path, options):
    path = encode(tmp_path / "a.ogg", SOUND[: 3 * RATE // 2], RATE, options)
    decoded = decode(damaged(path, 0.8), RATE, warning="unknown length")
    np.testing.assert_array_equal(decoded, decode(path, RATE)[: len(decoded)])


def test_damage_to_a_stream_without_times_is_measured_by_its_bytes(decode, tmp_path):
    path = encode(tmp_path / "a.aac", SOUND, RATE)
    content = bytearray(path.read_bytes())
    content[20_000:24_000] = bytes(4000)
    decoded = decode(bytes(content), RATE, warning="became silence")
    assert abs(len(decoded) - len(decode(path, RATE))) <= 2048


def test_sound_that_starts_after_its_film(decode, tmp_path):
    film = "-f lavfi -i color=size=32x32:duration=6 -itsoffset 1 -i - -c:v mpeg4 -c:a flac"
    ffmpeg(*film.split(), tmp_path / "a.mkv", content=wav(SOUND, RATE))
    decoded = decode(tmp_path / "a.mkv", RATE, warning="first at 0.000 s")
    np.testing.assert_allclose(decoded, np.pad(SOUND[:, 0], (RATE, 0)), atol=2e-5)


@pytest.mark.parametrize("name", ["a.mka", "a.opus"])
def test_a_clock_that_was_set_makes_no_hours_of_silence(decode, tmp_path, name):
    path = encode(tmp_path / name, SOUND, RATE, r"-af asetpts=PTS+gte(T\,2)*9000/TB -c:a libopus")
    assert len(decode(path, RATE, warning="leaps by 9000 s")) == len(SOUND)
