import os
import re
import socket
import struct
import warnings
from pathlib import Path

import numpy as np
import pytest
from cli_support import CHECKOUT, encode, noise, rms, sweep, tone

VIDEO = "-f lavfi -i color=size=32x32:duration=4 -c:v mpeg4"
COVER = (
    "-f lavfi -i color=size=32x32:duration=0.04 -map 0 -map 1 -c:v png -disposition:v attached_pic"
)

LOSSLESS = {
    "a.flac": "",
    "a.aiff": "",
    "a.au": "",
    "a.caf": "",
    "alac.caf": "-c:a alac",
    "a.avi": "-c:a pcm_s16le",
    "a.w64": "",
    "a.wv": "",
    "rf64.wav": "-rf64 always",
    "alac.m4a": "-c:a alac",
    "cover.flac": COVER,
    "video.mkv": f"{VIDEO} -c:a flac",
    "video.mov": f"{VIDEO} -c:a pcm_s16le -movflags faststart",
}
LOSSY = {
    "a.mp3": "",
    "a.ogg": "",
    "a.opus": "",
    "a.m4a": "",
    "a.webm": "",
    "cover.mp3": COVER,
    "video.mp4": f"{VIDEO} -movflags faststart",
}


def assert_truncated_when_cut(decode, path):
    whole = path.read_bytes()
    for share in (0.5, 0.9):
        path.write_bytes(whole[: int(len(whole) * share)])
        with pytest.raises(ValueError, match="truncated"):
            decode(path)


@pytest.mark.parametrize("name", LOSSLESS)
def test_lossless_formats_are_exact_or_truncated(decode, tmp_path, name):
    samples = noise(50_000, 2)
    path = encode(tmp_path / name, samples, 16000, LOSSLESS[name])
    np.testing.assert_array_equal(decode(path), samples.mean(axis=1))
    assert_truncated_when_cut(decode, path)


@pytest.mark.parametrize("name", LOSSY)
def test_lossy_formats_are_in_time_or_truncated(decode, tmp_path, name):
    path = encode(tmp_path / name, sweep(48000, 140_003), 48000, LOSSY[name])
    assert rms(decode(path, 48000) - sweep(48000, 140_003)[:, 0]) < 0.025
    assert_truncated_when_cut(decode, path)


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg", "a.m4a"])
@pytest.mark.parametrize(("rate", "length"), [(16000, 300), (16000, 8000), (44100, 30 * 1024 + 5)])
def test_lossy_formats_have_their_exact_length(decode, tmp_path, name, rate, length):
    decoded = decode(encode(tmp_path / name, sweep(rate, length), rate), rate)
    assert len(decoded) == length
    assert rms(decoded - sweep(rate, length)[:, 0]) < 0.05


def test_an_mp3_without_a_xing_header_is_read_to_its_end(decode, tmp_path):
    samples = np.vstack([noise(8000), np.zeros((40_000, 1))])
    path = encode(tmp_path / "a.mp3", samples, 16000, "-q:a 0 -write_xing 0")
    # Nothing tells of the encoder's delay and padding.
    assert 0 <= len(decode(path)) - 48_000 - 1105 < 576


def test_chained_ogg_streams_are_all_read(decode, decode_bytes, tmp_path):
    parts = [
        encode(tmp_path / "a.ogg", sweep(16000, 8000), 16000),
        encode(tmp_path / "b.opus", noise(20_001, 2), 16000),
        encode(tmp_path / "c.ogg", sweep(44100, 4410), 44100),
    ]
    parts.append(parts[-1])
    decoded = decode_bytes(b"".join(part.read_bytes() for part in parts))
    assert len(decoded) == 8000 + 20_001 + 2 * 1600
    np.testing.assert_array_equal(decoded[:28_001], np.hstack([decode(p) for p in parts[:2]]))


