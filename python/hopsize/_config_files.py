"""The settings of a Hugging Face feature extractor, from a file or from the object."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._checks import count, unsupported

PROCESSORS_PARTS = "feature_extractor", "audio_processor"
"""What a processor calls its extractor."""


class Config:
    """Checked values by name. Each default is that of transformers' class."""

    def __init__(self, values: Mapping[str, Any], is_object: bool = True) -> None:
        self._values = values
        self._is_object = is_object

    def derived(self) -> "Config":
        """For what a class works out itself, whatever a file holds: an object's values, or none."""
        return self if self._is_object else Config({})

    def get(self, name: str, default: Any = None) -> Any:
        value = self._values.get(name, default)
        # JSON has one kind of number, so 30.0 is 30.
        return int(value) if isinstance(value, float) and value.is_integer() else value

    def size(self, name: str, default: int, minimum: int = 1) -> int:
        return count(name, self.get(name, default), minimum)

    def number(self, name: str, default: float) -> float:
        value = self.get(name, default)
        if not isinstance(value, (int, float)):
            raise ValueError(f"{name}={value!r} must be a number")
        return value

    def samples(self, name: str, default: float, unit: float) -> int:
        """A duration, which must be a whole number of samples."""
        exact = round(self.number(name, default) * unit, 6)
        return count(f"{name} in samples", int(exact) if exact % 1 == 0 else exact)

    def array(self, name: str) -> Any:
        """An object's own table. transformers makes these anew, whatever a file holds."""
        value = self._values.get(name)
        value = getattr(getattr(value, "mel_scale", None), "fb", value)
        return value if hasattr(value, "shape") else None

    def require(self, name: str, wanted: Any, reason: str) -> None:
        if self.get(name, wanted) != wanted:
            unsupported(name, self.get(name), f"{reason}; it must be {wanted!r}")


def family_of(extractor: Any) -> str:
    """The class of transformers' own that it is, or is derived from."""
    own = (
        kind
        for kind in type(extractor).__mro__
        if kind.__module__.startswith("transformers.models.")
    )
    return next(own, type(extractor)).__name__


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as reason:
        raise ValueError(f"{path} is not JSON: {reason}") from None


def _part(settings: Any) -> Any:
    parts = (settings.get(name) for name in PROCESSORS_PARTS if isinstance(settings, Mapping))
    return next((part for part in parts if part is not None), None)


def read_config(source: Any) -> Config:
    if isinstance(source, (str, os.PathLike)):
        path = Path(source)
        if path.is_dir():
            # As transformers does, a processor's own file comes first.
            whole = path / "processor_config.json"
            source = whole.exists() and _part(_read(whole))
            source = source or _read(path / "preprocessor_config.json")
        else:
            source = _read(path)
    is_object = hasattr(source, "save_pretrained")
    for _ in range(2):
        if hasattr(source, "save_pretrained"):
            source = vars(source) | {"feature_extractor_type": family_of(source)}
        source = _part(source) or source
    if not isinstance(source, Mapping):
        raise ValueError(
            f"a configuration must be a JSON object or an extractor, not a {type(source).__name__}"
        )
    return Config(source, is_object)
