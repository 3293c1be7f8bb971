"""The figures as text."""

from typing import Any


def _rate(row: dict[str, Any], seconds: float) -> str:
    if not row["frames"]:
        return f"{row['bytes'] / seconds / 1e9:.1f} GB/s"
    nanoseconds = seconds / row["frames"] * 1e9
    return f"{nanoseconds:.{2 if nanoseconds < 100 else 0}f} ns/frame"


def _line(name: str, row: dict[str, Any], figures: dict[str, Any]) -> str:
    if "failure" in figures:
        return f"  {name:14} FAILED: {figures['failure']}"
    seconds = figures["seconds"]
    line = f"  {name:14}{seconds * 1e3:10.3f} ms{_rate(row, seconds):>18}"
    return line + (f"   error {figures['error']:.1e}" if "error" in figures else "")


def print_workload(title: str, row: dict[str, Any]) -> None:
    print(f"\n{title}")
    if "failure" in row:
        print(_line("hopsize", row, row))
        return
    verdict = "" if row["passed"] else "  WRONG"
    print(f"{_line('hopsize', row, row)} (limit {row['limit']:.1e}), {row['pages']} pages{verdict}")
    for name, figures in row["peers"].items():
        print(_line(name, row, figures))
    if row["flashmel_ratio"]:
        print(f"  {row['flashmel_ratio']:.2f}x flashmel (target 1.3)")
    if bare := row["bare_fft"]:
        figures = bare if "failure" in bare else {"seconds": bare["frame_seconds"] * row["frames"]}
        print(_line(f"bare {bare['name']}", row, figures))


def _target(row: dict[str, Any]) -> str:
    target, reached = row["target"], row["ratio"] if row["frames"] else row["floor_share"]
    if row["target_ns"]:
        return f"{row['target_ns']:g} ns on an H100"
    if target is None:
        return ""
    wanted = f"{target:g}x" if row["frames"] else f"{target:.0%} of floor"
    if reached is None or not row["passed"]:
        return wanted
    return f"{wanted}, {'met' if reached >= target else 'missed'}"


def print_summary(rows: dict[str, dict[str, Any]]) -> None:
    print(
        f"\n{'workload':13}{'hopsize':>16}  {'pages':8}{'best peer':14}{'ratio':>7}"
        f"{'of floor':>10}  target"
    )
    for name, row in rows.items():
        if "failure" in row:
            print(f"{name:13}{'FAILED':>16}")
            continue
        ratio = f"{row['ratio']:.2f}x" if row["ratio"] else "-"
        print(
            f"{name:13}{_rate(row, row['seconds']):>16}  {row['pages']:8}"
            f"{row['best_peer'] or '-':14}{ratio:>7}"
            f"{row['floor_share']:10.0%}  {_target(row)}{'' if row['passed'] else '  WRONG'}"
        )
