"""Chunks in, the bits of one call out."""

import itertools
import signal
import sys
from functools import partial

import numpy as np
import pytest
import torch

import hopsize as hs
from accuracy import assert_same, error


def cut(values, axis=-1):
    """Into chunks of uneven sizes, some of them empty."""
    places = np.random.default_rng(7).integers(0, values.shape[axis], 12)
    return np.split(values, np.sort([*places, places[0]]), axis)


def joined(stream, chunks, axis=-1):
    return np.concatenate([*map(stream.push, chunks), stream.finish()], axis)


def test_a_preset(device, speech):
    stream = hs.Stream("kaldi-fbank", device=device)
    assert stream.latency == 400
    for clip in (speech[:20_000], speech[5_000:9_000]):
        assert_same(joined(stream, cut(clip), 0), hs.features(clip, "kaldi-fbank", device=device))


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (hs.stft, {"n_fft": 512, "pad_mode": "reflect"}),
        (hs.spectrogram, {"power": 1, "center": False}),
        (hs.melspectrogram, {"sr": 16000, "n_mels": 40}),
        (hs.mfcc, {"top_db": None}),
        (hs.bands, {"sr": 44100}),
        (hs.frame, {"frame_length": 400, "hop_length": 500}),
    ],
)
@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int16])
def test_each_function(speech, function, options, dtype):
    clips = (speech[:60_000].reshape(2, 3, -1) * 1000).astype(dtype)
    for operation in (function, function.__name__):
        assert_same(joined(hs.Stream(operation, **options), cut(clips)), function(clips, **options))


@pytest.mark.parametrize("preset", ["whisper-128", "nemo-80", "lfm2-audio"])
def test_whole_clip_statistics_are_refused_and_can_be_applied_afterwards(speech, preset):
    with pytest.raises(ValueError, match=rf"{preset} needs statistics.*normalize=False"):
        hs.Stream(preset)
    stream = hs.Stream(preset, normalize=False)
    frames = joined(stream, cut(speech), 0 if preset == "lfm2-audio" else 1)
    assert error(stream.normalize(frames), hs.features(speech, preset)) < 1e-6


def test_streams_start_and_end_on_their_own(speech):
    clips = speech[:8000].reshape(2, -1)
    stream = hs.Stream("sherpa-fbank")
    frames, counts = stream.push(clips, lengths=[4000, 1000])
    assert counts.tolist() == [24, 5]
    assert not frames[1, 5:].any()
    with pytest.raises(ValueError, match="out of step"):
        stream.push(clips[:, :100])
    short = np.concatenate([frames[1, :5], stream.finish(1)])
    assert_same(short, hs.features(clips[1, :1000], "sherpa-fbank"))
    more, counts = stream.push(clips[::-1], lengths=[4000, 0])
    long = np.concatenate([frames[0], more[0], stream.finish(0)])
    assert_same(long, hs.features(clips.ravel(), "sherpa-fbank"))


def test_a_chunk_of_another_kind_is_refused_until_the_clip_ends(speech):
    stream = hs.Stream("kaldi-fbank")
    assert stream.finish().shape == (0, 80)
    stream.push(speech[:1000])
    with pytest.raises(ValueError, match=r"dtype float64.*began with \(\) and float32"):
        stream.push(np.zeros(160))
    stream.reset()
    assert type(stream.push(torch.zeros(2, 400))) is torch.Tensor


def test_the_inverse(device, speech):
    Z = hs.stft(speech[:24_000].reshape(2, -1), n_fft=64)
    stream = hs.SynthesisStream(n_fft=64, device=device)
    assert_same(joined(stream, cut(Z)), hs.istft(Z, device=device))
    head = stream.push(Z)
    tail = stream.finish(length=12_345)
    assert_same(np.concatenate([head, tail], -1), hs.istft(Z, length=12_345, device=device))


