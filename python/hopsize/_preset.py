"""A model's front end as a value."""

import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._checks import count
from ._configs import preset_of_config
from ._core import Analysis, check_rates
from ._plans import cached, plan, single_value, snapshot, window_key


def _as_input_rate(preset: "str | Preset", overrides: dict[str, Any]) -> dict[str, Any]:
    """In a call, `sr` is the audio's rate."""
    others = dict(overrides)
    sr = single_value("sr", others.pop("sr"))
    if "input_sr" in others and single_value("input_sr", others["input_sr"]) != sr:
        raise ValueError(f"sr={sr!r} and input_sr={others['input_sr']!r} both state the rate of y")
    if isinstance(sr, bool) or not isinstance(sr, (int, float)) or not 0 < sr < math.inf:
        raise ValueError(f"sr={sr!r} must be a positive number of hertz")
    own = preset_plan(preset, "cpu", {}).sr
    if sr != own:
        check_rates("sr", sr, "the preset's rate", own)
    sizes = [size for size in ("n_fft", "hop_length", "win_length") if size in others]
    if sizes and sr != own:
        name = preset if isinstance(preset, str) else preset.name
        raise ValueError(
            f"sr={sr!r} with {sizes[0]} is ambiguous, since {name!r} works at {own:g} Hz. For a "
            f"model at another rate, pass Preset({name!r}, sr={sr!r}, {sizes[0]}=...). To resample "
            f"the audio, pass Preset({name!r}, {sizes[0]}=...) and sr={sr!r}"
        )
    return others | {"input_sr": sr}


def preset_plan(preset: "str | Preset", device: str, overrides: dict[str, Any]) -> Analysis:
    if type(preset) is str and not overrides:
        plain: Analysis = cached(Analysis.of_preset, device, preset)
        return plain
    if not isinstance(preset, (str, Preset)):
        raise ValueError(f"preset={preset!r} must be a Preset, or one of the names in presets()")
    if "sr" in overrides:
        overrides = _as_input_rate(preset, overrides)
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
        As in `features`. They are checked, and arrays are copied, at once. Here `sr` is the
        model's rate, to which other audio is resampled.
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
        """The model's sample rate."""
        return round(preset_plan(self, "cpu", {}).sr)

    def __repr__(self) -> str:
        fields = self.overrides if self.pad_to is None else {"pad_to": self.pad_to} | self.overrides
        listed = [repr(self.name), *(f"{name}={value!r}" for name, value in fields.items())]
        return f"Preset({', '.join(listed)})"
