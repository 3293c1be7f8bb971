"""Presets, losses and Vocos's head against their makers' own packages."""

import importlib
import importlib.util
import sys
from itertools import accumulate
from types import ModuleType
from unittest import mock

import numpy as np
import pytest
import soundfile
import torch

import hopsize as hs
import hopsize.torch as ours
from accuracy import error

pytestmark = pytest.mark.filterwarnings("ignore:.*mel filter")

# Imported by the packages, but not used by the code under test.
UNUSED = [
    "einops",
    "julius",
    "flatten_dict",
    "ffmpy",
    "randomname",
    "pystoi",
    "pyloudnorm",
    "importlib_resources",
]


def own(name):
    """A module, without the `__init__` files that import all of its package's models."""
    for package in accumulate(name.split(".")[:-1], "{}.{}".format):
        if package not in sys.modules:
            bare = ModuleType(package)
            bare.__path__ = importlib.util.find_spec(package).submodule_search_locations
            sys.modules[package] = bare
    return importlib.import_module(name)


@pytest.fixture(scope="module")
def speech():
    path = (
        "/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-0870.wav"
    )
    return torch.from_numpy(soundfile.read(path, dtype="float32")[0])


@pytest.fixture
def clips(speech):
    return [speech, speech[:20_345], speech[9000:25_160]]


def test_sensevoice_with_its_file_of_means(clips, tmp_path):
    shift, scale = np.linspace(-14, -8, 560), np.linspace(0.1, 0.2, 560)
    rows = (" ".join(map(str, values)) for values in (shift, scale))
    text = "<AddShift>\n<LearnRateCoef> 0 [ {} ]\n<Rescale>\n<LearnRateCoef> 0 [ {} ]\n"
    (tmp_path / "am.mvn").write_text(text.format(*rows))
    front_end = own("funasr.frontends.wav_frontend").WavFrontend
    batch = torch.nn.utils.rnn.pad_sequence(clips, batch_first=True)
    expected, lengths = front_end(tmp_path / "am.mvn", lfr_m=7, lfr_n=6, dither=0)(
        batch, [len(clip) for clip in clips]
    )
    actual, counts = hs.features(clips, "sensevoice", mean=-shift, scale=scale)
    assert counts.tolist() == lengths.tolist()
    assert error(actual, expected.numpy()) < 2e-5


def test_campplus(clips):
    expected, lengths, _ = own("funasr.models.campplus.utils").extract_feature(clips)
    actual, counts = hs.features(clips, "campplus")
    assert counts.tolist() == lengths
    assert error(actual, expected.numpy()) < 2e-5


def test_beat_this(clips):
    front_end = own("beat_this.preprocessing").LogMelSpect()
    for clip in clips:
        assert error(hs.features(clip, "beat-this"), front_end(clip).numpy()) < 2e-5


def assert_same_loss(loss, judge, speech):
    x, target = speech[:96_000].reshape(2, 3, 1, -1).clone()
    for level in (1, 1e-3):
        assert loss(level * x, target).item() == pytest.approx(
            judge(level * x, target).item(), 1e-5
        )


def test_auralosss_losses(speech):
    theirs = own("auraloss.freq")
    loss = ours.MultiResolutionSTFTLoss(like="auraloss")
    assert_same_loss(loss, theirs.MultiResolutionSTFTLoss(), speech)
    loss = ours.MultiResolutionMelLoss(16000, like="auraloss")
    assert_same_loss(loss, theirs.MelSTFTLoss(16000), speech)


def test_descripts_losses(speech):
    sys.modules.update({name: mock.MagicMock() for name in UNUSED})
    signals = own("audiotools.core.audio_signal")
    vars(sys.modules["audiotools"]).update(
        AudioSignal=signals.AudioSignal, STFTParams=signals.STFTParams
    )
    theirs = own("dac.nn.loss")

    def of_tensors(loss):
        return lambda *both: loss(*(signals.AudioSignal(each, 44100) for each in both))

    # As the codec's conf/base.yml sets it.
    mel = theirs.MelSpectrogramLoss(
        [5 << step for step in range(7)],
        [32 << step for step in range(7)],
        mag_weight=0,
        pow=1,
        mel_fmin=[0] * 7,
        mel_fmax=[None] * 7,
    )
    assert_same_loss(ours.MultiResolutionMelLoss(44100, like="descript"), of_tensors(mel), speech)
    loss = ours.MultiResolutionSTFTLoss(like="descript")
    assert_same_loss(loss, of_tensors(theirs.MultiScaleSTFTLoss()), speech)


@pytest.mark.parametrize("padding", ["same", "center"])
def test_vocoss_head(padding):
    parts = torch.randn(2, 3, 513, 20, generator=torch.manual_seed(0), requires_grad=True)
    inverse = own("vocos.spectral_ops").ISTFT(1024, 256, 1024, padding)
    results = [
        ours.istft_polar(*parts, log_magnitude=True, padding=padding),
        inverse(torch.polar(parts[0].exp(), parts[1])),
    ]
    assert error(*(each.detach().numpy() for each in results)) < 1e-6
    assert error(*(torch.autograd.grad(y.sin().sum(), parts)[0].numpy() for y in results)) < 1e-6