def test_the_inverse_from_polar_spectra():
    magnitude, phase = np.random.default_rng(1).normal(size=(2, 641, 50)).astype(np.float32)
    options = {"n_fft": 1280, "hop_length": 320, "padding": "same", "log_magnitude": True}
    stream = hs.SynthesisStream(**options)
    pieces = [*map(stream.push_polar, cut(magnitude), cut(phase)), stream.finish()]
    assert_same(np.concatenate(pieces), hs.istft_polar(magnitude, phase, **options))
    with pytest.raises(ValueError, match=r"\[\.\.\., 641, frames\]"):
        stream.push_polar(magnitude.T, phase.T)


def test_col2im(speech):
    columns = speech[:9600].reshape(2, -1, 48).astype(np.float16)
    options = {"stride": 8, "channels": 3, "padding": (3, 5)}
    stream = hs.Col2ImStream(kernel_size=16, **options)
    assert_same(joined(stream, cut(columns, -2)), hs.col2im_1d(columns, **options))


def test_welch(device, speech):
    channels = speech[:100_000].reshape(2, -1)
    stream = hs.WelchStream(16000, device=device)
    with pytest.raises(ValueError, match="nperseg=256"):
        stream.psd()
    for chunk in cut(channels):
        stream.push(chunk)
    assert stream.segments == 389
    on_device = partial(hs.welch_peaks, k=3, fs=16000, device=device)
    expected = [*on_device(channels), *hs.welch(channels, 16000, device=device)]
    for ours, whole in zip([*stream.peaks(3), *stream.finish()], expected, strict=True):
        assert_same(ours, whole)
    assert stream.segments == 0


FRAMES = np.random.default_rng(3).normal(size=(64, 64)).astype(np.float32)
STREAMS = {
    "analysis": (partial(hs.Stream, hs.stft, n_fft=512), FRAMES.ravel()),
    "padded": (partial(hs.Stream, "vocos", pad_to=10_000), FRAMES.ravel()),
    "synthesis": (partial(hs.SynthesisStream, n_fft=126), FRAMES + 1j),
    "col2im": (partial(hs.Col2ImStream, kernel_size=16, stride=8, channels=4), FRAMES),
    "welch": (hs.WelchStream, FRAMES.ravel()),
}


def interrupted(call, moment):
    """Whether Ctrl-C came, at this one of the moments at which Python looks for it."""
    moments = itertools.count()

    def strike(frame, event, argument):
        is_ours = frame.f_globals["__name__"].startswith("hopsize")
        if is_ours and event in ("call", "c_return") and next(moments) == moment:
            raise KeyboardInterrupt

    sys.setprofile(strike)
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    return False


@pytest.mark.parametrize("method", ["push", "finish"])
@pytest.mark.parametrize("kind", STREAMS)
def test_after_ctrl_c_a_stream_is_as_it_was_or_waits_for_a_reset(kind, method):
    make, chunk = STREAMS[kind]
    stream = make()
    call = partial(stream.push, chunk) if method == "push" else stream.finish
    stream.push(chunk)
    expected = stream.push(chunk), stream.finish()
    refusals = []
    for moment in itertools.count():
        stream.push(chunk)
        if not interrupted(call, moment):
            break
        try:
            pushed = stream.push(chunk)
        except ValueError as refusal:
            refusals.append(str(refusal))
            with pytest.raises(ValueError, match="reset"):
                stream.finish()
            stream.reset()
        else:
            np.testing.assert_equal((pushed, stream.finish()), expected)
    assert 0 < len(refusals) < moment
    assert all("reset() it first" in refusal for refusal in refusals)


def test_a_signal_in_a_long_push_breaks_the_streams_until_each_is_reset():
    stream = hs.Stream("vocos", hop_length=2**16, n_mels=1)
    # Minutes of work, which only an interruption ends.
    endless = np.broadcast_to(np.float32(1), (2, 10**11))
    earlier = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        stream.push(endless)
    signal.signal(signal.SIGVTALRM, earlier)
    for row in range(2):
        with pytest.raises(ValueError, match="interrupted"):
            stream.push(endless[:, :1000])
        stream.reset(row)
    assert stream.push(endless[:, :1000]).shape == (2, 1, 1)


