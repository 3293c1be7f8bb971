"""Every spectral feature extractor of the installed transformers."""

import copy
import json
import pickle
import re
from functools import cache, partial
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import torch
import transformers

import hopsize as hs
import hopsize.torch
from accuracy import assert_same, error
from bench.extractors import call, features_in
from hopsize._extractors import FAMILIES, LEFT_OUT
from hopsize.transformers import fuse

pytestmark = pytest.mark.filterwarnings("ignore:.*mel filter")

SUFFIX = "FeatureExtractor"
INSTALLED = [name.removesuffix(SUFFIX) for name in FAMILIES if hasattr(transformers, name)]
# The judges compute in float32 too, and a logarithm magnifies the rounding of faint bands.
LIMIT = 5e-5
SPREAD = np.linspace(1, 2, 128)

VARIANTS = [
    *((name, {}) for name in INSTALLED),
    ("AST", {"max_length": 100, "num_mel_bins": 64, "do_normalize": False}),
    ("Clap", {"truncation": "rand_trunc", "frequency_min": 50, "padding": "repeat"}),
    ("Clap", {"truncation": "rand_trunc", "fft_window_size": 1023, "padding": "pad"}),
    ("Clvp", {"mel_norms": list(SPREAD[:80]), "n_fft": 800}),
    ("FunAsrNano", {"num_frames_lfr": 5, "stride_lfr": 3, "window": "hanning", "frame_shift": 8}),
    ("Gemma3nAudio", {"per_bin_mean": list(-SPREAD), "per_bin_stddev": list(SPREAD)}),
    ("Gemma3nAudio", {"preemphasis_htk_flavor": False, "input_scale_factor": 3.0}),
    ("Gemma4Audio", {"preemphasis": 0.9, "frame_length_ms": 25.0625, "fft_overdrive": True}),
    ("Gemma4Audio", {"preemphasis": 0.9, "preemphasis_htk_flavor": False}),
    ("GraniteSpeech", {"n_mels": 40, "n_fft": 400}),
    ("GraniteSpeech5", {"delta_win_length": 5, "logmel_floor_db": 6.0}),
    ("Inkling", {"n_fft": 2048, "audio_token_duration_s": 0.04}),
    ("LiquidCodec", {"padding_value": -3.0}),
    ("LiquidCodec", {"n_fft": 512, "win_length": 400, "hop_length": 125}),
    ("NemotronAsrStreaming", {"mel_filters_dtype": "bfloat16"}),
    ("Parakeet", {"n_fft": 511, "win_length": 301, "preemphasis": None}),
    ("Parakeet", {"sampling_rate": 11025, "feature_size": 128}),
    ("SeamlessM4T", {"padding_value": 1.0, "stride": 3}),
    ("Speech2Text", {"sampling_rate": 11025, "num_mel_bins": 40, "normalize_vars": False}),
    ("Speech2Text", {"do_ceptral_normalize": False, "sampling_rate": 8000}),
    ("SpeechT5", {"win_length": 50, "sampling_rate": 22050, "win_function": "hamming_window"}),
    ("UnivNet", {"do_normalize": True, "compression_factor": 2.0, "fmax": 8000.0}),
    ("VoxtralRealtime", {"global_log_mel_max": None}),
    ("Whisper", {"feature_size": 128, "chunk_length": 5, "n_fft": 401, "hop_length": 161}),
    ("Whisper", {"sampling_rate": 11025, "chunk_length": 9}),
]


@pytest.fixture(params=VARIANTS, ids=lambda case: "-".join([case[0], *case[1]]))
def extractor(request):
    name, options = request.param
    return getattr(transformers, name + SUFFIX)(**options)


@pytest.fixture(scope="module")
def clips(speech):
    """With odd and even counts of frames, and one that is an odd number of hops."""
    return [np.array(speech[4000 : 4000 + size]) for size in (32_000, 20_345, 16_160, 9001)]


