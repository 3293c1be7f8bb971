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
from .throughput import measure_device
from .workloads import WORKLOADS


def subset_of(known: Iterable[str]) -> Callable[[str], list[str]]:
    names = list(known)

    def parse(text: str) -> list[str]:
        chosen = {"all": names, "none": []}.get(text, text.split(","))
        for name in chosen:
            if name not in names:
                raise argparse.ArgumentTypeError(f"{name!r} is not one of: {', '.join(names)}")
        return chosen

    return parse


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    for option, known in (("workloads", WORKLOADS), ("peers", PEERS), ("extras", EXTRAS)):
        parser.add_argument(
            f"--{option}",
            type=subset_of(known),
            default="all",
            metavar="LIST",
            help=f"all (the default), none, or some of: {', '.join(known)}",
        )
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
        )
        records.append(measure_device(settings))
        if arguments.json:
            report = {"hopsize": hs.__version__, "devices": records}
            arguments.json.write_text(json.dumps(report, indent=1) + "\n")
    return 0 if all(record["passed"] for record in records) else 1


if __name__ == "__main__":
    sys.exit(main())
