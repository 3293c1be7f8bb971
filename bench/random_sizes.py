"""Both directions at sizes and hops that are on no list, against the fastest peer."""

import random
from typing import Any

from . import audio, workloads
from .measure import measure
from .rig import Rig

_SMALLEST, _LARGEST = 16, 65536


def draw(count: int, seed: int) -> list[tuple[int, int]]:
    """One size from each of `count` equal steps in log N, with a hop from N/8 to N/2."""
    chance = random.Random(seed)
    places = [(step + chance.random()) / count for step in range(count)]
    sizes = [round(_SMALLEST * (_LARGEST / _SMALLEST) ** place) for place in places]
    return [(size, chance.randint(size // 8, size // 2)) for size in sizes]


def random_sizes(rig: Rig) -> dict[str, Any]:
    settings = rig.settings
    clips = rig.resident(audio.clips(settings.audio, max(1, settings.clips // 4)))
    copy_rate = rig.copy_rate()
    print(f"random sizes, seed {settings.seed}, {len(clips)} clips; times the best peer's speed:")
    print(f"{'N':>8}{'hop':>7}{'STFT':>9}{'inverse':>9}")
    ratios = {}
    for size, hop in draw(settings.draws, settings.seed):
        line = f"{size:8}{hop:7}"
        for workload in (workloads.stft(size, hop), workloads.istft(size, hop)):
            row = measure(rig, workload, clips, copy_rate, in_brief=True)
            if not row["passed"]:
                raise ValueError(f"{workload.title} is off by {row['error']:.1e}")
            if row["ratio"]:
                ratios[workload.title] = row["ratio"]
            line += f"{row['ratio']:8.2f}x" if row["ratio"] else f"{'-':>9}"
        print(line)
    worst = min(ratios, key=ratios.__getitem__, default=None)
    if worst:
        print(f"worst: {ratios[worst]:.2f}x (target 1), {worst}")
    return {"ratios": ratios, "worst": worst}
