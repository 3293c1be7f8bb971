"""Bad arguments are refused by name, and leave `out` as it was."""

import warnings

import numpy as np
import pytest
import torch

import hopsize as hs
from operations import OPERATIONS, prepared

Y = np.ones(4000, np.float32)
CLIPS = Y.reshape(2, -1)
Z = np.ones((33, 10), np.complex64)
S = np.ones((2, 33, 10), np.float32)

REFUSED = [
    (hs.stft, Y, {"n_fft": 0}, "n_fft=0"),
    (hs.stft, Y, {"n_fft": 2048.0}, "n_fft=2048.0"),
    (hs.stft, Y, {"n_fft": 2**40}, "n_fft=1099511627776"),
    (hs.stft, Y, {"n_fft": None}, "n_fft=None"),
    (hs.stft, Y, {"n_fft": [512]}, r"n_fft=\[512\]"),
    (hs.stft, Y, {"hop_length": -1}, "hop_length=-1"),
    (hs.stft, Y, {"win_length": 4096}, "win_length=4096"),
    (hs.stft, Y, {"window": "turkey"}, "window.*turkey.*hann"),
    (hs.stft, Y, {"window": ("turkey", 0.5)}, "turkey.*array"),
    (hs.stft, Y, {"window": "kaiser"}, "beta"),
    (hs.stft, Y, {"window": np.ones(5)}, "window"),
    (hs.stft, Y, {"window": np.ones((2, 1024))}, r"window has shape \(2, 1024\)"),
    (hs.stft, Y, {"window": []}, r"window has shape \(0,\)"),
    (hs.stft, Y, {"pad_mode": "median"}, "pad_mode.*median"),
    (hs.stft, Y, {"center": "no"}, "center='no'"),
    (hs.stft, Y, {"preemphasis": float("nan")}, "preemphasis"),
    (hs.stft, Y, {"dtype": np.float32}, "float32"),
    (hs.stft, Y, {"dtype": "wide"}, "dtype='wide'"),
    (hs.stft, Y, {"threads": -1}, "threads=-1"),
    (hs.stft, Y, {"device": "abacus"}, "abacus"),
    (hs.stft, Y.astype(np.int32), {}, "y has dtype int32"),
    (hs.stft, torch.ones(9, dtype=torch.uint8), {}, "y has dtype torch.uint8"),
    (hs.stft, torch.ones(9, device="meta"), {}, "y is on meta"),
    (hs.spectrogram, Y.astype(np.complex64), {}, "complex64"),
    (hs.stft, np.float32(1), {}, r"y has shape \(\)"),
    (hs.stft, "speech.wav", {}, "y has dtype"),
    (hs.frame, Y, {"frame_length": 1.5, "hop_length": 1}, "frame_length=1.5"),
    (hs.spectrogram, Y, {"power": -1}, "power=-1"),
    (hs.melspectrogram, None, {"S": S.astype(np.int16)}, "S has dtype"),
    (hs.melspectrogram, Y, {"norm": -1}, "norm"),
    (hs.melspectrogram, Y, {"fmin": 500, "fmax": 100}, "fmax"),
    (hs.mfcc, Y, {"dct_type": 5}, "dct_type=5"),
    (hs.mfcc, Y, {"ref": np.max}, "ref="),
    (hs.bands, Y, {"edges": (0, 1, 2000)}, "n_fft"),
    (hs.bands, Y, {"measure": "lufs"}, "measure.*lufs"),
    (hs.features, Y, {"preset": "wisper"}, "wisper.*whisper-80"),
    (hs.features, Y, {"preset": None}, "preset=None"),
    (hs.features, Y, {"preset": "clap", "n_mel": 3}, "n_mel is not an option.*n_mels"),
    (hs.features, Y, {"preset": "clap", "ddof": 0}, "ddof.*standardize"),
    (hs.features, Y, {"preset": "clap", "filters": np.ones((2, 5))}, "5 columns.*513"),
    (hs.features, Y, {"preset": "clap", "pad_to": -1}, "pad_to=-1"),
    (hs.features, Y, {"preset": "clap", "dtype": np.int32}, "dtype='int32'"),
    (hs.features, CLIPS, {"preset": "clap", "lengths": [1]}, r"lengths has shape \(1,\)"),
    (hs.features, CLIPS, {"preset": "clap", "lengths": [0.5, 1]}, "lengths.*float64"),
    (hs.features, CLIPS, {"preset": "clap", "lengths": [1, 2001]}, "2001"),
    (hs.features, CLIPS, {"preset": "clap", "lengths": [1, -1]}, "-1"),
    (hs.power_to_db, S, {"ref": np.median}, "ref="),
    (hs.power_to_db, S, {"amin": 0}, "amin=0"),
    (hs.power_to_db, S, {"top_db": -1}, "top_db=-1"),
    (hs.power_to_db, S, {"axes": 0}, "axes=0"),
    (hs.rfft, Y, {"n": 1}, "n=1"),
    (hs.rfft, Y, {"norm": "unit"}, "norm='unit'"),
    (hs.rfft, Y, {"axis": 1}, "axis=1"),
    (hs.istft, Z, {"hop_length": 100}, "hop.*100"),
    (hs.istft, Z, {"n_fft": 128}, r"\(33, 10\).*n_fft=128"),
    (hs.istft, Z, {"length": -1}, "length=-1"),
    (hs.istft, Z, {"center": False, "padding": "same"}, "center=False.*same"),
    (hs.istft, Z[0], {}, "bins, frames"),
    (hs.istft, S, {}, "float32"),
    (hs.istft_polar, S, {"phase": S[0]}, "phase has shape"),
    (hs.istft_polar, S, {"phase": torch.from_numpy(S)}, r"phase \(torch"),
    (hs.col2im_1d, S, {"stride": 2, "channels": 3}, "channels=3"),
    (hs.col2im_1d, S, {"stride": 0, "channels": 2}, "stride=0"),
    (hs.col2im_1d, S, {"stride": 2, "channels": 2, "padding": (1, 2, 3)}, "padding="),
    (hs.welch, Z, {"spectra": "interleaved", "average": "median"}, "average='median'"),
    (hs.welch, Z, {"spectra": "interleaved", "return_onesided": False}, "return_onesided=False"),
    (hs.welch, Y, {"detrend": np.negative}, "detrend"),
    (hs.welch, Y, {"noverlap": 256}, "noverlap=256"),
    (hs.welch, Y[:0], {}, "nperseg"),
    (hs.welch, S, {"spectra": "split"}, r"2 \* bins"),
    (hs.welch, S, {"spectra": "interleaved"}, "must be complex"),
    (hs.welch_peaks, Y, {"k": 0}, "k=0"),
    (hs.welch_peaks, Y, {"mode": "valleys"}, "mode.*valleys"),
    (hs.welch_peaks, Y, {"out": Y}, "pair"),
]


