"""What the pictures show, read back from their pixels."""

import os
from xml.etree import ElementTree

import numpy as np
import pytest
from cli_support import ffmpeg, noise, tone, wav

RATE = 16000
# The first panel of a picture of the default size.
PANEL = np.s_[52:528, 103:1460]


@pytest.fixture
def draw(succeed, tmp_path):
    def run(command, signal, size=(600, 1600)):
        (tmp_path / "in.wav").write_bytes(wav(signal))
        succeed(f"{command} in.wav -o out.png")
        pixels = ffmpeg("-i", tmp_path / "out.png", "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
        return np.frombuffer(pixels, np.uint8).reshape(*size, 3).astype(int)

    return run


def brightest(column):
    """From 0 at the bottom to 1 at the top."""
    lightness = column.sum(-1)
    return 1 - np.flatnonzero(lightness == lightness.max()).mean() / len(column)


def slaney(hertz):
    return 15 + 27 * np.log(hertz / 1000) / np.log(6.4)


@pytest.mark.parametrize(
    ("command", "position"),
    [
        ("spectrogram", lambda f: f / 8000),
        ("spectrogram --fmin 500 --fmax 4500", lambda f: (f - 500) / 4000),
        ("spectrogram --axis log --fmin 100", lambda f: np.log(f / 100) / np.log(80)),
        ("spectrogram --axis mel", lambda f: slaney(f) / slaney(8000)),
        ("mel", lambda f: slaney(f) / slaney(8000)),
        ("features --preset whisper-128", lambda f: slaney(f) / slaney(8000)),
    ],
)
@pytest.mark.parametrize("samples", [RATE, 150 * RATE])
def test_tones_lie_where_the_axes_say(draw, command, position, samples):
    signal = np.concatenate([tone(1000, RATE, samples), tone(4000, RATE, 3 * samples)])
    panel = draw(command, signal)[PANEL]
    for share, hertz in (0.2, 1000), (0.3, 4000), (0.95, 4000):
        assert abs(brightest(panel[:, int(share * panel.shape[1])]) - position(hertz)) < 0.012


def test_the_colour_bar_grows_lighter(draw):
    bar = draw("spectrogram", noise(RATE))[PANEL[0], 1490]
    luminance = (bar / 255) ** 2.2 @ [0.2126, 0.7152, 0.0722]
    assert (np.diff(luminance[::8]) < 0).all()


def test_each_band_has_its_colour(draw):
    signal = np.concatenate([tone(hertz, RATE, RATE) for hertz in (80, 800, 5000)])
    picture = draw("bands", signal)
    colours = [tuple(picture[200, x]) for x in (350, 830, 1300)]
    assert colours == [(0x2A, 0x6D, 0xF4), (0xF5, 0xA3, 0x1A), (0xFA, 0xFA, 0xFA)]


def test_a_peak_is_marked(draw):
    picture = draw("welch --peaks 1", tone(2000, RATE, RATE) + noise(RATE) / 100)
    columns = np.nonzero((picture == (0xD6, 0x40, 0x2B)).all(-1))[1]
    assert abs(np.median(columns) - (101 + (1564 - 101) / 4)) < 2


@pytest.mark.parametrize("command", ["spectrogram", "mfcc", "bands", "welch"])
def test_silence_two_channels_and_the_smallest_size(draw, command):
    assert draw(f"{command} --channel all", np.zeros((300, 2)), (900, 1600)).std() > 0
    assert draw(f"{command} --width 320 --height 160", noise(300), (160, 320)).std() > 0


@pytest.mark.parametrize("name", ['<script>&é"]]>.wav', os.fsdecode(b"caf\xe9\n.wav"), "x" * 250])
def test_any_name_is_only_drawn(hopsize, tmp_path, name):
    (tmp_path / name).write_bytes(wav(noise(RATE)))
    assert hopsize("spectrogram", name, "-o", "out.svg").returncode == 0
    tags = {node.tag.partition("}")[2] for node in ElementTree.parse(tmp_path / "out.svg").iter()}
    assert {"image", "path"} <= tags
    assert "script" not in tags


def test_peaks_are_chosen_in_the_part_that_is_shown(draw):
    signal = tone(500, RATE, RATE) + tone(6000, RATE, RATE) / 10 + noise(RATE) / 100
    picture = draw("welch --peaks 1 --fmin 4000", signal)
    columns = np.nonzero((picture == (0xD6, 0x40, 0x2B)).all(-1))[1]
    assert abs(np.median(columns) - (101 + 1564) / 2) < 2


def test_a_pictures_option_is_refused_for_an_array(hopsize, tmp_path):
    (tmp_path / "a.wav").write_bytes(wav(noise(RATE)))
    result = hopsize("spectrogram", "a.wav", "--fmax", "4000", "-o", "a.npy")
    assert result.returncode == 2
    assert "--fmax is for pictures" in result.stderr
