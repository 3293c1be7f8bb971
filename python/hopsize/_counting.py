"""How many results an operation gives, for lengths that are symbols or traced arrays."""

from collections.abc import Callable
from typing import Any

from ._core import Operation


def results_of(
    operation: Operation,
    items: Any,
    pad_to: Any,
    larger: Callable[[Any, Any], Any],
    smaller: Callable[[Any, Any], Any] | None = None,
) -> Any:
    """`operation.results` of at least one item; with `smaller`, its `own_results`."""
    for extension, per, bias, hop, fixed in operation.counting():
        if extension is not None and pad_to is not None:
            items = smaller(items, pad_to) if smaller else pad_to
        elif extension is not None:
            added, least, multiple = extension
            items = larger(items + added, least) if least and not smaller else items + added
            items = (items + multiple - 1) // multiple * multiple
        if fixed is not None:
            items = smaller(larger((items + bias) // hop, 0), fixed) if smaller else fixed
        elif smaller and per > 1:
            # The plain product would overflow 32 bits.
            items = items // hop * per + (items % hop * per + bias) // hop
        else:
            items = (items * per + bias) // hop
            items = larger(items, 0) if bias < 0 else items
    return items