@pytest.mark.parametrize(
    ("make", "chunk"),
    [
        (lambda values: hs.Stream(hs.stft, n_fft=64, window=values), FRAMES),
        (lambda values: hs.Stream(hs.stft, n_fft=64, window=lambda size: values), FRAMES),
        (lambda values: hs.Stream(hs.bands, edges=values[:3]), FRAMES),
        (lambda values: hs.Stream("vocos", n_fft=126, filters=values[None]), FRAMES),
        (lambda values: hs.Stream(hs.Preset("vocos", n_fft=64, n_mels=4, window=values)), FRAMES),
        (lambda values: hs.SynthesisStream(n_fft=64, window=values), FRAMES[None, :33] + 1j),
        (lambda values: hs.WelchStream(torch.from_numpy(values)[1], values), FRAMES),
    ],
)
def test_options_are_read_once(make, chunk):
    values = np.arange(64.0) * 100
    stream, untouched = make(values), make(values.copy())
    values *= 2
    np.testing.assert_equal(*((each.push(chunk), each.finish()) for each in (stream, untouched)))


def test_a_list_of_paddings_is_read_once():
    padding, options = [3, 5], {"stride": 8, "channels": 4}
    stream = hs.Col2ImStream(kernel_size=16, padding=padding, **options)
    padding[0] = 0
    assert_same(
        joined(stream, [FRAMES[None]]), hs.col2im_1d(FRAMES[None], padding=(3, 5), **options)
    )


@pytest.mark.parametrize("samples", [0, 3000, 3990, 4000, 9000])
@pytest.mark.parametrize("name", ["whisper-80", "lfm2-audio", "sherpa-fbank", "ast"])
def test_pad_to_is_that_of_features(device, speech, name, samples):
    preset, clip = hs.Preset(name, pad_to=4000), speech[8000 : 8000 + samples]
    steps = {"whisper-80": {"log_top": None}, "lfm2-audio": {"standardize": False}}.get(name, {})
    stream = hs.Stream(preset, device=device, **steps)
    for _ in range(2):
        frames = joined(stream, np.array_split(clip, 7), 1 if name == "whisper-80" else 0)
        assert_same(frames, hs.features(clip, preset, device=device, **steps))


@pytest.mark.parametrize("convert", [np.asarray, torch.tensor])
def test_padded_streams_end_on_their_own(speech, convert):
    clips, lengths = speech[8000:26_000].reshape(3, -1), [1000, 6000, 3000]
    stream = hs.Stream("whisper-80", pad_to=5000, normalize=False)
    frames, counts = stream.push(convert(clips), lengths)
    for row in (2, 0, 1):
        whole = np.concatenate([frames[row, :, : counts[row]], stream.finish(row)], 1)
        expected = hs.features(clips[row, : lengths[row]], "whisper-80", pad_to=5000)
        assert error(stream.normalize(whole), expected) < 1e-6


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int32, np.int64])
def test_welch_takes_integers_as_the_function_does(dtype):
    counts = np.random.default_rng(2).integers(0, 200, 3000).astype(dtype)
    stream = hs.WelchStream()
    for chunk in cut(counts):
        stream.push(chunk)
    assert_same(stream.finish()[1], hs.welch(counts)[1])


@pytest.mark.parametrize("make", [partial(hs.Stream, "vocos"), hs.WelchStream])
def test_samples_by_channels_are_refused_unless_they_are_meant(make):
    stream, block = make(), np.zeros((1024, 2), np.float32)
    with pytest.raises(ValueError, match="transpose it"):
        stream.push(block)
    stream.push(block[:, :0])
    stream.push(block)
    with pytest.raises(ValueError, match=r"began with \(1024,\)"):
        stream.push(block.T)
