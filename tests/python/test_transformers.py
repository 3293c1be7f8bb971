"""Hugging Face configurations, and the stand-in for Whisper's extractor."""

import json

import librosa
import numpy as np
import pytest
import torch
import transformers

import hopsize as hs
from accuracy import assert_same, error
from hopsize.transformers import WhisperFeatureExtractor, fuse

pytestmark = pytest.mark.filterwarnings("ignore:.*mel filter")


def first(result):
    return np.asarray(next(iter(result.values()))[0])


def test_a_chunk_is_any_whole_number_of_samples():
    config = {"feature_extractor_type": "WhisperFeatureExtractor", "chunk_length": 8.05}
    assert hs.features(np.zeros(9), hs.Preset.from_config(config)).shape == (80, 805)


def test_a_configuration_as_an_editor_saves_it(tmp_path):
    config = {"feature_extractor": {"feature_extractor_type": "WhisperFeatureExtractor"}}
    path = tmp_path / "processor_config.json"
    path.write_text(json.dumps(config, indent=1), "utf-8-sig", newline="\r\n")
    for source in (path, tmp_path):
        assert hs.features(np.zeros(9), hs.Preset.from_config(source)).shape == (80, 3000)
    path.write_text("{")
    with pytest.raises(ValueError, match=r"processor_config\.json is not JSON"):
        hs.Preset.from_config(path)


@pytest.mark.parametrize(
    ("family", "options", "message"),
    [
        ("Wav2Vec2", {}, "Wav2Vec2FeatureExtractor.*known ones"),
        ("Whisper", {"n_fft": "400"}, "n_fft='400'"),
        ("Whisper", {"n_fft": 400.5}, "n_fft=400.5"),
        ("Whisper", {"feature_size": None}, "feature_size=None"),
        ("Whisper", {"padding_side": "left"}, "padding_side='left'"),
        ("Pop2Piano", {}, "beat tracking"),
    ],
)
def test_what_is_not_computed_is_refused_by_name(family, options, message):
    with pytest.raises(ValueError, match=message):
        hs.Preset.from_config({"feature_extractor_type": f"{family}FeatureExtractor", **options})


def test_the_stand_in_pads_and_masks_as_the_original(speech):
    clips = [np.array(speech[:30_000]), np.array(speech[:12_345])]
    options = {"sampling_rate": 16000, "return_attention_mask": True, "padding": "longest"}
    actual = WhisperFeatureExtractor(128)(clips, **options)
    expected = transformers.WhisperFeatureExtractor(128)(clips, **options)
    assert error(actual.input_features, expected.input_features) < 1e-5
    assert_same(actual.attention_mask, expected.attention_mask)


@pytest.mark.parametrize(
    ("options", "changes"),
    [
        ({"n_fft": 401}, {}),
        ({"n_fft": 255, "hop_length": 99, "padding_value": 0.1, "padding_side": "left"}, {}),
        ({"sampling_rate": 11025}, {}),
        ({}, {"mel_filters": np.random.default_rng(0).random((201, 7))}),
        ({}, {"sampling_rate": 22050, "feature_size": 40, "hop_length": 100, "n_fft": 401}),
    ],
)
def test_the_stand_in_follows_arguments_and_attributes(speech, options, changes):
    results = []
    for kind in (WhisperFeatureExtractor, transformers.WhisperFeatureExtractor):
        extractor = kind(chunk_length=2, **options)
        vars(extractor).update(changes)
        results.append(first(extractor(speech[:20_000], sampling_rate=extractor.sampling_rate)))
    assert error(*results) < 1e-5


TINY = "openai/whisper-tiny"


@pytest.fixture(scope="module")
def stock():
    try:
        return transformers.pipeline("automatic-speech-recognition", TINY, device="cpu")
    except OSError as reason:
        pytest.skip(f"{TINY} cannot be downloaded: {reason}")


def test_transcripts_from_any_rate_are_those_through_librosa(speech, stock):
    ours, theirs = [], []
    for sr in (8000, 22050, 44100, 48000):
        y = librosa.resample(speech, orig_sr=16000, target_sr=sr)
        ours.append(hs.features(y, "whisper-80", sr=sr, pad_to=480_000))
        y = librosa.resample(y, orig_sr=sr, target_sr=16000)
        theirs.append(first(stock.feature_extractor(y, sampling_rate=16000)))
    tokens = stock.model.generate(
        torch.tensor(np.stack(ours + theirs)), language="en", num_beams=1, max_new_tokens=60
    )
    texts = stock.tokenizer.batch_decode(tokens, skip_special_tokens=True)
    assert texts[:4] == texts[4:]
    assert all("leisure to consider" in text for text in texts)


def test_a_pipeline_gives_the_same_transcripts(speech, stock):
    extractor = WhisperFeatureExtractor.from_pretrained(TINY)
    with_ours = transformers.pipeline(
        stock.task,
        stock.model,
        tokenizer=stock.tokenizer,
        feature_extractor=extractor,
        device="cpu",
    )
    assert type(with_ours.feature_extractor) is WhisperFeatureExtractor
    clips = [np.array(speech), np.array(speech[:50_000])]
    settings = {"generate_kwargs": {"language": "en", "num_beams": 1, "max_new_tokens": 60}}
    expected = stock(clips, **settings)
    assert "leisure to consider" in expected[0]["text"]
    assert with_ours(clips, **settings) == expected


def test_a_fused_processor_is_saved_as_it_was(speech, stock, tmp_path):
    theirs = transformers.WhisperProcessor.from_pretrained(TINY)
    ours = fuse(transformers.WhisperProcessor.from_pretrained(TINY))
    assert type(ours.feature_extractor) is WhisperFeatureExtractor
    for name, processor in (("ours", ours), ("theirs", theirs)):
        processor.save_pretrained(tmp_path / name)
    for file in (tmp_path / "theirs").iterdir():
        assert (tmp_path / "ours" / file.name).read_bytes() == file.read_bytes()
    expected = first(theirs(np.array(speech), sampling_rate=16000))
    assert error(first(ours(np.array(speech), sampling_rate=16000)), expected) < 1e-5
    for source in (ours, tmp_path / "ours"):
        assert error(hs.features(speech, hs.Preset.from_config(source)), expected) < 1e-5
