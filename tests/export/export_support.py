import os
import subprocess

import pytest
from cli_support import program

THOROUGH = os.environ.get("HOPSIZE_TEST_THOROUGH", "") not in ("", "0")


def run_export(arguments, folder, check=False, **options):
    command = [program("hopsize"), "export", *arguments.split(), "-o", folder]
    return subprocess.run(command, capture_output=True, text=True, check=check, **options)


def export(arguments, language, folder):
    result = run_export(f"{arguments} --language {language}", folder)
    if "was built without" in result.stderr:
        unavailable("vulkan", result.stderr)
    assert result.returncode == 0, result.stderr
    return folder


def unavailable(backend, reason):
    if backend in os.environ.get("HOPSIZE_REQUIRE", "").split(","):
        pytest.fail(f"HOPSIZE_REQUIRE names {backend}: {reason}")
    pytest.skip(f"no {backend}: {reason}")
