import kaldi_native_fbank as knf
import numpy as np

import hopsize as hs
from accuracy import error


def test_the_lifter_follows_the_mel_scale():
    y = np.random.default_rng(0).normal(0, 0.1, 8000).astype(np.float32)
    options = knf.MfccOptions()
    options.frame_opts.dither = 0
    options.use_energy = False
    kaldi = knf.OnlineMfcc(options)
    kaldi.accept_waveform(16000, (y * 32768).tolist())
    kaldi.input_finished()
    expected = np.stack([kaldi.get_frame(t) for t in range(kaldi.num_frames_ready)])

    fields = {"n_mels": 23, "n_mfcc": 13, "lifter": 22}
    assert error(hs.features(y, "kaldi-fbank", **fields), expected) < 2e-5

    k = np.arange(13)
    gains = (1 + 11 * np.sin(np.pi * (k + 1) / 22)) / (1 + 11 * np.sin(np.pi * k / 22))
    assert error(hs.features(y, "kaldi-fbank", lifter_offset=1, **fields), expected * gains) < 2e-5
