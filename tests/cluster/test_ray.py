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
import hopsize.ray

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


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    if subprocess.run([*ISOLATED, "true"], check=False).returncode != 0:
        pytest.skip("this user cannot make a network namespace")
    folder = tmp_path_factory.mktemp("ray")
    for index in range(24):
        samples = np.random.default_rng(index).uniform(-1, 1, 20_000 + 1000 * index)
        soundfile.write(folder / f"{index:02} é.wav", samples, 16000 if index % 2 else 22050)
    (folder / "bad.wav").write_text("Not audio.")
    subprocess.run(
        [*ISOLATED, sys.executable, Path(__file__).with_name("two_nodes.py"), folder],
        env=os.environ | QUIET,
        cwd=tmp_path_factory.mktemp("nodes"),
        timeout=600,
        check=True,
    )
    return folder


@pytest.fixture
def report(folder):
    return json.loads((folder / "report.json").read_text())


@pytest.mark.parametrize(
    "run", ["calm #1?", "killed", "unshared", "local", "a uri", "card", "binary"]
)
def test_the_folder_has_one_processs_result(folder, run):
    assert {path.suffix for path in (folder / run).iterdir()} == {".parquet"}
    *rows, bad = pyarrow.parquet.read_table(folder / run).sort_by("path").to_pylist()
    assert [row["path"] for row in [*rows, bad]] == sorted(map(str, folder.glob("*.wav")))
    assert bad["features"] is None
    assert "not audio" in bad["error"]
    for row in rows:
        expected = hs.features(hs.load(row["path"], sr=16000)[0], "whisper-80")
        assert row["error"] is None
        np.testing.assert_array_equal(np.reshape(row["features"], row["shape"]), expected)


def test_a_datasets_rows_keep_their_columns_and_come_once_after_a_retry(folder):
    assert (folder / "died").exists()
    table = pyarrow.parquet.read_table(folder / "structs").sort_by("id")
    listed = pyarrow.parquet.read_table(folder / "local").sort_by("path")
    assert table.column_names == ["id", "seconds", "features", "shape", "error"]
    assert table["id"].to_pylist() == sorted(path.name for path in folder.glob("*.wav"))
    assert table["features"].equals(listed["features"])


def test_both_nodes_work_and_a_killed_worker_is_replaced(report):
    assert (report["nodes"], report["killed"]) == (2, 1)


def test_a_card_keeps_its_process_until_it_fails(folder):
    assert len(list(folder.glob("card-process-*"))) == 2


def test_what_cannot_be_done_is_an_error(folder, report):
    assert "already exists" in report["existing folder"]
    assert "every node needs each file" in report["unshared file"]
    assert "only 0 rows for 1 files" in report["dropped rows"]
    assert "column='audio' must be one of" in report["no such column"]
    assert "not URIs" in report["URI of a file"]
    assert "the card is lost" in report["broken card"]
    assert [path.name[:11] for path in (folder / "broken card").iterdir()] == ["_unfinished"]


def test_a_bad_device_is_no_files_fault(folder):
    path = next(folder.glob("*.wav"))
    with pytest.raises(ValueError, match='device="gpu"'):
        hopsize.ray._row(path, hs.Preset("whisper-80"), "gpu")


def test_dots_after_a_link_lead_to_another_file(folder, report):
    assert report["past a link"] == str(folder / "inner/absent.wav")
