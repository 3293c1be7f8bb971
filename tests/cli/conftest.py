import subprocess

import numpy as np
import pytest
from cli_support import program


@pytest.fixture
def hopsize(tmp_path):
    """Runs the command line in the test's folder."""

    def run(*arguments, **options):
        result = subprocess.run(
            [program("hopsize"), *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            timeout=120,
            check=False,
            **options,
        )
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        return result

    return run


@pytest.fixture
def succeed(hopsize):
    """Runs a line of arguments, which must succeed."""

    def run(line, **options):
        result = hopsize(*line.split(), **options)
        assert result.returncode == 0, result.stderr
        return result

    return run


@pytest.fixture
def load(tmp_path):
    return lambda name="out.npy": np.load(tmp_path / name)


@pytest.fixture
def decode(tmp_path):
    """The reader's samples from a path, or from bytes through a pipe; ValueError if it refuses."""

    def run(source, rate=16000, warning=None):
        piped = isinstance(source, bytes)
        output = tmp_path / "decoded.npy"
        result = subprocess.run(
            [program("decode_audio"), "-" if piped else source, str(rate), output],
            input=source if piped else None,
            capture_output=True,
            timeout=120,
            check=False,
        )
        message = result.stderr.decode()
        if result.returncode == 1:
            # Without the file's name, which holds the test's name.
            raise ValueError(message.partition(": ")[2])
        assert result.returncode == 0
        assert warning in message if warning else not message
        return np.load(output)

    return run


@pytest.fixture(params=["file", "pipe"])
def decode_bytes(request, decode, tmp_path):
    def run(content, **options):
        if request.param == "pipe":
            return decode(content, **options)
        (tmp_path / "input").write_bytes(content)
        return decode(tmp_path / "input", **options)

    return run
