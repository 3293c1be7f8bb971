"""A model's front end as a value."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._checks import count
from ._configs import preset_of_config
from ._core import Analysis
from ._plans import cached, plan, single_value, snapshot, window_key


def _require_own_rate(preset: "str | Preset", sr: Any) -> None:
    """In a call, `sr` reads as the audio's rate. Other filters would not make that audio fit."""
    own = preset_plan(preset, "cpu", {}).sr
    if sr != own:
        name = preset if isinstance(preset, str) else preset.name
        raise ValueError(
            f"sr={sr!r}, but the preset {name!r} takes audio at {own:g} Hz: resample it, as "
            f"load(path, sr={own:g}) does. For a model that works at another rate, pass "
            f"Preset({name!r}, sr={sr!r})"
        )


def preset_plan(preset: "str | Preset", device: str, overrides: dict[str, Any]) -> Analysis:
    if type(preset) is str and not overrides:
        plain: Analysis = cached(Analysis.of_preset, device, preset)
        return plain
    if not isinstance(preset, (str, Preset)):
        raise ValueError(f"preset={preset!r} must be a Preset, or one of the names in presets()")
    if "sr" in overrides:
        _require_own_rate(preset, single_value("sr", overrides["sr"]))
    if isinstance(preset, Preset):
        overrides, preset = preset.overrides | overrides, preset.name
    if "window" in overrides:
        overrides["window"] = window_key(overrides["window"], overrides.get("win_length"))
    return plan(Analysis.of_preset, device, preset, **overrides)


class Preset:
    """A preset's name with changes to it, for `features` and `Stream`. It can be pickled.

    Parameters
    ----------
    name
        One of `presets()`.
    pad_to, **overrides
        As in `features`. They are checked, and arrays are copied, at once. Here `sr` can differ
        from the named preset's, for a model that works at another rate.
    """

    def __init__(self, name: str, *, pad_to: int | None = None, **overrides: Any) -> None:
        self.name = name
        self.pad_to = None if pad_to is None else count("pad_to", pad_to)
        self.overrides = snapshot(overrides)
        preset_plan(self, "cpu", {})

    @classmethod
    def from_config(cls, config: str | os.PathLike[str] | Mapping[str, Any]) -> "Preset":
        """From a Hugging Face `preprocessor_config.json`: the file, its folder, or its content.

        Whisper, Parakeet, Speech2Text, AST and CLAP are known. Nothing is downloaded.
        """
        if not isinstance(config, Mapping):
            path = Path(config)
            path = path / "preprocessor_config.json" if path.is_dir() else path
            try:
                config = json.loads(path.read_bytes())
            except ValueError as reason:
                raise ValueError(f"{path} is not JSON: {reason}") from None
        name, fields = preset_of_config(config)
        return cls(name, **fields)

    @property
    def sr(self) -> int:
        """The sample rate that the input must have."""
        return round(preset_plan(self, "cpu", {}).sr)

    def __repr__(self) -> str:
        fields = self.overrides if self.pad_to is None else {"pad_to": self.pad_to} | self.overrides
        listed = [repr(self.name), *(f"{name}={value!r}" for name, value in fields.items())]
        return f"Preset({', '.join(listed)})"
