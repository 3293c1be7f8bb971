"""Resampling against librosa with soxr, and against torchaudio."""

import librosa
import numpy as np
import pytest
import soundfile
import torch
import torchaudio.functional

import hopsize as hs
from accuracy import assert_accurate, assert_same, error

NOISE = np.random.default_rng(14).uniform(-1, 1, 20_001).astype(np.float32)
DOWN = {"orig_sr": 44100, "target_sr": 16000}


@pytest.mark.parametrize("rates", [(44100, 16000), (8000, 16000), (16001, 16000)])
def test_white_noise_has_soxrs_samples(device, rates):
    options = dict(zip(("orig_sr", "target_sr"), rates, strict=True))
    actual = hs.resample(NOISE, device=device, **options)
    assert error(actual, librosa.resample(NOISE, **options)) < 2e-3
    assert_accurate(actual, hs.resample(NOISE.astype(np.float64), **options))


@pytest.mark.parametrize("orig_sr", [8000, 11025, 22050, 32000, 44100, 48000, 96000, 22051])
@pytest.mark.parametrize("target_sr", [16000, 24000, 44100])
def test_the_usual_rates_and_lengths_are_librosas(orig_sr, target_sr):
    for y in (NOISE, NOISE[:-1], NOISE[:4001]):
        options = {"orig_sr": orig_sr, "target_sr": target_sr, "scale": len(y) % 2 == 0}
        actual, expected = hs.resample(y, **options), librosa.resample(y, **options)
        assert (actual[-1] == 0) == (expected[-1] == 0)
        # soxr's own stages cut the ringing before a clip's start.
        assert error(actual[50:], expected[50:]) < 2e-3


