"""two_nodes.py FOLDER: features of FOLDER/*.wav on two Ray nodes, in good and bad conditions, into
folders in FOLDER. What else happened goes into FOLDER/report.json."""

import itertools
import json
import os
import shutil
import signal
import sys
import threading
from pathlib import Path

import psutil
import pyarrow
import ray
from ray.cluster_utils import Cluster

import hopsize.ray
from hopsize import Preset, features, load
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


class WithCard(Preset):
    """Gives each process that unpickles it a stand-in card, whose errors last, as CUDA's do, until
    the process ends. The first process's card fails at its fifth file; "cuda:1" never works."""

    def __reduce__(self):
        return plug_in_card, (Path.cwd(),)


def plug_in_card(folder):
    calls = itertools.count(1)

    def on_card(samples, preset, device, **options):
        if device == "cuda:1":
            raise RuntimeError("the card is lost")
        (folder / f"card-process-{os.getpid()}").touch()
        if next(calls) >= 5 and len(list(folder.glob("card-process-*"))) == 1:
            raise RuntimeError("the card is lost")
        return features(samples, preset, **options)

    hopsize.ray.features = on_card
    hopsize.ray.load = lambda source, device, **options: load(source, **options)
    hopsize.ray.preset_plan = lambda *_: None
    return Preset("whisper-80")


class DiesOnce(Preset):
    """The first process to reach its tenth file dies, after it has stored a batch."""

    def __reduce__(self):
        return die_once, (Path.cwd(),)


def die_once(folder):
    calls = itertools.count(1)

    def mortal(samples, preset, device, **options):
        if next(calls) == 10 and not (folder / "died").exists():
            (folder / "died").touch()
            os._exit(1)
        return features(samples, preset, **options)

    hopsize.ray.features = mortal
    return Preset("whisper-80")


def error_of(*arguments, **options):
    try:
        write_features(*arguments, **options)
    except Exception as error:
        return str(error)
    return ""


def run_all(folder):
    paths = sorted(folder.glob("*.wav"))
    placed = read_features(paths, "whisper-80", files_per_task=1).map(
        lambda row: {"node": ray.get_runtime_context().get_node_id()}
    )
    report = {"nodes": len({row["node"] for row in placed.take_all()})}

    # The nodes stay where they started, so this name means another folder to them.
    os.chdir(folder)
    unshared = "/proc/self/cwd"
    for target in ("calm #1?", f"{unshared}/unshared", f"local://{unshared}/local"):
        write_features(paths, "whisper-80", target, files_per_task=7)
    write_features(paths, "whisper-80", (folder / "a uri").as_uri())

    encoded = [
        {"id": path.name, "audio": {"bytes": path.read_bytes(), "path": None}} for path in paths
    ]
    encoded[0]["audio"] = {"bytes": None, "path": str(paths[0])}
    structs = ray.data.from_arrow(pyarrow.Table.from_pylist(encoded))
    write_features(structs, DiesOnce("whisper-80"), "structs", files_per_task=7)
    binary = ray.data.read_binary_files(list(map(str, paths)), include_paths=True)
    write_features(binary, "whisper-80", "binary", column="bytes")
    report["no such column"] = error_of(binary, "whisper-80", "fourth")

    pipe, killed = paths[len(paths) // 2], []
    shutil.move(pipe, pipe.with_suffix(".later"))
    os.mkfifo(pipe)
    threading.Thread(target=kill_its_reader, args=(pipe, killed), daemon=True).start()
    write_features(paths, "whisper-80", "killed", files_per_task=2)
    report["killed"] = len(killed)

    card = WithCard("whisper-80")
    one_actor = {"num_gpus": 1, "files_per_task": 2}
    write_features(paths, card, "card", device="cuda", max_retries=3, **one_actor)
    report["broken card"] = error_of(paths, card, "broken card", device="cuda:1", **one_actor)

    (folder / "inner/most").mkdir(parents=True)
    (folder / "link").symlink_to("inner/most")
    report["past a link"] = read_features(["link/../absent.wav"], "whisper-80").take(1)[0]["path"]
    report["existing folder"] = error_of(paths, "whisper-80", "killed")
    report["URI of a file"] = error_of([paths[0].as_uri()], "whisper-80", "first")
    report["unshared file"] = error_of([f"{unshared}/bad.wav"], "whisper-80", "second")
    ray.data.DataContext.get_current().max_errored_blocks = -1
    report["dropped rows"] = error_of([f"{unshared}/bad.wav"], "whisper-80", "third")
    return report


def main(folder):
    assert list(psutil.net_if_addrs()) == ["lo"], "this must not run where it can reach a network"
    node = {"num_cpus": 1, "object_store_memory": 100_000_000}
    cluster = Cluster(True, head_node_args={"include_dashboard": False, "num_gpus": 0, **node})
    try:
        cluster.add_node(num_gpus=1, **node)
        ray.init(cluster.address)
        (folder / "report.json").write_text(json.dumps(run_all(folder)))
    finally:
        ray.shutdown()
        cluster.shutdown()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
