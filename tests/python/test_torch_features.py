"""hopsize.torch.Features against the plain function, and inside torch's compiler."""

import io
import pickle

import numpy as np
import pytest
import torch

import hopsize as hs
import hopsize.torch as ours
from accuracy import error
from device_support import require

pytestmark = pytest.mark.filterwarnings("ignore:.*mel filter")

LENGTHS = [12_000, 7001]


@pytest.fixture(params=["cpu", "cuda"])
def clips(speech, request):
    return torch.tensor(speech[8000:32_000]).reshape(2, -1).to(require(request.param))


def with_gradient(function, x, *others):
    result, *counts = function(x := x.detach().requires_grad_(), *others)
    weights = torch.randn(result.shape, generator=torch.manual_seed(0))
    return result.detach(), torch.autograd.grad(result, x, weights.to(result))[0], *counts


@pytest.mark.parametrize("preset", hs.presets())
def test_every_preset_of_ragged_clips_at_another_rate(clips, preset):
    module = ours.Features(preset, 18_000)
    result, gradient, counts = with_gradient(module, clips, LENGTHS)
    plain = hs.features(clips, preset, LENGTHS, sr=18_000)
    assert torch.equal(result, plain[0])
    assert counts.device == clips.device
    assert counts.tolist() == plain[1].tolist()
    assert not gradient[1, LENGTHS[1] :].any()
    # Its own rate leaves no empty band, where a logarithm's slope would magnify rounding alone.
    module = ours.Features(preset)
    exact = with_gradient(module, clips.cpu().double(), LENGTHS)[1]
    assert error(with_gradient(module, clips, LENGTHS)[1].cpu(), exact.numpy()) < 2e-3


@pytest.mark.parametrize("preset", ["whisper-80", "nemo-80", "sensevoice", "campplus", "gemma4"])
def test_silence_and_empty_clips_have_a_gradient_of_zero(clips, preset):
    result, gradient, _ = with_gradient(ours.Features(preset), clips * 0, [12_000, 0])
    assert result.isfinite().all()
    assert not gradient.any()


def test_a_list_of_clips_and_integers(clips):
    module = pickle.loads(pickle.dumps(ours.Features("whisper-80", pad_to=16_000)))
    pcm = (clips * 32768).short()
    result, counts = module([pcm[0], pcm[1, :7001]])
    assert counts.tolist() == [75, 43]
    assert torch.equal(result, module(clips, torch.tensor(LENGTHS))[0])


def test_a_dither_follows_torchs_seed_and_is_fixed_in_eval(clips):
    module = ours.Features("nemo-80", dither=1e-3)
    torch.manual_seed(1)
    first, second = module(clips), module(clips)
    torch.manual_seed(1)
    assert torch.equal(module(clips), first)
    assert not torch.equal(first, second)
    assert torch.equal(module.eval()(clips), module(clips))


@pytest.mark.parametrize("preset", ["whisper-80", "seamless-m4t"])
def test_one_graph_serves_any_size_and_lengths(clips, preset):
    torch.compiler.reset()
    module = ours.Features(preset, 44_100)
    backend = "inductor" if clips.is_cuda else "aot_eager"
    compiled = torch.compile(module, fullgraph=True, dynamic=True, backend=backend)
    free = torch.export.Dim.DYNAMIC
    sizes = {0: free, 1: free}, {0: free}
    program = torch.export.export(module, (clips, torch.tensor(LENGTHS)), dynamic_shapes=sizes)
    torch.export.save(program, file := io.BytesIO())
    loaded = torch.export.load(io.BytesIO(file.getvalue())).module()
    for x, lengths in ((clips, LENGTHS), (clips.reshape(3, -1), [8000, 5000, 6000])):
        expected = with_gradient(module, x, torch.tensor(lengths))
        for graph in (compiled, loaded):
            assert all(map(torch.equal, with_gradient(graph, x, torch.tensor(lengths)), expected))


def test_the_function_compiles_with_overrides(clips):
    def model(x):
        return ours.features(2 * x, "kaldi-fbank", sr=8000, n_mels=23, deltas=1)

    assert torch.equal(
        torch.compile(model, fullgraph=True, backend="aot_eager")(clips), model(clips)
    )


@pytest.mark.parametrize("family", ["Whisper", "Parakeet", "SeamlessM4T", "Clap", "Qwen3ASR"])
def test_a_configuration_compiles_and_exports(clips, family):
    torch.compiler.reset()
    preset = hs.Preset.from_config({"feature_extractor_type": family + "FeatureExtractor"})
    module, expected = ours.Features(preset), hs.features(clips, preset)
    assert torch.equal(torch.compile(module, fullgraph=True, backend="aot_eager")(clips), expected)
    assert torch.equal(torch.export.export(module, (clips,)).module()(clips), expected)


def test_a_table_is_copied_when_the_module_is_made(clips):
    mean = np.zeros(80)
    module = ours.Features("kaldi-fbank", mean=mean)
    mean += 1
    assert torch.equal(module(clips), ours.features(clips, "kaldi-fbank"))
    torch.testing.assert_close(ours.features(clips, "kaldi-fbank", mean=mean), module(clips) - 1)


def test_a_list_may_mix_integers_and_floats(clips):
    mixed = [(clips[0] * 32768).short(), clips[1, :7001]]
    assert torch.equal(ours.features(mixed, "vocos")[0], ours.features(clips, "vocos", LENGTHS)[0])


@pytest.mark.parametrize("family", ["SeamlessM4T", "GraniteSpeech5"])
def test_a_configuration_that_takes_each_clip_alone(clips, family):
    torch.compiler.reset()
    preset = hs.Preset.from_config({"feature_extractor_type": family + "FeatureExtractor"})

    def model(x, lengths=LENGTHS):
        return ours.features(x, preset, lengths, input_sr=24_000)[0]

    expected = hs.features(clips, preset, LENGTHS, sr=24_000)[0]
    assert torch.equal(torch.compile(model, fullgraph=True, backend="aot_eager")(clips), expected)
    assert torch.func.grad(lambda x: model(x, torch.tensor(LENGTHS)).sin().sum())(clips).any()
    with pytest.raises(ValueError, match="lengths as a list"):
        torch.export.export(ours.Features(preset), (clips, torch.tensor(LENGTHS)))
    with pytest.raises(ValueError, match="transpose"):
        ours.features(clips.T, preset)