@pytest.mark.parametrize(("orig_sr", "target_sr"), [(48000, 16000), (16000, 44100), (16001, 16000)])
def test_the_band_is_flat_and_the_rest_is_120_db_down(orig_sr, target_sr):
    impulse = np.zeros(orig_sr)
    impulse[orig_sr // 2] = 1
    nyquist = min(orig_sr, target_sr) // 2
    rates = {"orig_sr": orig_sr, "target_sr": target_sr}
    gain = abs(np.fft.rfft(hs.resample(impulse, **rates))) * orig_sr / target_sr
    assert abs(gain[: int(0.9137 * nyquist)] - 1).max() < 1e-5
    assert gain[nyquist:].max() < 1e-6
    for hertz in np.linspace(nyquist + 0.25, orig_sr / 2, 7) if orig_sr > target_sr else ():
        tone = np.sin(2 * np.pi * hertz / orig_sr * np.arange(8000))
        assert abs(hs.resample(tone, **rates)[200:-200]).max() < 1e-6


@pytest.mark.parametrize(
    ("rates", "res_type", "shape"),
    [
        ((48000, 16000), "sinc_interp_hann", {}),
        ((44100, 16000), "sinc_interp_hann", {}),
        ((16000, 22050), "sinc_interp_kaiser", {}),
        ((3, 2), "sinc_interp_kaiser", {"lowpass_filter_width": 64, "rolloff": 0.95, "beta": 9.0}),
    ],
)
def test_the_short_filters_are_torchaudios(device, rates, res_type, shape):
    wide = torch.tensor(NOISE).double()
    expected = torchaudio.functional.resample(wide, *rates, resampling_method=res_type, **shape)
    actual = hs.resample(
        NOISE, orig_sr=rates[0], target_sr=rates[1], res_type=res_type, device=device, **shape
    )
    assert_accurate(actual, expected.numpy())


def assert_features_as_through_soxr(y, sr, device="cpu"):
    through_soxr = hs.features(librosa.resample(y, orig_sr=sr, target_sr=16000), "whisper-80")
    gaps = abs(hs.features(y, "whisper-80", sr=sr, device=device) - through_soxr)
    assert gaps.mean() < 1e-4
    assert gaps.max() < 3e-2


def test_whispers_features_of_speech(speech, device):
    assert_features_as_through_soxr(
        librosa.resample(speech, orig_sr=160, target_sr=441), 44100, device
    )


@pytest.mark.parametrize("sr", [22050, 44100, 48000])
def test_whispers_features_of_music(music, sr):
    assert_features_as_through_soxr(music, sr)


def test_after_a_cut_in_mid_sound_only_the_first_frames_differ_more(music):
    cut = music[0, 40_000:]
    through_soxr = hs.features(librosa.resample(cut, **DOWN), "whisper-80")
    gaps = abs(hs.features(cut, "whisper-80", sr=44100) - through_soxr)
    assert gaps.mean() < 1e-4
    assert gaps[:, 2:].max() < 3e-2


def test_equal_rates_copy_every_sample(device):
    y = np.float32([1, 2, np.nan, 4, np.inf, 6])
    np.testing.assert_array_equal(hs.resample(y, orig_sr=8, target_sr=8, device=device), y)


@pytest.mark.parametrize("samples", [0, 1, 2, 300])
def test_silence_and_the_shortest_clips(samples):
    silence = np.zeros(samples, np.float32)
    assert_same(hs.resample(silence, **DOWN), np.zeros(-(-samples * 160 // 441), np.float32))
    features = hs.features(silence, "whisper-80", sr=44100, pad_to=1600)
    assert_same(features, hs.features(silence, "whisper-80", pad_to=1600))


def test_integers_lists_and_other_axes():
    pcm = (NOISE[:6000] * 32767).astype(np.int16).reshape(2, -1)
    expected = hs.resample(pcm / np.float32(32768), **DOWN)
    assert_same(hs.resample(pcm, **DOWN), expected)
    assert_same(hs.resample(list(pcm), **DOWN), expected)
    assert_same(hs.resample(pcm.T, axis=0, **DOWN), expected.T)
    with pytest.raises(ValueError, match=r"looks like \[samples, channels\]"):
        hs.resample(pcm.T, **DOWN)


def test_a_ragged_batch():
    clips, lengths = NOISE[:20_000].reshape(2, -1), [10_000, 4411]
    batch, counts = hs.resample(clips, lengths=lengths, **DOWN)
    assert counts.tolist() == [3629, 1601]
    assert_same(batch[1], np.pad(hs.resample(clips[1, :4411], **DOWN), (0, 3629 - 1601)))
    features, frames = hs.features(clips, "nemo-80", lengths, sr=44100)
    expected, expected_frames = hs.features(batch, "nemo-80", counts)
    assert_same(features, expected)
    assert_same(frames, expected_frames)


@pytest.mark.parametrize("res_type", ["soxr_hq", "sinc_interp_hann"])
def test_a_stream_keeps_its_latency_and_the_bits(res_type):
    stream = hs.Stream(hs.resample, res_type=res_type, **DOWN)
    parts = []
    for end in range(441, len(NOISE) + 441, 441):
        parts.append(stream.push(NOISE[end - 441 : end]))
        assert sum(map(len, parts)) > (min(end, len(NOISE)) - stream.latency) * 160 / 441
    whole = hs.resample(NOISE, res_type=res_type, **DOWN)
    assert_same(np.concatenate([*parts, stream.finish()]), whole)


@pytest.mark.parametrize("pad_to", [None, 3000, 9000])
def test_a_presets_stream_resamples(pad_to):
    preset = hs.Preset("kaldi-fbank", pad_to=pad_to)
    stream = hs.Stream(preset, sr=48000)
    parts = [stream.push(part) for part in np.array_split(NOISE, 9)]
    assert_same(np.concatenate([*parts, stream.finish()]), hs.features(NOISE, preset, sr=48000))


@pytest.mark.parametrize("mono", [True, False])
def test_load_resamples_as_resample_does(tmp_path, device, mono):
    soundfile.write(tmp_path / "long.wav", np.resize(NOISE, (400_001, 2)), 44100)
    expected = hs.resample(
        hs.load(tmp_path / "long.wav", sr=None, mono=mono)[0], device=device, **DOWN
    )
    for _ in range(2):
        assert_same(hs.load(tmp_path / "long.wav", sr=16000, mono=mono, device=device)[0], expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"orig_sr": 0}, "orig_sr=0 must be a whole number"),
        ({"orig_sr": -8000}, "orig_sr=-8000"),
        ({"target_sr": 22050.5}, r"target_sr=22050\.5"),
        ({"target_sr": np.inf}, "target_sr=inf"),
        ({"target_sr": None}, "target_sr"),
        ({"target_sr": 5}, "within a factor of 4096"),
        ({"res_type": "kaiser_best"}, "res_type.*kaiser_best.*soxr_hq"),
        ({"fix": False}, "fix=False"),
    ],
)
def test_a_bad_option_is_refused_by_name(options, message):
    with pytest.raises(ValueError, match=message):
        hs.resample(NOISE, **DOWN | options)


@pytest.mark.parametrize("sr", [0, -1, np.nan, "44100", True, 44100.5, 1])
def test_features_refuses_a_bad_rate(sr):
    with pytest.raises(ValueError, match=f"^sr='?{sr}"):
        hs.features(NOISE, "whisper-80", sr=sr)
