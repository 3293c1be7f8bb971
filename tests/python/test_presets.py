"""Model front ends against the models' own code."""

from functools import partial

import kaldi_native_fbank
import librosa
import numpy as np
import pytest
import torch
import torchaudio
import transformers

import hopsize as hs
from accuracy import assert_accurate, assert_as_accurate, assert_same, error, wide
from bench.extractors import call
from front_ends import MELS_FIRST, PRESETS, lfm2_audio_of_ports, stated

# AST's 128 Kaldi filters include an empty one, which its own code warns of.
pytestmark = pytest.mark.filterwarnings("ignore:At least one mel filter")

WHISPER_SAMPLES = 480_000


def whisper(y, n_mels):
    extractor = transformers.WhisperFeatureExtractor(feature_size=n_mels)
    return extractor(y, sampling_rate=16000, padding="longest").input_features[0]


def parakeet(y, n_mels):
    extractor = transformers.ParakeetFeatureExtractor(feature_size=n_mels)
    result = extractor(y, sampling_rate=16000, return_tensors="pt")
    return result.input_features[0, : result.attention_mask.sum()].numpy().T


def lfm2(y):
    """Liquid's processor and Parakeet's are both NeMo's. Liquid's keeps the masked frame."""
    extractor = transformers.ParakeetFeatureExtractor(feature_size=128)
    return extractor(y, sampling_rate=16000, return_tensors="pt").input_features[0].numpy()


def kaldi(y, scale, snip_edges, high_freq):
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither = 0
    options.frame_opts.snip_edges = snip_edges
    options.mel_opts.num_bins = 80
    options.mel_opts.high_freq = high_freq
    fbank = kaldi_native_fbank.OnlineFbank(options)
    fbank.accept_waveform(16000, (y * scale).tolist())
    fbank.input_finished()
    return np.array([fbank.get_frame(t) for t in range(fbank.num_frames_ready)])


def ast(y):
    return transformers.ASTFeatureExtractor()(y, sampling_rate=16000).input_values[0]


def vocos(y):
    mel = torchaudio.transforms.MelSpectrogram(24000, 1024, hop_length=256, n_mels=100, power=1)
    return mel(torch.from_numpy(y)).clamp(min=1e-7).log().numpy()


def clap(y):
    extractor = transformers.ClapFeatureExtractor(frequency_min=50, truncation="rand_trunc")
    return extractor(y, sampling_rate=48000, max_length=len(y)).input_features[0][0]


JUDGES = {
    "whisper-80": partial(whisper, n_mels=80),
    "whisper-128": partial(whisper, n_mels=128),
    "nemo-80": partial(parakeet, n_mels=80),
    "nemo-128": partial(parakeet, n_mels=128),
    "lfm2-audio": lfm2,
    "kaldi-fbank": partial(kaldi, scale=32768, snip_edges=True, high_freq=0),
    "sherpa-fbank": partial(kaldi, scale=1, snip_edges=False, high_freq=7600),
    "ast": ast,
    "vocos": vocos,
    "clap": clap,
}


def own_float32(y, preset):
    # CLAP's extractor computes in float64.
    return JUDGES[preset](y) if preset in JUDGES and preset != "clap" else stated(y, preset)


@pytest.fixture(params=["speech", "jfk", "music"])
def clip(request):
    samples = request.getfixturevalue(request.param)
    return np.array(samples if samples.ndim == 1 else samples[0])


def kaldi_mfcc(y):
    options = kaldi_native_fbank.MfccOptions()
    options.frame_opts.dither = 0
    options.use_energy = False
    mfcc = kaldi_native_fbank.OnlineMfcc(options)
    mfcc.accept_waveform(16000, (y * 32768).tolist())
    mfcc.input_finished()
    return np.array([mfcc.get_frame(t) for t in range(mfcc.num_frames_ready)])


def extracted(family, y, **options):
    result = call(getattr(transformers, family + "FeatureExtractor")(), [y], **options)
    return next(np.asarray(values[0]) for values in result.values() if np.ndim(values) == 3)


