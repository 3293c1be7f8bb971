"""two_nodes.py FOLDER: features of FOLDER/*.wav on two Ray nodes, twice, into FOLDER/calm and
FOLDER/killed. The second time, a worker is killed while it reads a file."""

import json
import os
import shutil
import signal
import sys
import threading
from pathlib import Path

import psutil
import ray
from ray.cluster_utils import Cluster

from hopsize.ray import read_features, write_features


def kill_its_reader(pipe, killed):
    """The pipe holds a worker in the middle of its task. Its successor finds a file there."""
    with pipe.open("wb"):
        for process in psutil.Process().children(recursive=True):
            descriptors = Path(f"/proc/{process.pid}/fd").glob("*")
            if any(os.path.realpath(link) == str(pipe) for link in descriptors):
                pipe.with_suffix(".later").replace(pipe)
                process.send_signal(signal.SIGKILL)
                killed.append(process.pid)


def main(folder):
    assert list(psutil.net_if_addrs()) == ["lo"], "this must not run where it can reach a network"
    node = {"num_cpus": 1, "object_store_memory": 100_000_000}
    cluster = Cluster(True, head_node_args={"include_dashboard": False, **node})
    try:
        cluster.add_node(**node)
        ray.init(cluster.address)
        paths = sorted(folder.glob("*.wav"))
        placed = read_features(paths, "whisper-80", files_per_task=1).map(
            lambda row: {"node": ray.get_runtime_context().get_node_id()}
        )
        nodes = {row["node"] for row in placed.take_all()}
        write_features(paths, "whisper-80", folder / "calm", files_per_task=2)

        pipe, killed = paths[len(paths) // 2], []
        shutil.move(pipe, pipe.with_suffix(".later"))
        os.mkfifo(pipe)
        threading.Thread(target=kill_its_reader, args=(pipe, killed), daemon=True).start()
        write_features(paths, "whisper-80", folder / "killed", files_per_task=2)
        (folder / "report.json").write_text(
            json.dumps({"nodes": len(nodes), "killed": len(killed)})
        )
    finally:
        ray.shutdown()
        cluster.shutdown()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
