"""An extractor's `pad` in one copy. transformers makes three, which outlast the features."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from transformers import BatchFeature, SequenceFeatureExtractor

from ._host_values import is_a

_MASK = "attention_mask"


def _rows_of(extractor: Any, batch: Any) -> list[Any] | None:
    """The main input, if it is float32 arrays on the host, and all else is one integer for each."""
    name = extractor.model_input_names[0]
    if not isinstance(batch, Mapping) or not isinstance(batch.get(name), list) or _MASK in batch:
        return None
    given = batch[name]
    for others in (batch[key] for key in batch if key != name):
        if not isinstance(others, list) or [*map(type, others)] != [int] * len(given):
            return None
    rows = [row.detach().cpu().numpy() if is_a(row, "torch", "Tensor") else row for row in given]
    kinds = {(type(row), getattr(row, "dtype", None), np.shape(row)[1:]) for row in rows}
    axes = 2 if extractor.feature_size > 1 else 1
    is_plain = len(kinds) == 1 and kinds.pop()[:2] == (np.ndarray, np.float32)
    return rows if is_plain and rows[0].ndim == axes else None


def pad(
    self: Any,
    processed_features: Any,
    padding: Any = True,
    max_length: int | None = None,
    truncation: bool = False,
    pad_to_multiple_of: int | None = None,
    return_attention_mask: bool | None = None,
    return_tensors: Any = None,
) -> Any:
    """Leaves the rare cases, and all refusals, to transformers."""
    rows = _rows_of(self, processed_features)
    strategy = self._get_padding_strategies(padding=padding, max_length=max_length).value
    is_usual = strategy != "do_not_pad" and not (truncation and max_length is None)
    if rows and is_usual and self.padding_side == "right":
        step = pad_to_multiple_of or 1
        limit = None if max_length is None else -(-max_length // step) * step
        rows = [row[:limit] for row in rows] if truncation else rows
        longest = max(map(len, rows))
        size = -(-longest // step) * step if limit is None or strategy == "longest" else limit
        if longest <= size:
            name, shape = self.model_input_names[0], (len(rows), size, *rows[0].shape[1:])
            values, mask = np.zeros(shape, np.float32), np.zeros(shape[:2], np.int32)
            has_mask = self.return_attention_mask
            has_mask = has_mask if return_attention_mask is None else return_attention_mask
            for index, row in enumerate(rows):
                values[index, : len(row)] = row
                if self.padding_value:
                    values[index, len(row) :] = self.padding_value
                if has_mask:
                    mask[index, : len(row)] = 1
            is_torch = is_a(processed_features[name][0], "torch", "Tensor")
            result = {**processed_features, name: values} | ({_MASK: mask} if has_mask else {})
            return BatchFeature(result, return_tensors or ("pt" if is_torch else "np"))
    sizes = padding, max_length, truncation, pad_to_multiple_of
    own: Any = SequenceFeatureExtractor.pad
    return own(self, processed_features, *sizes, return_attention_mask, return_tensors)
