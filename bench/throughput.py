"""One device's run: every workload, by hopsize and by each peer."""

import os
import sys
import warnings
from typing import Any

from . import audio, report
from .extras import EXTRAS, ON_ALL_CORES
from .measure import measure
from .rig import Rig, describe, isolated, make_rig
from .settings import Settings
from .workloads import WORKLOADS

_LIBRARIES = (
    "numpy",
    "scipy",
    "torch",
    "jax",
    "cupy",
    "librosa",
    "kaldi_native_fbank",
    "audioflux",
)


def _extra(rig: Rig, name: str) -> dict[str, Any]:
    try:
        return EXTRAS[name](rig)
    except Exception as error:
        print(f"{name} FAILED: {describe(error)}")
        return {"failure": describe(error)}


def _run(settings: Settings) -> dict[str, Any]:
    warnings.filterwarnings("ignore", module="torch")
    warnings.filterwarnings("ignore", category=SyntaxWarning)
    rig = make_rig(settings)
    print(f"\n== {settings.device}: {rig.hardware()}, {settings.clips} clips ==")
    print("Each time is of a repeated call, which can reuse the pages of its last result.")
    record: dict[str, Any] = {"hardware": rig.hardware(), "clips": settings.clips}
    record["extras"] = {name: _extra(rig, name) for name in settings.extras if name in ON_ALL_CORES}
    if settings.backend == "cpu":
        # JAX has no setting for one thread, and its pool keeps the cores that it started with.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    record["extras"] |= {
        name: _extra(rig, name) for name in settings.extras if name not in ON_ALL_CORES
    }

    clips = rig.resident(audio.clips(settings.audio, settings.clips))
    record["copy_bytes_per_second"] = copy_rate = rig.copy_rate()
    print(f"copy, read plus written: {copy_rate / 1e9:.1f} GB/s")
    rows = record["workloads"] = {}
    for name in settings.workloads:
        try:
            rows[name] = measure(rig, WORKLOADS[name], clips, copy_rate)
        except Exception as error:
            rows[name] = {"passed": False, "failure": describe(error)}
        report.print_workload(WORKLOADS[name].title, rows[name])
    report.print_summary(rows)
    record["versions"] = {
        name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules
    }
    extras_ran = not any("failure" in extra for extra in record["extras"].values())
    record["passed"] = extras_ran and all(row["passed"] for row in rows.values())
    return record


def measure_device(settings: Settings) -> dict[str, Any]:
    environment = {
        "PYTHONUNBUFFERED": "1",
        "OMP_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        # Compiler workers would compete with the timed calls.
        "TORCHINDUCTOR_COMPILE_THREADS": "1",
        "JAX_PLATFORMS": "cuda" if settings.backend == "cuda" else "cpu",
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    }
    try:
        record = isolated(_run, settings, **environment)
    except Exception as error:
        print(f"{settings.device} FAILED: {describe(error)}", flush=True)
        record = {"passed": False, "failure": describe(error)}
    return {"device": settings.device, **record}