def seeded(extractor, clips, **options):
    if type(extractor).__name__ == "UnivNet" + SUFFIX:
        options["generator"] = np.random.default_rng(0)
    return call(extractor, clips, **options)


def limit_of(extractor, clip):
    """The phase of a faint bin is mostly rounding, so there it is twice the judge's own error."""
    if not type(extractor).__name__.startswith("LiquidCodec"):
        return LIMIT
    own = extractor._torch_extract_fbank_features
    single = own(torch.tensor(clip[None]))
    with mock.patch("torch.hann_window", partial(torch.hann_window, dtype=torch.float64)):
        return 2 * error(single, own(torch.tensor(clip[None]).double()).numpy())


def assert_alike(actual, expected, limit=LIMIT):
    assert list(actual) == list(expected)
    for name, values in expected.items():
        assert type(actual[name]) is type(values), name
        is_ragged = isinstance(values, list) and hasattr(values[0], "dtype")
        pairs = zip(actual[name], values, strict=True) if is_ragged else [(actual[name], values)]
        for ours, theirs in pairs:
            if "float" not in str(getattr(theirs, "dtype", "")):
                assert_same(np.asarray(ours), np.asarray(theirs))
            else:
                assert ours.dtype == theirs.dtype, name
                assert error(ours, np.asarray(theirs)) < limit, name


def test_every_extractor_that_computes_a_spectrum_is_matched_or_listed():
    computes = re.compile(r"stft\(|spectrogram\(|\.fbank\(|rfft\(|Spectrogram\(|\bcqt\(")
    found = set()
    for file in Path(transformers.__file__).parent.glob("models/*/*.py"):
        if not file.name.startswith(("model", "modular", "config", "token", "convert")):
            text = file.read_text("utf-8")
            names = re.findall(r"^class (\w+)\(\w*(?:FeatureExtract|AudioProcess)\w*\)", text, re.M)
            found.update(names if computes.search(text) else [])
    assert len(found) > 20
    assert found <= FAMILIES.keys() | LEFT_OUT.keys()
    assert all(re.search("chroma|beat tracking", reason) for reason in LEFT_OUT.values())


def test_a_fused_extractor_gives_the_same_batch(extractor, clips):
    assert_alike(
        seeded(fuse(copy.deepcopy(extractor)), clips),
        seeded(extractor, clips),
        limit_of(extractor, clips[0]),
    )


@pytest.mark.parametrize(
    "options",
    [
        {"return_tensors": None},
        {"return_tensors": "np", "padding": "longest", "return_attention_mask": True},
        {"padding": "max_length", "max_length": 24_000, "truncation": True},
        {"padding": True, "pad_to_multiple_of": 1000},
    ],
    ids=["lists", "longest", "cut", "multiple"],
)
@pytest.mark.parametrize("name", INSTALLED)
def test_a_fused_extractor_takes_the_same_arguments(name, options, clips):
    theirs = getattr(transformers, name + SUFFIX)()
    ours = fuse(copy.deepcopy(theirs))
    try:
        expected = seeded(theirs, clips, **options)
    except (TypeError, ValueError, NotImplementedError) as refusal:
        with pytest.raises(type(refusal)):
            seeded(ours, clips, **options)
    else:
        assert_alike(seeded(ours, clips, **options), expected, limit_of(theirs, clips[0]))


def test_a_preset_gives_each_clips_own_shape_and_values(extractor, clips, tmp_path):
    # No other generator has torch's noise.
    extractor.dither = 0
    sources = [(extractor, extractor)]
    # transformers cannot save this one's arrays, and leaves any `window` out.
    if getattr(extractor, "per_bin_mean", None) is None:
        extractor.save_pretrained(tmp_path)
        loaded = type(extractor).from_pretrained(tmp_path)
        floats = json.loads(extractor.to_json_string(), parse_int=float)
        sources += [(tmp_path, loaded), (floats, loaded)]
    for source, judge in sources:
        preset = pickle.loads(pickle.dumps(hs.Preset.from_config(source)))
        assert preset.sr == extractor.sampling_rate
        for clip in clips if judge is extractor else clips[-1:]:
            expected = features_in(call(judge, [clip]))[0]
            assert error(hs.features(clip, preset), expected) < limit_of(judge, clip)


