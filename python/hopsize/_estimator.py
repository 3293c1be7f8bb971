"""What the estimates of pairs, of complex signals and of medians share."""

from typing import Any

from ._arrays import Array, Tensor
from ._checks import flag
from ._plans import Plan


def is_iq(signal: Array) -> bool:
    return signal.dtype.startswith("complex")


def side_options(iq: bool, return_onesided: bool) -> dict[str, Any]:
    """A complex signal always has both sides, as in SciPy."""
    is_one_sided = flag("return_onesided", return_onesided) and not iq
    return {"iq": iq, "sides": "one" if is_one_sided else "two"}


def bins_of(estimator: Plan) -> int:
    values: int = estimator.values
    channels: int = estimator.options.get("channels", 1)
    return values // channels**2


def frequencies(like: Array, estimator: Plan) -> Tensor:
    """Of a plan's bins, as the caller gets them."""
    options, bins = estimator.options, bins_of(estimator)
    step = options["fs"] / (options["nfft"] or options["nperseg"])
    if options.get("sides", "one") == "one":
        return like.export(like.ramp(bins, step))
    return like.export(((like.ramp(bins, 1.0) + bins // 2) % bins - bins // 2) * step)