def test_flac_samples_may_spell_a_frame_header(decode_bytes):
    def checksum(content, polynomial, bits):
        value = 0
        for byte in content:
            value ^= byte << (bits - 8)
            for _ in range(8):
                value = value << 1 ^ (polynomial if value >> (bits - 1) else 0)
        return value.to_bytes(bits // 8, "big")

    def header(number):
        fields = bytes([0xFF, 0xF8, 0xC5, 0x08, number])
        return fields + checksum(fields, 0x107, 8)

    stored = bytearray(np.round(noise(3 * 4096) * 32768).astype(">i2").tobytes())
    stored[10_000:10_006] = header(2)
    layout = 16000 << 44 | 15 << 36 | 3 * 4096
    content = b"fLaC\x80\0\0\x22" + struct.pack(">HH6xQ16x", 4096, 4096, layout)
    for number in range(3):
        verbatim = header(number) + b"\2" + stored[8192 * number : 8192 * (number + 1)]
        content += verbatim + checksum(verbatim, 0x18005, 16)
    np.testing.assert_array_equal(decode_bytes(content), np.frombuffer(stored, ">i2") / 32768)


@pytest.mark.parametrize("name", ["a.flac", "a.mp3", "a.ogg", "a.webm", "a.m4a", "a.aiff"])
def test_pipes_give_what_files_give(decode, tmp_path, name):
    path = encode(tmp_path / name, noise(48_000), 48000)
    whole = path.read_bytes()
    np.testing.assert_array_equal(decode(whole), decode(path))
    with pytest.raises(ValueError, match="truncated"):
        decode(whole[: len(whole) * 3 // 4])


def test_a_tag_after_a_flac_is_no_damage(decode, tmp_path):
    content = encode(tmp_path / "a.flac", noise(50_000), 16000).read_bytes()
    np.testing.assert_array_equal(decode(content + b"TAG" + bytes(125)), noise(50_000)[:, 0])


def test_an_aiff_streamed_by_sox_is_read_whole(decode, tmp_path):
    content = bytearray(encode(tmp_path / "a.aiff", noise(5000), 16000).read_bytes())
    for mark, offset, value in ((b"COMM", 10, 0x7F000000 // 2), (b"SSND", 4, 0x7F000008)):
        struct.pack_into(">I", content, content.index(mark) + offset, value)
    np.testing.assert_array_equal(decode(bytes(content)), noise(5000)[:, 0])


def test_the_rate_may_change_midway(decode, tmp_path):
    bare = "-write_xing 0 -id3v2_version 0"
    parts = [encode(tmp_path / f"{r}.mp3", tone(1000, r, r), r, bare) for r in (32000, 48000)]
    decoded = decode(b"".join(part.read_bytes() for part in parts))
    assert 32000 <= len(decoded) < 34500
    for part in (decoded[4000:12000], decoded[-12000:-4000]):
        assert np.abs(np.fft.rfft(part)).argmax() == 500


def test_a_silent_film_has_no_audio(decode, tmp_path):
    with pytest.raises(ValueError, match="no audio stream"):
        decode(encode(tmp_path / "a.mp4", noise(100), 16000, f"{VIDEO} -an"))


@pytest.mark.parametrize("name", ["a.wav", "a.mp3", "a.ul", "a.gsm"])
@pytest.mark.parametrize("kind", ["text", "random"])
def test_a_name_does_not_make_audio(decode, tmp_path, name, kind):
    content = b"Not audio.\n" * 500 if kind == "text" else np.random.default_rng(0).bytes(50_000)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match="not audio"):
        decode(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("{url}", None),
        ("concat:{url}", None),
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"),
        ("a.txt", "ffconcat version 1.0\nfile '{url}'\n"),
    ],
)
def test_nothing_leads_to_the_network(decode, tmp_path, name, content):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3"
        if content:
            (tmp_path / name).write_text(content.format(url=url))
        with pytest.raises(ValueError, match=r"playlist|not audio|not URLs"):
            decode(tmp_path / name if content else name.format(url=url))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


COLLECTION = Path(os.environ.get("HOPSIZE_TEST_DATA", CHECKOUT.parent / "shared/data")) / "formats"
UNREADABLE = {"36bit": "36-bit", "45bit": "45-bit", "53bit": "53-bit"}
# soundfile cannot read these. The rate, and the length.
UNJUDGED = {
    "full.m4a": (44100, 44100),
    "full.alac.m4a": (44100, 44100),
    "image.m4a": (44100, 47104),
    "22-12-bit-per-sample.flac": (44100, 218666),
    "45-no-total-number-of-samples-set.flac": (48000, 336410),
}


def independent_samples(path):
    if path.parent.name == "scipy" and "ulaw" not in path.name:
        wavfile = pytest.importorskip("scipy.io.wavfile")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", wavfile.WavFileWarning)
            rate, samples = wavfile.read(path)
        if samples.dtype.kind != "f":
            samples = samples / 2.0 ** (8 * samples.itemsize - 1) - (samples.dtype.kind == "u")
    else:
        samples, rate = pytest.importorskip("soundfile").read(path)
    return rate, samples.reshape(len(samples), -1).mean(axis=1)


@pytest.mark.parametrize(
    "path", sorted(COLLECTION.glob("*/*")) or [None], ids=lambda p: p and p.name
)
def test_files_from_other_programs(decode, path):
    if path is None:
        pytest.skip("no collection of audio formats; HOPSIZE_TEST_DATA names one")
    if causes := [cause for mark, cause in UNREADABLE.items() if mark in path.name]:
        with pytest.raises(ValueError, match=causes[0]):
            decode(path)
    elif path.name in UNJUDGED:
        rate, length = UNJUDGED[path.name]
        assert len(decode(path, rate)) == length
    else:
        rate, expected = independent_samples(path)
        tolerance = 1e-5 if re.search("mp3|mpeg|ogg|opus", path.name) else 1e-7
        np.testing.assert_allclose(decode(path, rate), expected, atol=tolerance)
