"""Each workload as a function in any library's steps. Tables are made outside the timed call."""

import numpy as np

from .libraries import Function, Numpy, Tensor


def hann(size: int) -> Tensor:
    return 0.5 - 0.5 * np.cos(2 * np.pi * np.arange(size) / size)


def one_sided(n_fft: int) -> Tensor:
    """The factor of each bin of an even size."""
    return np.r_[1.0, np.full(n_fft // 2 - 1, 2.0), 1.0]


def slaney_filters(sr: float, n_fft: int, n_mels: int) -> Tensor:
    """[bins, mels]. The scale is linear up to 1 kHz, which is mel 15, and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(sr / 2000) / step, n_mels + 2)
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


def whisper(lib: Numpy, n_mels: int) -> Function:
    mels = filtered(lib, stft(lib, 400, 160, "reflect"), slaney_filters(16000, 400, n_mels))

    def run(x: Tensor) -> Tensor:
        logs = lib.xp.log10(lib.xp.clip(mels(x)[:, :-1], 1e-10, None))
        return (lib.xp.maximum(logs, lib.clip_maximum(logs) - 8) + 4) / 4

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
    kept = slice(n_fft // 2, -(n_fft // 2))
    squares = np.broadcast_to(hann(n_fft) ** 2, (1, frames, n_fft))
    gain = lib.constant(1 / Numpy(np.float64).overlap_add(squares, hop)[:, kept])
    return lambda z: lib.overlap_add(lib.fft.irfft(z, n_fft) * window, hop)[:, kept] * gain


def col2im(lib: Numpy, channels: int, stride: int) -> Function:
    def run(columns: Tensor) -> Tensor:
        frames = columns.reshape(columns.shape[1], channels, -1).swapaxes(0, 1)
        return lib.overlap_add(frames, stride)[None]

    return run
