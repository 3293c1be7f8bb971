import struct

import numpy as np
import pytest
from cli_support import chunk, noise, sample_bytes, tone, wav

TAGS = chunk(b"LIST", b"INFO" + chunk(b"INAM", b"a title\0"))

FORMS = {
    "16-bit": {},
    "24-bit": {"width": 3},
    "32-bit": {"width": 4},
    "64-bit": {"width": 8},
    "20 bits in 24": {"width": 3, "bits": 20},
    "float": {"kind": "float", "width": 4},
    "double": {"kind": "float", "width": 8},
    "extensible": {"valid_bits": 16},
    "extensible float": {"kind": "float", "width": 4, "valid_bits": 32},
    "extensible, 24 bits in 32": {"width": 4, "valid_bits": 24},
    "extensible, 16 bits in 32": {"width": 4, "valid_bits": 16},
    "18-byte format": {"format_tail": bytes(2)},
    "40-byte format": {"format_tail": struct.pack("<H", 22) + bytes(22)},
    "junk first": {"before": chunk(b"JUNK", bytes(28))},
    "long odd junk first": {"before": chunk(b"JUNK", bytes(300_001))},
    "tags last": {"after": TAGS},
    "streamed, size 0": {"data_size": 0},
    "streamed by ffmpeg": {"data_size": 0xFFFFFFFF},
    "streamed by sox": {"data_size": 0x7FFFF000},
    "streamed by arecord": {"data_size": 0x80000000},
    "streamed, a billion samples": {"data_size": 4_000_000_000},
    "streamed, size 2e9": {"data_size": 2_000_000_000},
    "streamed, size 2^30 - 1": {"data_size": 0x3FFFFFFF},
    "streamed floats": {"kind": "float", "width": 4, "data_size": 0x7FFFFFFF},
    "streamed, 24 bits in 32": {"width": 4, "valid_bits": 24, "data_size": 0},
    "streamed, 64-bit": {"width": 8, "data_size": 0},
    "very long junk first": {"before": chunk(b"JUNK", bytes(1_100_000))},
    "long tags last": {"after": chunk(b"id3 ", bytes(range(256)) * 100)},
    "padding last": {"after": bytes(500)},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_read_whole(decode_bytes, form):
    samples = noise(40_001, 2)
    np.testing.assert_array_equal(decode_bytes(wav(samples, **FORMS[form])), samples.mean(axis=1))


def test_8_bit_samples_are_unsigned(decode_bytes):
    samples = np.arange(-128, 127)[:, None] / 128
    np.testing.assert_array_equal(decode_bytes(wav(samples, width=1)), samples[:, 0])


@pytest.mark.parametrize("channels", [1, 3, 6, 100])
def test_channels_count_equally(decode_bytes, channels):
    samples = noise(3000, channels)
    np.testing.assert_allclose(decode_bytes(wav(samples)), samples.mean(axis=1), atol=1e-7)


@pytest.mark.parametrize("missing", [1, 2, 30_000])
def test_a_cut_file_is_truncated(decode_bytes, missing):
    whole = wav(noise(20_000))
    with pytest.raises(ValueError, match=f"truncated.* {len(whole)} .* {len(whole) - missing};"):
        decode_bytes(whole[:-missing])


@pytest.mark.parametrize(
    ("size", "warning"),
    [(1_234_567_890, "truncated, unless"), (50_000_000, "truncated, unless"), (640, "more follow")],
)
def test_any_other_untrue_size_is_read_with_a_warning(decode_bytes, size, warning):
    samples = noise(20_000)
    decoded = decode_bytes(wav(samples, data_size=size), warning=warning)
    np.testing.assert_array_equal(decoded, samples[:, 0])


@pytest.mark.parametrize("kept", [12, 22, 30, 36, 40, 44])
def test_a_cut_header_is_refused(decode_bytes, kept):
    with pytest.raises(ValueError, match=r"truncated|not audio|no samples"):
        decode_bytes(wav(noise(100))[:kept])


def test_big_endian_samples(decode_bytes):
    header = struct.pack(">4sI4s4sI", b"RIFX", 236, b"WAVE", b"fmt ", 16)
    header += struct.pack(">HHIIHH4sI", 1, 1, 16000, 32000, 2, 16, b"data", 200)
    samples = np.frombuffer(sample_bytes(noise(100), "int", 2), "<i2").byteswap().tobytes()
    np.testing.assert_array_equal(decode_bytes(header + samples), noise(100)[:, 0])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(wav(noise(100), width=5, bits=36), "36-bit", id="36-bit"),
        pytest.param(wav(noise(100), width=4, bits=24), "4-byte slots", id="ambiguous"),
        pytest.param(wav(noise(100), rate=1), "is 1 Hz", id="absurd rate"),
        pytest.param(wav(noise(0)), "no samples", id="no samples"),
        pytest.param(wav(noise(0), after=TAGS), "no samples", id="only tags"),
    ],
)
def test_unreadable_forms_name_their_cause(decode_bytes, content, cause):
    with pytest.raises(ValueError, match=cause):
        decode_bytes(content)


def test_nan_samples_get_a_warning(decode):
    samples = noise(100)
    samples[7] = np.nan
    decoded = decode(wav(samples, kind="float", width=4), warning="NaN")
    np.testing.assert_array_equal(decoded, samples[:, 0])


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 48000, 192000])
def test_resampling_keeps_a_tone_in_level_and_time(decode, rate):
    decoded = decode(wav(tone(3000, rate, rate), rate, kind="float", width=4))
    np.testing.assert_allclose(decoded[500:-500], tone(3000, 16000, 16000)[500:-500, 0], atol=1e-4)


def test_resampling_lets_nothing_alias(decode):
    decoded = decode(wav(tone(8100, 44100, 44100), 44100, kind="float", width=4))
    assert np.abs(decoded[500:-500]).max() < 1e-5


@pytest.mark.parametrize("frames", [1, 2, 5, 441, 442, 50_001])
def test_resampled_length_is_rounded_up(decode, frames):
    assert len(decode(wav(noise(frames), 44100))) == -(-frames * 16000 // 44100)


@pytest.mark.parametrize("rate", [8000, 44100])
def test_samples_are_those_of_librosa_within_the_resamplers_bound(decode, tmp_path, rate):
    librosa = pytest.importorskip("librosa")
    path = tmp_path / "stereo.wav"
    path.write_bytes(wav(noise(50_001, 2), rate))
    expected = librosa.load(path, sr=16000)[0]
    assert np.linalg.norm(decode(path) - expected) < 2e-3 * np.linalg.norm(expected)
