"""A model's front end as a value."""

import copy
import math
import os
from collections.abc import Mapping
from typing import Any

from ._checks import count
from ._clips import Finish
from ._config_files import read_config
from ._core import check_rates
from ._extractors import front_end_of
from ._plans import Plan, cached, plan, single_value, snapshot, window_key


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


def preset_plan(preset: "str | Preset", device: str, overrides: dict[str, Any]) -> Plan:
    if type(preset) is str and not overrides:
        return cached("preset:" + preset, device)
    if not isinstance(preset, (str, Preset)):
        raise ValueError(f"preset={preset!r} must be a Preset, or one of the names in presets()")
    if "sr" in overrides:
        overrides = _as_input_rate(preset, overrides)
    if isinstance(preset, Preset):
        overrides, preset = preset.overrides | overrides, preset.name
    if "window" in overrides:
        overrides["window"] = window_key(overrides["window"], overrides.get("win_length"))
    return plan("preset:" + preset, device, **overrides)


def counting_plan(preset: "str | Preset", analysis: Plan) -> Plan:
    """The plan whose frames are those that the model's mask keeps."""
    if isinstance(preset, Preset) and preset.masks_last_frame:
        return plan(analysis.kind, "cpu", **{**analysis.options, "last_frame": "drop"})
    return analysis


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

    finish: Finish | None = None
    masks_last_frame = False

    def __init__(self, name: str, *, pad_to: int | None = None, **overrides: Any) -> None:
        self.name = name
        self.pad_to = None if pad_to is None else count("pad_to", pad_to)
        self.overrides = snapshot(overrides)
        analysis = preset_plan(self, "cpu", {})
        # As plain numbers, which torch.compile can read.
        self._sr, self._frame_axis = round(analysis.sr), -1 if analysis.frames_last else -2

    @classmethod
    def from_config(cls, config: str | os.PathLike[str] | Mapping[str, Any] | Any) -> "Preset":
        """What a Hugging Face feature extractor gives for one clip, without cutting any audio off.

        `config` is an extractor or a processor, the folder that it was saved to, its
        `preprocessor_config.json` or `processor_config.json`, or that file's content. Nothing is
        downloaded, and transformers is not imported.
        """
        front_end = front_end_of(read_config(config))
        preset = cls(front_end.preset, **front_end.options)
        preset.finish, preset.masks_last_frame = front_end.finish, front_end.masks_last_frame
        return preset

    def without_finish(self) -> "Preset":
        """Without `pad_to`, and a configuration's steps that depend on a clip's length."""
        plain = copy.copy(self)
        plain.finish = plain.pad_to = None
        return plain

    @property
    def sr(self) -> int:
        """The model's sample rate."""
        return self._sr

    def __repr__(self) -> str:
        fields = self.overrides if self.pad_to is None else {"pad_to": self.pad_to} | self.overrides
        listed = [repr(self.name), *(f"{name}={value!r}" for name, value in fields.items())]
        return f"Preset({', '.join(listed)})"