UNPADDED = {"pad_to_multiple_of": None}
MAKERS = {
    "kaldi-mfcc": kaldi_mfcc,
    "seamless-m4t": partial(extracted, "SeamlessM4T", **UNPADDED),
    "phi4-multimodal": partial(extracted, "Phi4Multimodal"),
    "granite-speech": partial(extracted, "GraniteSpeech"),
    "voxtral-realtime": partial(extracted, "VoxtralRealtime"),
    "gemma3n": partial(extracted, "Gemma3nAudio", **UNPADDED),
    "gemma4": partial(extracted, "Gemma4Audio", **UNPADDED),
    "speecht5": partial(extracted, "SpeechT5"),
}
# Their makers' packages are large, so tests/makers judges them.
JUDGED_APART = ["sensevoice", "campplus", "beat-this"]


def test_every_preset_is_judged():
    assert sorted(hs.presets()) == sorted([*PRESETS, *MAKERS, *JUDGED_APART])


@pytest.mark.parametrize("preset", MAKERS)
def test_a_preset_is_its_makers_code(device, speech, preset):
    clip = np.array(speech)
    assert error(hs.features(clip, preset, device=device), MAKERS[preset](clip)) < 1e-5


@pytest.mark.parametrize("preset", JUDGES)
def test_the_statement_is_the_models_own_code(clip, preset):
    exact = stated(wide(clip), preset)
    assert error(JUDGES[preset](clip), exact) <= 2 * error(stated(clip, preset), exact)


@pytest.mark.parametrize("preset", PRESETS)
def test_error_is_at_most_twice_the_models_own(device, clip, preset):
    ours = hs.features(clip, preset, device=device)
    assert_as_accurate(ours, own_float32(clip, preset), stated(wide(clip), preset))


@pytest.mark.parametrize("preset", PRESETS)
def test_float64_features_are_the_statement(speech, preset):
    y = wide(speech)
    assert error(hs.features(y, preset, dtype="float64"), stated(y, preset)) < 1e-11
    assert hs.features(y, preset).dtype == np.float32


def test_pad_to_is_whispers_padding(device, speech):
    theirs = transformers.WhisperFeatureExtractor()(speech, sampling_rate=16000).input_features[0]
    exact = stated(np.pad(wide(speech), (0, WHISPER_SAMPLES - len(speech))), "whisper-80")
    ours = hs.features(speech, "whisper-80", pad_to=WHISPER_SAMPLES, device=device)
    assert_as_accurate(ours, theirs, exact)


@pytest.mark.parametrize("preset", ["whisper-128", "nemo-80", "lfm2-audio", "sherpa-fbank"])
def test_each_clip_of_a_ragged_batch_is_as_it_is_alone(device, speech, preset):
    clips = speech[:96_000].reshape(2, 3, 16_000)
    lengths = np.array([[16_000, 12_345, 0], [159, 401, 8_000]])
    batch, counts = hs.features(clips, preset, lengths, device=device)
    assert counts.dtype == np.int64
    for index in np.ndindex(2, 3):
        alone = hs.features(clips[index][: lengths[index]], preset, device=device)
        alone, row = (alone.T, batch[index].T) if preset in MELS_FIRST else (alone, batch[index])
        assert_same(row[: counts[index]], alone)
        assert not row[counts[index] :].any()


def test_lengths_with_pad_to(device, speech):
    clips, lengths = speech[:32_000].reshape(2, -1), [16_000, 5_000]
    batch, counts = hs.features(clips, "whisper-80", lengths, 24_000, device=device)
    assert counts.tolist() == [100, 31]
    assert_same(batch[1], hs.features(clips[1, :5_000], "whisper-80", None, 24_000, device=device))


def test_half_precision_is_the_rounded_result(device, speech):
    full = hs.features(speech, "kaldi-fbank", device=device)
    half = hs.features(speech, "kaldi-fbank", dtype=np.float16, device=device)
    assert_same(half, full.astype(np.float16))
    brain = hs.features(torch.tensor(speech), "kaldi-fbank", dtype=torch.bfloat16, device=device)
    assert torch.equal(brain, torch.from_numpy(full).bfloat16())


