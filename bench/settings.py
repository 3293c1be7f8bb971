"""What one device's run is asked to do."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    device: str
    clips: int
    seconds: float
    audio: list[Path]
    workloads: list[str]
    peers: list[str]
    extras: list[str]
    sizes: list[int]
    """For the sweep; empty for the device's default."""
    draws: int
    seed: int
    """Both are for the random sizes."""

    @property
    def backend(self) -> str:
        return self.device.partition(":")[0]