@pytest.mark.parametrize(
    ("function", "x", "options", "message"),
    REFUSED,
    ids=[f"{function.__name__}-{message}" for function, _, _, message in REFUSED],
)
def test_bad_argument(function, x, options, message):
    with pytest.raises(ValueError, match=message):
        function(x, **options)


def test_numpy_scalars_are_numbers():
    options = {"n_fft": np.int64(64), "sr": np.float32(8000), "center": np.False_}
    assert hs.melspectrogram(Y, n_mels=np.int16(4), **options).shape == (4, 8)


@pytest.mark.parametrize("name", OPERATIONS)
def test_a_refused_call_leaves_out_alone(speech, name):
    call, x = prepared(name, speech)
    out = np.full_like(call(x), 7)
    with pytest.raises(RuntimeError, match="cuda"):
        call(x, device="cuda:99", out=out)
    with pytest.raises(ValueError, match="out has shape"):
        call(x[:1], out=out)
    with pytest.raises(ValueError, match=r"out \(torch on cpu\)"):
        call(x, out=torch.from_numpy(out))
    with pytest.raises(ValueError, match="strides"):
        call(x.swapaxes(0, 1), out=out.swapaxes(0, 1))
    with pytest.raises(ValueError, match="int16"):
        call(x, out=np.zeros(out.shape, np.int16))
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        call(x, out=out)
    assert (out == 7).all()


def test_out_must_not_overlap_the_input():
    y = np.ones(4000, np.float32)
    with pytest.raises(ValueError, match="overlap"):
        hs.features(y, "whisper-80", out=y[:2000].reshape(80, 25))
    assert (y == 1).all()


def test_allow_empty_silences_the_warning():
    with pytest.warns(UserWarning, match="n_mels"):
        warned = hs.features(Y, "ast", allow_empty=False)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        hs.features(Y, "kaldi-fbank", n_mels=200, allow_empty=True)
        np.testing.assert_array_equal(hs.features(Y, "ast"), warned)


def test_empty_mel_filters_warn_once_at_the_caller():
    options = {"sr": 16001, "n_fft": 400, "htk": True}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        results = [hs.melspectrogram(Y, **options) for _ in range(3)]
    assert [warning.filename for warning in caught] == [__file__]
    assert "n_mels" in str(caught[0].message)
    assert results[0].shape[0] == 128
