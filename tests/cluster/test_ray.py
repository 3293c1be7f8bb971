"""A real cluster of two nodes, inside a network namespace that has only loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
import soundfile

import hopsize as hs

ISOLATED = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
]
QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_DISABLE_PROGRESS_BARS": "1"}


def test_two_nodes_give_one_processs_result_also_when_a_worker_is_killed(tmp_path):
    if subprocess.run([*ISOLATED, "true"], check=False).returncode != 0:
        pytest.skip("this user cannot make a network namespace")
    for index in range(24):
        samples = np.random.default_rng(index).uniform(-1, 1, 20_000 + 1000 * index)
        soundfile.write(tmp_path / f"{index:02} é.wav", samples, 16000 if index % 2 else 22050)
    (tmp_path / "bad.wav").write_text("Not audio.")

    script = Path(__file__).with_name("two_nodes.py")
    subprocess.run(
        [*ISOLATED, sys.executable, script, tmp_path],
        env=os.environ | QUIET,
        timeout=600,
        check=True,
    )

    assert json.loads((tmp_path / "report.json").read_text()) == {"nodes": 2, "killed": 1}
    for run in ("calm", "killed"):
        *rows, bad = pyarrow.parquet.read_table(tmp_path / run).sort_by("path").to_pylist()
        assert [row["path"] for row in [*rows, bad]] == sorted(map(str, tmp_path.glob("*.wav")))
        assert bad["features"] is None
        assert "not audio" in bad["error"]
        for row in rows:
            expected = hs.features(hs.load(row["path"], sr=16000)[0], "whisper-80")
            assert row["error"] is None
            np.testing.assert_array_equal(np.reshape(row["features"], row["shape"]), expected)