@cache
def preset_of(name):
    return hs.Preset.from_config({"feature_extractor_type": name + SUFFIX})


@pytest.mark.parametrize("name", INSTALLED)
def test_a_preset_takes_ragged_clips_at_any_rate_with_gradients(name, clips):
    preset = preset_of(name)
    batch, counts = hs.features(clips[2:], preset, sr=12_000)
    tensors = [torch.tensor(clip, requires_grad=True) for clip in clips[2:]]
    tracked, tracked_counts = hopsize.torch.Features(preset, 12_000).eval()(tensors)
    assert_same(tracked.detach().numpy(), batch)
    assert_same(tracked_counts.numpy(), counts)
    alone = hs.features(hs.resample(clips[3], orig_sr=12_000, target_sr=preset.sr), preset)
    assert error(batch[1][tuple(map(slice, alone.shape))], alone) < LIMIT
    gradient = torch.autograd.grad(tracked.sin().sum(), tensors[1])[0]
    assert gradient.isfinite().all()
    assert gradient.any()


@pytest.mark.parametrize("name", ["Whisper", "Qwen3ASR", "Clvp", "UnivNet", "Gemma3nAudio"])
def test_no_audio_is_dropped_unasked(name, speech):
    extractor = getattr(transformers, name + SUFFIX)()
    clip = np.resize(speech, 34 * extractor.sampling_rate + 500)
    whole = call(extractor, [clip], truncation=False, padding="longest")
    assert error(hs.features(clip, preset_of(name)), features_in(whole)[0]) < LIMIT


@pytest.mark.parametrize("name", ["Parakeet", "Speech2Text", "FunAsrNano", "GraniteSpeech5"])
def test_counts_are_the_masks(name, clips):
    result = call(getattr(transformers, name + SUFFIX)(), clips)
    mask = next(values for key, values in result.items() if "mask" in key)
    counts = hs.features(clips, preset_of(name))[1]
    assert counts.tolist() == mask.sum(-1).tolist()


@pytest.mark.parametrize("name", INSTALLED)
def test_a_fused_extractor_saves_and_pickles(name, device):
    theirs = getattr(transformers, name + SUFFIX)()
    ours = pickle.loads(pickle.dumps(fuse(copy.deepcopy(theirs), device)))
    assert type(ours) is getattr(hopsize.transformers, name + SUFFIX)
    assert ours.to_json_string() == theirs.to_json_string()


@pytest.mark.parametrize("name", INSTALLED)
def test_a_fused_extractor_leaves_tensors_on_its_card(cuda, name, clips):
    theirs = getattr(transformers, name + SUFFIX)()
    ours = fuse(copy.deepcopy(theirs), "cuda")
    result = seeded(ours, clips)
    assert all(values.is_cuda for values in result.values() if torch.is_tensor(values))
    limit = limit_of(theirs, clips[0])
    assert_alike(result.to("cpu"), seeded(theirs, clips), limit)
    if name != "GraniteSpeech":
        assert_alike(*(seeded(each, clips, return_tensors="np") for each in (ours, theirs)), limit)


def test_a_fused_extractor_runs_on_any_device(device, clips):
    theirs = transformers.WhisperFeatureExtractor(chunk_length=2)
    options = {"return_tensors": "np"}
    assert_alike(
        call(fuse(copy.copy(theirs), device), clips, **options), call(theirs, clips, **options)
    )


