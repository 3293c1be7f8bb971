"""python -m bench.chart FIGURES.json > CHART.svg: each workload's ratio to its best peer."""

import json
import sys
from html import escape
from pathlib import Path
from typing import Any

from .workloads import WORKLOADS

_SHOWN = "whisper", "mel", "magnitude", "stft", "istft", "welch", "bands"
_LABELS, _PANEL, _ROW, _TOP = 250, 330, 26, 34


def _panel(device: dict[str, Any], names: list[str], left: int, scale: float) -> list[str]:
    title = escape(device["hardware"][:48])
    parts = [f'<text x="{left}" y="20" font-weight="bold">{title}</text>']
    for place, name in enumerate(names):
        row, top = device["workloads"][name], _TOP + place * _ROW
        end = left + scale * row["ratio"]
        parts += [
            f'<rect x="{left}" y="{top}" width="{end - left:.1f}" height="18" fill="#2a6df4"/>',
            f'<text x="{end + 6:.1f}" y="{top + 14}">{row["ratio"]:.1f}x</text>',
        ]
    return parts


def chart(devices: list[dict[str, Any]]) -> str:
    names = list(_SHOWN)
    longest = max(device["workloads"][name]["ratio"] for device in devices for name in names)
    width, height = _LABELS + _PANEL * len(devices), _TOP + _ROW * len(names) + 24
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{_LABELS}" y="{height - 8}" fill="#666">'
        "Times the speed of the fastest peer.</text>",
    ]
    for place, name in enumerate(names):
        y, title = _TOP + place * _ROW + 14, WORKLOADS[name].title
        parts.append(f'<text x="{_LABELS - 10}" y="{y}" text-anchor="end">{title}</text>')
    for place, device in enumerate(devices):
        parts += _panel(device, names, _LABELS + place * _PANEL, (_PANEL - 60) / max(longest, 8))
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    print(chart(json.loads(Path(sys.argv[1]).read_text())["devices"]))
