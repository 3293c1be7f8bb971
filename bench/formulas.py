"""Each workload as a function in any library's steps. Tables are made outside the timed call."""

import numpy as np

from .libraries import Function, Numpy, Tensor


def hann(size: int, symmetric: bool = False) -> Tensor:
    return 0.5 - 0.5 * np.cos(2 * np.pi * np.arange(size) / (size - symmetric))


def one_sided(n_fft: int) -> Tensor:
    """The factor of each bin of an even size."""
    return np.r_[1.0, np.full(n_fft // 2 - 1, 2.0), 1.0]


def slaney_filters(sr: float, n_fft: int, n_mels: int, fmax: float | None = None) -> Tensor:
    """[bins, mels]. The scale is linear up to 1 kHz, which is mel 15, and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log((fmax or sr / 2) / 1000) / step, n_mels + 2)
    corners = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(n_fft, 1 / sr)
    triangles = [np.interp(hertz, corners[m : m + 3], [0, 1, 0]) for m in range(n_mels)]
    return np.transpose(triangles) * 2 / (corners[2:] - corners[:-2])


def band_filters(sr: float, n_fft: int, edges: tuple[float, ...]) -> Tensor:
    """[bins, bands], scaled to dBFS."""
    hertz = np.fft.rfftfreq(n_fft, 1 / sr)[:, None]
    inside = (np.array(edges[:-1]) < hertz) & (hertz <= np.array(edges[1:]))
    return inside * one_sided(n_fft)[:, None] * 2 / (n_fft * np.sum(hann(n_fft) ** 2))


def stft(lib: Numpy, n_fft: int, hop: int, pad_mode: str | None = "constant") -> Function:
    window = lib.constant(hann(n_fft))

    def run(x: Tensor) -> Tensor:
        padded = x if pad_mode is None else lib.pad(x, n_fft // 2, pad_mode)
        return lib.fft.rfft(lib.frames(padded, n_fft, hop) * window)

    return run


def magnitude(lib: Numpy, n_fft: int, hop: int) -> Function:
    transform = stft(lib, n_fft, hop)
    return lambda x: lib.magnitude(transform(x))


def filtered(lib: Numpy, transform: Function, filters: Tensor) -> Function:
    matrix = lib.constant(filters)
    return lambda x: lib.project(lib.power(transform(x)), matrix)


def mel(lib: Numpy, sr: float, n_fft: int, hop: int, n_mels: int) -> Function:
    return filtered(lib, stft(lib, n_fft, hop), slaney_filters(sr, n_fft, n_mels))


def mfcc(lib: Numpy, sr: float, n_fft: int, hop: int) -> Function:
    mels = mel(lib, sr, n_fft, hop, 128)
    cosines = np.cos(np.pi / 128 * np.outer(np.arange(128) + 0.5, np.arange(20))) / 8
    cosines[:, 0] /= np.sqrt(2)
    matrix = lib.constant(cosines)

    def run(x: Tensor) -> Tensor:
        levels = 10 * lib.xp.log10(lib.xp.clip(mels(x), 1e-10, None))
        return lib.project(lib.xp.maximum(levels, lib.clip_maximum(levels) - 80), matrix)

    return run


def whisper(lib: Numpy, n_mels: int) -> Function:
    mels = filtered(lib, stft(lib, 400, 160, "reflect"), slaney_filters(16000, 400, n_mels))

    def run(x: Tensor) -> Tensor:
        logs = lib.xp.log10(lib.xp.clip(mels(x)[:, :-1], 1e-10, None))
        return (lib.xp.maximum(logs, lib.clip_maximum(logs) - 8) + 4) / 4

    return run


def nemo(lib: Numpy, n_mels: int) -> Function:
    window = lib.constant(np.pad(hann(400, symmetric=True), 56))

    def transform(x: Tensor) -> Tensor:
        emphasised = lib.xp.concatenate([x[:, :1], x[:, 1:] - 0.97 * x[:, :-1]], axis=1)
        frames = lib.frames(lib.pad(emphasised, 256, "constant"), 512, 160)
        return lib.fft.rfft(frames[:, :-1] * window)

    mels = filtered(lib, transform, slaney_filters(16000, 512, n_mels))

    def run(x: Tensor) -> Tensor:
        logs = lib.xp.log(mels(x) + 2**-24)
        centred = logs - logs.mean(1)[:, None]
        variance = (centred * centred).sum(1)[:, None] / (logs.shape[1] - 1)
        return centred / (lib.xp.sqrt(variance) + 1e-5)

    return run


def kaldi_fbank(lib: Numpy, n_mels: int) -> Function:
    window = lib.constant(32768 * hann(400, symmetric=True) ** 0.85)
    corners = np.linspace(np.log1p(20 / 700), np.log1p(8000 / 700), n_mels + 2)
    pitches = np.log1p(np.fft.rfftfreq(512, 1 / 16000) / 700)
    triangles = [np.interp(pitches, corners[m : m + 3], [0, 1, 0]) for m in range(n_mels)]

    def transform(x: Tensor) -> Tensor:
        frames = lib.frames(x, 400, 160)
        frames = frames - frames.mean(2)[..., None]
        previous = lib.xp.concatenate([frames[..., :1], frames[..., :-1]], axis=2)
        return lib.fft.rfft((frames - 0.97 * previous) * window, 512)

    mels = filtered(lib, transform, np.transpose(triangles))
    return lambda x: lib.xp.log(lib.xp.clip(mels(x), 2**-23, None))


def hifigan(lib: Numpy) -> Function:
    transform = stft(lib, 1024, 256, None)
    matrix = lib.constant(slaney_filters(22050, 1024, 80, 8000))

    def run(x: Tensor) -> Tensor:
        magnitudes = lib.xp.sqrt(lib.power(transform(lib.pad(x, 384, "reflect"))) + 1e-9)
        return lib.xp.log(lib.xp.clip(lib.project(magnitudes, matrix), 1e-5, None))

    return run


def bands(lib: Numpy, sr: float, n_fft: int, hop: int, edges: tuple[float, ...]) -> Function:
    powers = filtered(lib, stft(lib, n_fft, hop), band_filters(sr, n_fft, edges))
    return lambda x: 10 * lib.xp.log10(lib.xp.clip(powers(x), 1e-12, None))


def welch_peaks(lib: Numpy, nperseg: int, k: int) -> Function:
    transform = stft(lib, nperseg, nperseg // 2, None)
    scale = lib.constant(one_sided(nperseg) / np.sum(hann(nperseg) ** 2))
    return lambda x: lib.largest(lib.power(transform(x)).mean(1) * scale, k)


def istft(lib: Numpy, n_fft: int, hop: int, frames: int) -> Function:
    window = lib.constant(hann(n_fft))
    kept = slice(n_fft // 2, n_fft - n_fft // 2 + (frames - 1) * hop)
    squares = np.broadcast_to(hann(n_fft) ** 2, (1, frames, n_fft))
    gain = lib.constant(1 / Numpy(np.float64).overlap_add(squares, hop)[:, kept])
    return lambda z: lib.overlap_add(lib.fft.irfft(z, n_fft) * window, hop)[:, kept] * gain


def istft_polar(lib: Numpy, n_fft: int, hop: int, frames: int) -> Function:
    """From [clips, frames, log magnitudes and then phases]."""
    inverse, bins = istft(lib, n_fft, hop, frames), n_fft // 2 + 1
    return lambda x: inverse(lib.from_polar(lib.xp.exp(x[..., :bins]), x[..., bins:]))


def col2im(lib: Numpy, channels: int, stride: int) -> Function:
    def run(columns: Tensor) -> Tensor:
        frames = columns.reshape(columns.shape[1], channels, -1).swapaxes(0, 1)
        return lib.overlap_add(frames, stride)[None]

    return run
