"""Times hopsize and its peers on real audio, and checks every result against float64."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import hopsize as hs

from .extras import EXTRAS
from .peers import PEERS
from .settings import Settings
from .sweep import SAMPLE_SIZES, SMOOTH_SIZES
from .throughput import measure_device
from .workloads import CLIFFS, WORKLOADS


def subset_of(known: Iterable[str], **groups: list[str]) -> Callable[[str], list[str]]:
    """Parses names and groups of names. One that starts with "no-" is left out again."""
    names = list(known)
    groups |= {"all": names, "none": [], **{name: [name] for name in names}}

    def parse(text: str) -> list[str]:
        chosen: dict[str, None] = {}
        for word in text.split(","):
            name = word.removeprefix("no-")
            if name not in groups:
                raise argparse.ArgumentTypeError(f"{name!r} is not one of: {', '.join(groups)}")
            if name == word:
                chosen |= dict.fromkeys(groups[name])
            else:
                chosen = {other: None for other in chosen if other not in groups[name]}
        return list(chosen)

    return parse


def sizes(text: str) -> list[int]:
    return {"all": SMOOTH_SIZES, "sample": SAMPLE_SIZES}.get(text) or [
        int(size) for size in text.split(",")
    ]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    groups_of_workloads = {
        "core": [name for name in WORKLOADS if name not in CLIFFS],
        "cliffs": list(CLIFFS),
        "targets": [name for name, row in WORKLOADS.items() if row.targets or row.h100_ns],
        "further": [name for name, row in WORKLOADS.items() if not (row.targets or row.h100_ns)],
    }
    choices: list[tuple[str, Iterable[str], dict[str, list[str]]]] = [
        ("workloads", WORKLOADS, groups_of_workloads),
        ("peers", PEERS, {}),
        ("extras", EXTRAS, {}),
    ]
    for option, known, groups in choices:
        parser.add_argument(
            f"--{option}",
            type=subset_of(known, **groups),
            default="all",
            metavar="LIST",
            help=f"all (the default), none, or some of: {', '.join([*groups, *known])}; "
            "all,no-NAME leaves one out",
        )
    parser.add_argument(
        "--sizes",
        type=sizes,
        default=[],
        metavar="LIST",
        help="for the sweep: values of N, all (the CPU's default) or sample (a GPU's)",
    )
    parser.add_argument("--draws", type=int, default=24, help="how many random sizes to time")
    parser.add_argument("--seed", type=int, default=1, help="of the random sizes")
    parser.add_argument(
        "--devices",
        metavar="LIST",
        help="default: cpu, and cuda if there is a card; other back ends are timed with transfers",
    )
    parser.add_argument("--clips", type=int, help="default: 256 on CUDA and 8 elsewhere")
    parser.add_argument("--seconds", type=float, default=0.25, help="of repeats for each figure")
    parser.add_argument(
        "--audio", type=Path, nargs="+", default=[], metavar="FILE", help="default: read speech"
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    arguments = parser.parse_args()
    if arguments.clips is not None and arguments.clips < 1:
        parser.error(f"--clips {arguments.clips} must be at least 1")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    if arguments.devices:
        devices = arguments.devices.split(",")
    else:
        devices = ["cpu", "cuda"] if "cuda:0" in hs.devices() else ["cpu"]

    records: list[dict[str, Any]] = []
    for device in devices:
        settings = Settings(
            device=device,
            clips=arguments.clips or (256 if device.startswith("cuda") else 8),
            seconds=arguments.seconds,
            audio=arguments.audio,
            workloads=arguments.workloads,
            peers=arguments.peers,
            extras=arguments.extras,
            sizes=arguments.sizes,
            draws=arguments.draws,
            seed=arguments.seed,
        )
        records.append(measure_device(settings))
        if arguments.json:
            report = {"hopsize": hs.__version__, "devices": records}
            arguments.json.write_text(json.dumps(report, indent=1) + "\n")
    return 0 if all(record["passed"] for record in records) else 1


if __name__ == "__main__":
    sys.exit(main())
