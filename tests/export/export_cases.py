"""Exports that cover every operation and kernel family, each with the same call in Python."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from export_support import THOROUGH

import hopsize as hs


class Case(NamedTuple):
    arguments: str
    # From the inputs to the output, or to a tuple of them.
    reference: Callable
    sizes: dict
    # The runs, apart from the one on `sizes` and the one on the least input.
    more_sizes: tuple = ()
    # For one that is slow to compile: the languages that a quick run tries it in.
    quick_in: tuple | None = None


def frames_first(function, **options):
    return lambda y: function(y, **options).swapaxes(1, 2)


def of_frames_first(function, **options):
    return lambda *spectra, **more: function(
        *(part.swapaxes(1, 2) for part in spectra), **options, **more
    )


def preset(name, samples=5000, pad_to=None, **more):
    return Case(
        f"features --preset {name}" + (f" --pad-to {pad_to}" if pad_to else ""),
        partial(hs.features, preset=name, pad_to=pad_to),
        {"samples": samples},
        **more,
    )


def mel_decibels(y):
    mel = hs.melspectrogram(y=y, sr=8000, n_fft=32, hop_length=9, n_mels=6, htk=True)
    return hs.power_to_db(mel, top_db=10).swapaxes(1, 2)


def psd_of_split(real, imaginary):
    parts = real.swapaxes(1, 2), imaginary.swapaxes(1, 2)
    return hs.welch(parts, nperseg=32, spectra="split")[1]


CASES = {
    "whisper": preset(
        "whisper-80",
        pad_to=4000,
        samples=3000,
        more_sizes=({"samples": 4500},),
        quick_in=("opencl", "cuda"),
    ),
    "stack": Case(
        "features --preset kaldi-fbank --n-mels 8 --standardize --stack 7 --stack-stride 6",
        partial(
            hs.features, preset="kaldi-fbank", n_mels=8, standardize=True, stack=7, stack_stride=6
        ),
        {"samples": 9000},
    ),
    "steps": Case(
        "features --preset campplus --n-mels 5 --dither 0.1 --seed 4 --deltas 2 --min-length 2000"
        " --length-multiple 700",
        partial(
            hs.features,
            preset="campplus",
            n_mels=5,
            dither=0.1,
            seed=4,
            deltas=2,
            min_length=2000,
            length_multiple=700,
        ),
        {"samples": 3000},
        ({"samples": 500},),
        quick_in=("opencl", "cuda", "wgsl"),
    ),
    "chroma": Case(
        "chroma --sr 8000 --n-fft 64 --tuning 0.2 --norm 2",
        partial(hs.feature.chroma_stft, sr=8000, n_fft=64, hop_length=16, tuning=0.2, norm=2),
        {"samples": 700},
    ),
    "cqt": Case(
        "cqt --sr 8000 --fmin 600 --n-bins 17 --hop-length 64",
        frames_first(hs.cqt, sr=8000, fmin=600, n_bins=17, hop_length=64),
        {"samples": 3001},
        quick_in=("opencl", "cuda"),
    ),
    "fixed": Case(
        "features --preset gemma4 --n-mels 3 --mean 1,2,3 --scale 0.5 --padding left",
        partial(hs.features, preset="gemma4", n_mels=3, mean=[1, 2, 3], scale=0.5, padding="left"),
        {"samples": 3000},
        quick_in=("opencl", "cuda"),
    ),
    "describe": Case(
        "describe --sr 8000 --n-fft 32 --hop-length 9 --rms --spectral-bandwidth",
        lambda y: np.concatenate(
            [
                *hs.descriptors(
                    y, ["rms", "spectral_bandwidth"], sr=8000, n_fft=32, hop_length=9
                ).values()
            ],
            1,
        ),
        {"samples": 700},
        quick_in=("opencl", "cuda", "wgsl"),
    ),
    "resample": Case(
        "resample --orig-sr 3 --target-sr 2",
        partial(hs.resample, orig_sr=3, target_sr=2),
        {"samples": 9002},
        quick_in=("opencl", "cuda", "wgsl"),
    ),
    "resampled": Case(
        "features --preset kaldi-fbank --n-mels 8 --input-sr 44100 --res-type sinc_interp_hann"
        " --pad-to 2000",
        partial(
            hs.features,
            preset="kaldi-fbank",
            n_mels=8,
            sr=44100,
            res_type="sinc_interp_hann",
            pad_to=2000,
        ),
        {"samples": 5000},
        ({"samples": 7000},),
    ),
    "lfm2": preset("lfm2-audio"),
    "ast": preset("ast", more_sizes=({"samples": 170_000},), quick_in=("opencl",)),
    "frame": Case(
        "frame --frame-length 12 --hop-length 5 --window hann --center --pad-mode reflect",
        frames_first(
            hs.frame, frame_length=12, hop_length=5, window="hann", center=True, pad_mode="reflect"
        ),
        {"samples": 1501},
    ),
    "stft": Case(
        "stft --n-fft 24 --win-length 20 --hop-length 7 --preemphasis 0.5 --input-type int16",
        frames_first(hs.stft, n_fft=24, win_length=20, hop_length=7, preemphasis=0.5),
        {"samples": 2001},
    ),
    "prime": Case(
        "spectrogram --n-fft 17 --power 1 --no-center --layout frames_last",
        partial(hs.spectrogram, n_fft=17, power=1, center=False),
        {"samples": 700},
    ),
    "mel": Case(
        "mel --sr 8000 --n-fft 32 --hop-length 9 --n-mels 6 --htk --db --top-db 10"
        " --layout frames_first",
        mel_decibels,
        {"samples": 3000},
    ),
    "mfcc": Case(
        "mfcc --sr 8000 --n-fft 32 --hop-length 8 --n-mels 8 --n-mfcc 5 --top-db 12",
        lambda y: hs.mfcc(y=y, sr=8000, n_fft=32, hop_length=8, n_mels=8, n_mfcc=5, top_db=12),
        {"samples": 3000},
    ),
    "bands": Case(
        "bands --sr 8000 --edges 0,1000,4000 --n-fft 16 --hop-length 8 --measure magnitude",
        partial(
            hs.bands, sr=8000, edges=(0, 1000, 4000), n_fft=16, hop_length=8, measure="magnitude"
        ),
        {"samples": 1000},
    ),
    # Too large for shared memory.
    "rfft": Case("rfft --n 10000", hs.rfft, {"rows": 9}),
    "irfft": Case("irfft --n 15", partial(hs.irfft, n=15), {"rows": 700}),
    "istft": Case(
        "istft --n-fft 20 --hop-length 5 --win-length 18",
        of_frames_first(hs.istft, n_fft=20, hop_length=5, win_length=18),
        {"frames": 900},
        ({"frames": 50, "length": 101}, {"frames": 50, "length": 1000}),
    ),
    "polar": Case(
        "istft-polar --n-fft 32 --padding same --log-magnitude --layout frames_last",
        partial(hs.istft_polar, log_magnitude=True, padding="same"),
        {"frames": 300},
    ),
    "col2im": Case(
        "col2im --kernel-size 6 --stride 3 --channels 37 --padding 4,2 --output-padding 1",
        partial(hs.col2im_1d, stride=3, channels=37, padding=(4, 2), output_padding=1),
        {"steps": 197},
    ),
    "halves": Case(
        "col2im --kernel-size 3 --stride 2 --channels 3 --dilation 2"
        " --input-type float16 --output-type float16",
        partial(hs.col2im_1d, stride=2, channels=3, dilation=2),
        {"steps": 33},
    ),
    "welch": Case(
        "welch --fs 100 --nperseg 16 --noverlap 4 --detrend linear",
        lambda x: hs.welch(x, fs=100, nperseg=16, noverlap=4, detrend="linear")[1],
        {"samples": 9000},
    ),
    "split": Case("welch --nperseg 32 --spectra split", psd_of_split, {"frames": 200}),
    # More places than a spectrum of this size has maxima.
    "peaks": Case(
        "welch --nperseg 16 --spectra interleaved --peaks 5 --interpolate",
        of_frames_first(hs.welch_peaks, nperseg=16, spectra="interleaved", k=5, interpolate=True),
        {"frames": 3},
    ),
    "decibels": Case(
        "decibels --amplitude --ref max --top-db 30",
        partial(hs.amplitude_to_db, ref=np.max, top_db=30, axes=-1),
        {"count": 5000},
    ),
}


def with_lengths(case, quick_in=("opencl",)):
    def reference(y, lengths):
        # The kernels take a length outside the row for the nearest one inside.
        own = np.clip(lengths, 0, y.shape[-1])
        return case.reference(y, lengths=own)[0]

    arguments = f"{case.arguments} --lengths"
    return case._replace(arguments=arguments, reference=reference, quick_in=quick_in)


def clip_by_clip(case):
    """For a function that takes no lengths. Its frames come first."""

    def reference(y, lengths):
        out = np.zeros_like(case.reference(y))
        for row, clip, length in zip(out, y, lengths, strict=True):
            if length:
                (own,) = case.reference(clip[None, :length])
                row[: len(own)] = own
        return (out,)

    return case._replace(reference=reference)


CASES |= {
    "ragged-cqt": with_lengths(clip_by_clip(CASES["cqt"])),
    "ragged-stack": with_lengths(CASES["stack"]),
    "ragged-steps": with_lengths(CASES["steps"]),
    "ragged-resampled": with_lengths(CASES["resampled"], ("glsl",)),
    "ragged-resample": with_lengths(CASES["resample"]),
    "ragged-clamp": with_lengths(
        Case(
            "features --preset whisper-80 --n-fft 32 --hop-length 9 --n-mels 5",
            partial(hs.features, preset="whisper-80", n_fft=32, hop_length=9, n_mels=5),
            {"samples": 3000},
            ({"samples": 60, "clips": 70},),
        ),
        None,
    ),
}

if THOROUGH:
    CASES |= {name: preset(name) for name in hs.presets()}
    CASES |= {f"ragged-{name}": with_lengths(preset(name)) for name in hs.presets()}
    CASES |= {
        "default-stft": Case("stft", frames_first(hs.stft), {"samples": 9000}),
        "default-mfcc": Case("mfcc", lambda y: hs.mfcc(y=y), {"samples": 9000}),
        "default-bands": Case("bands", hs.bands, {"samples": 9000}),
        "default-welch": Case("welch", lambda x: hs.welch(x)[1], {"samples": 90_000}),
        "default-istft": Case("istft", of_frames_first(hs.istft), {"frames": 40}),
        "shared-rfft": Case("rfft --n 1024", hs.rfft, {"rows": 70}),
        "narrow-nemo": Case(
            "features --preset nemo-80 --output-type float16",
            partial(hs.features, preset="nemo-80"),
            {"samples": 5000},
        ),
        "narrow-whisper": Case(
            "features --preset whisper-80 --output-type float16",
            partial(hs.features, preset="whisper-80"),
            {"samples": 5000},
        ),
        "many-peaks": Case(
            "welch --nperseg 65536 --spectra interleaved --peaks 130 --mode bins",
            of_frames_first(
                hs.welch_peaks, nperseg=65536, spectra="interleaved", k=130, mode="bins"
            ),
            {"frames": 2},
        ),
        "plain-decibels": Case(
            "decibels --ref 3 --top-db none",
            partial(hs.power_to_db, ref=3, top_db=None),
            {"count": 5000},
        ),
    }


def cases_for(language):
    return [
        name
        for name, case in CASES.items()
        if THOROUGH or case.quick_in is None or language in case.quick_in
        # WGSL cannot store 16 bits.
        if language != "wgsl" or "--output-type" not in case.arguments
    ]
