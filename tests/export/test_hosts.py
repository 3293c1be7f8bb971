"""Exported kernels, run from their manifest by a process without hopsize."""

import re
import subprocess
import sys

import manifest_host
import numpy as np
import pytest
from cli_support import CHECKOUT
from export_cases import CASES, cases_for
from export_checks import check_case
from export_support import THOROUGH, export, unavailable

import hopsize as hs
from accuracy import error

BACKENDS = {"opencl": "opencl", "glsl": "vulkan", "spirv": "vulkan", "cuda": "cupy"}
# So few that most steps take several launches.
MAX_GROUPS = 4


def check_on_host(host, name, language, folder):
    case = CASES[name]
    export(case.arguments, language, folder)

    def run(given, inputs):
        try:
            return host.submit(manifest_host.run, folder, given, inputs, MAX_GROUPS).result()
        except manifest_host.UnavailableError as reason:
            return unavailable(BACKENDS[language], reason)

    check_case(case, folder, run)


@pytest.mark.parametrize(
    ("language", "name"),
    [(language, name) for language in ["opencl", "glsl"] for name in cases_for(language)]
    + [("cuda", name) for name in CASES],
)
def test_results_match_the_cpu(host, language, name, tmp_path):
    check_on_host(host, name, language, tmp_path)


@pytest.mark.parametrize("name", CASES if THOROUGH else ["mel", "halves"])
def test_spirv_runs_as_it_is(host, name, tmp_path):
    check_on_host(host, name, "spirv", tmp_path)


def test_the_manuals_host_works(tmp_path):
    if not any(device.startswith("opencl") for device in hs.devices()):
        unavailable("opencl", "there is no device")
    manual = (CHECKOUT / "docs" / "export.md").read_text()
    (script,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    export(CASES["whisper"].arguments, "opencl", tmp_path / "whisper")
    signal = np.random.default_rng(0).uniform(-1, 1, (2, 3000)).astype(np.float32)
    np.save(tmp_path / "signal.npy", signal)
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    expected = hs.features(signal.astype(np.float64), "whisper-80", pad_to=4000)
    assert error(np.load(tmp_path / "features.npy"), expected) < 1e-6