BLANK = {
    "last_frame": "keep",
    "mel_scale": "slaney",
    "log_multiplier": 1,
    "log_top": None,
    "log_shift": 0,
    "log_divisor": 1,
}
KALDI = {
    "n_fft": 512,
    "win_length": 400,
    "window": "povey_symmetric",
    "window_align": "left",
    "padding": "kaldi_snip",
    "detrend": "constant",
    "frame_preemphasis": 0.97,
    "input_scale": 32768,
    "fmin": 20,
    "mel_scale": "kaldi",
    "mel_norm": None,
    "log_base": "e",
    "log_floor": 2**-23,
    "layout": "frames_first",
}
HIFIGAN = {
    "sr": 22050,
    "n_fft": 1024,
    "win_length": 1024,
    "hop_length": 256,
    "padding": "same",
    "power": 1,
    "power_epsilon": 1e-9,
    "fmax": 8000,
    "log_base": "e",
    "log_floor": 1e-5,
}
LFM2 = {
    "n_fft": 512,
    "win_length": 400,
    "window": "hann_symmetric",
    "pad_mode": "constant",
    "preemphasis": 0.97,
    "last_frame": "zero",
    "n_mels": 128,
    "log_base": "e",
    "log_floor": 0,
    "log_epsilon": 2**-24,
    "standardize": True,
    "ddof": 1,
    "deviation_epsilon": 1e-5,
    "layout": "frames_first",
}


@pytest.mark.parametrize(
    ("preset", "fields"), [("kaldi-fbank", KALDI), ("hifigan", HIFIGAN), ("lfm2-audio", LFM2)]
)
def test_overrides_turn_one_preset_into_another(speech, preset, fields):
    changed = hs.Preset("whisper-80", **BLANK | fields)
    assert_same(hs.features(speech, changed), hs.features(speech, preset))


def test_the_window_and_the_epsilon_of_lfm2s_ports(speech):
    y, ports = wide(speech), {"window": "hann", "variance_epsilon": 1e-5, "deviation_epsilon": 0}
    ours = hs.features(y, "lfm2-audio", dtype="float64", **ports)
    assert error(ours, lfm2_audio_of_ports(y)) < 1e-11


def test_overrides_turn_steps_off_and_on(speech):
    spectra = hs.stft(speech, n_fft=1024, pad_mode="reflect")
    bare = {"n_mels": None, "log_base": None}
    assert_same(hs.features(speech, "vocos", spectrum="complex", power=2, **bare), spectra)

    chroma = librosa.filters.chroma(sr=24000, n_fft=1024, dtype=float)
    filtered = hs.features(speech, "vocos", filters=chroma, log_base=None, fixed_frames=50)
    assert_accurate(filtered, chroma @ abs(wide(spectra))[:, :50])

    y = wide(speech)
    cepstra = hs.features(y, "vocos", n_mfcc=13, orthonormal=False, lifter=22)
    logs = stated(y, "vocos")
    assert_accurate(cepstra, librosa.feature.mfcc(S=logs, n_mfcc=13, norm=None, lifter=22))


@pytest.fixture(scope="module")
def whisper_tiny(speech):
    """A function from features to text, and the text that the model's own features give."""
    name = "openai/whisper-tiny"
    try:
        processor = transformers.WhisperProcessor.from_pretrained(name)
        model = transformers.WhisperForConditionalGeneration.from_pretrained(name)
    except OSError as reason:
        pytest.skip(f"{name} cannot be downloaded: {reason}")

    def transcribe(features):
        tokens = model.generate(torch.as_tensor(features)[None], language="en", max_new_tokens=60)
        return processor.decode(tokens[0], skip_special_tokens=True)

    return transcribe, transcribe(processor(speech, sampling_rate=16000).input_features[0])


def test_whisper_tiny_gives_the_same_transcript(device, speech, whisper_tiny):
    transcribe, expected = whisper_tiny
    assert "leisure to consider" in expected
    ours = hs.features(speech, "whisper-80", pad_to=WHISPER_SAMPLES, device=device)
    assert transcribe(ours) == expected