def test_a_dither_is_new_in_each_call():
    def of_silence(extractor):
        return features_in(extractor(np.zeros(900), sampling_rate=16000))

    extractor = transformers.WhisperFeatureExtractor(chunk_length=2, dither=0.01)
    theirs = of_silence(extractor)
    first, second = (of_silence(fuse(extractor)) for _ in range(2))
    assert first.mean() == pytest.approx(theirs.mean(), abs=0.005)
    assert abs(first - second).mean() == pytest.approx(abs(first - theirs).mean(), rel=0.1)


def test_what_cannot_be_fused_is_refused_by_name():
    class WhisperFeatureExtractor(transformers.WhisperFeatureExtractor):
        pass

    for extractor, message in [
        (transformers.Wav2Vec2FeatureExtractor(), "Wav2Vec2FeatureExtractor.*compute a spectrum"),
        (transformers.MusicgenMelodyFeatureExtractor(), "chroma"),
        (WhisperFeatureExtractor(), "not transformers' own"),
    ]:
        with pytest.raises(ValueError, match=message):
            fuse(extractor)
    with pytest.raises(ValueError, match="tpu"):
        fuse(transformers.WhisperFeatureExtractor(), "tpu")


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("kind", [np.float32, np.float64, torch.tensor, np.ndarray.tolist])
def test_a_fused_extractor_pads_as_a_collator_asks(kind, side):
    theirs = transformers.Speech2TextFeatureExtractor(3, padding_value=-2, padding_side=side)
    ours = fuse(copy.copy(theirs))
    rows = [kind(np.ones((size, 3), np.float32).cumsum(0)) for size in (4, 9, 6)]
    for options in [
        {},
        {"pad_to_multiple_of": 4, "return_attention_mask": False, "return_tensors": "pt"},
        {"max_length": 5, "truncation": True, "pad_to_multiple_of": 2},
        {"padding": "max_length", "max_length": 12},
        {"padding": "max_length", "max_length": 7, "truncation": True},
    ]:
        batches = [{"input_features": list(rows), "ids": [7, 8, 9]} for _ in range(2)]
        assert_alike(ours.pad(batches[0], **options), theirs.pad(batches[1], **options), 1e-30)


def test_a_configuration_streams_exactly_or_not_at_all(clips):
    with pytest.raises(ValueError, match="without_finish"):
        hs.Stream(preset_of("Gemma4Audio"))
    for preset in (preset_of("Gemma4Audio").without_finish(), preset_of("Gemma3nAudio")):
        stream = hs.Stream(preset)
        parts = [stream.push(chunk) for chunk in np.split(clips[1], [100, 9000])]
        assert_same(np.concatenate([*parts, stream.finish()]), hs.features(clips[1], preset))


def test_claps_repetition_comes_before_pad_to(clips):
    preset = preset_of("Clap")
    assert_same(hs.features(clips[2], preset, pad_to=480_000), hs.features(clips[2], preset))


def test_a_subclass_of_a_stand_in_with_torchs_seed(clips):
    class Mine(hopsize.transformers.WhisperFeatureExtractor):
        pass

    results = []
    for kind in (Mine, hopsize.transformers.WhisperFeatureExtractor):
        torch.manual_seed(1)
        results.append(features_in(kind(dither=0.01)(clips[3], sampling_rate=16000)))
    assert_same(*results)
    assert hs.Preset.from_config(Mine()).name == "whisper-80"


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("Gemma4Audio", {"window": np.hamming(320).astype(np.float32)}),
        ("Inkling", {"window": torch.hamming_window(1600), "hop_length": 600}),
        ("Xcodec2", {"num_mel_bins": 40, "stride": 3, "frame_length": 320, "frame_shift": 80}),
        ("UnivNet", {"center": True}),
    ],
)
def test_a_fused_extractor_follows_its_attributes(name, changes, clips):
    theirs = getattr(transformers, name + SUFFIX)()
    ours = fuse(copy.deepcopy(theirs))
    for each in (ours, theirs):
        vars(each).update(changes)
    assert_alike(seeded(ours, clips[2:]), seeded(theirs, clips[2:]))
