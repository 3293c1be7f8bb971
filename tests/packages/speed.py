"""python speed.py FOLDER FOLDER: how long the second hopsize takes on the CPU, beside the first."""

import importlib.util
import sys
import timeit
from functools import partial

import numpy as np


def load(folder, name):
    spec = importlib.util.spec_from_file_location(name, f"{folder}/hopsize/__init__.py")
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def main():
    builds = [load(folder, f"build{index}") for index, folder in enumerate(sys.argv[1:3])]
    y = np.random.default_rng(0).standard_normal((2, 480_000), np.float32)
    calls = {
        "features": (y, {"preset": "whisper-128"}),
        "melspectrogram": (y, {}),
        "stft": (y, {"n_fft": 1024}),
        "istft": (builds[0].stft(y, n_fft=1024), {}),
        "resample": (y, {"orig_sr": 44100, "target_sr": 16000}),
    }
    for name, (x, options) in calls.items():
        both = [partial(getattr(hs, name), x, threads=1, **options) for hs in builds]
        # In turns, so that the machine's load meets both alike.
        first, second = np.min([[timeit.timeit(f, number=1) for f in both] for _ in range(200)], 0)
        print(f"{name}: {second / first:.2f} times the source build's time (target 1.05)")


if __name__ == "__main__":
    main()
